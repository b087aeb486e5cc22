package administer_test

import (
	"errors"
	"testing"
	"time"

	"github.com/parecode/parecode/app/tracker/administer"
	"github.com/parecode/parecode/app/tracker/triage"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/tests/fakes"
)

// newService returns a service whose tracker has the single issue shop-1.
func newService() administer.Service {
	tracker := fakes.NewBareTriage("boom").Tracker
	return administer.New(tracker, triage.Service{Tracker: tracker, Now: time.Now})
}

func TestRemoveProjectRequiresForceIfProjectHasIssues(t *testing.T) {
	service := newService()
	if err := service.RemoveProject(t.Context(), "shop", false); !errors.Is(err, fault.Conflict) {
		t.Errorf("without force: %v, expected a conflict", err)
	}
	if err := service.RemoveProject(t.Context(), "shop", true); err != nil {
		t.Errorf("with force: %v", err)
	}
}

func TestSaveMappingsStoresNoneIfOneIsInvalid(t *testing.T) {
	service := newService()
	_, err := service.SaveMappings(t.Context(), "shop", issue.Mapping{StackRoot: "/srv"}, issue.Mapping{StackRoot: "/opt", SourceRoot: ".."})
	stored, _ := service.Triage.ListMappings(t.Context(), "shop")
	if !errors.Is(err, fault.Invalid) || len(stored) > 0 {
		t.Errorf("error %v, stored %v", err, stored)
	}
}

func TestDeleteMappingAcceptsOriginalAndStoredStackRoot(t *testing.T) {
	const original = "file:///srv/a%5Cb"
	service := newService()
	for _, stackRoot := range []string{original, `/srv/a\b/`} {
		if _, err := service.SaveMappings(t.Context(), "shop", issue.Mapping{StackRoot: original}); err != nil {
			t.Fatal(err)
		}
		if err := service.DeleteMapping(t.Context(), "shop", stackRoot); err != nil {
			t.Errorf("DeleteMapping(%q): %v", stackRoot, err)
		}
	}
}
