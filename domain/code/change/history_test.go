package change

import (
	"errors"
	"math"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var errUnreadable = errors.New("unreadable")

// parseHistory parses records, oldest first, each of the form "id", "id<undoneID",
// "id@workspace" or "?" for an unreadable one.
func parseHistory(records string) History {
	return func(yield func(Record, error) bool) {
		for _, field := range slices.Backward(strings.Fields(records)) {
			var record Record
			var err error
			field, workspace, _ := strings.Cut(field, "@")
			record.ID, record.Undoes, _ = strings.Cut(field, "<")
			record.Workspace = filepath.Join("/shop/web", workspace)
			if field == "?" {
				record = Record{}
				err = errUnreadable
			}
			if !yield(record, err) {
				return
			}
		}
	}
}

func TestFindUndoTargetReturnsRecordOrError(t *testing.T) {
	for _, test := range []struct{ records, id, expectedID, expectedError string }{
		{"e1 e2", LastID, "e2", ""},
		{"e1 e2", " E1 ", "e1", ""},
		{"e1 e2 e3<e2", LastID, "e1", ""},
		{"e1 e2 e3<e2", "e3", "e3", ""},
		{"e1 e2 e3<e2 e4<e3", LastID, "e2", ""},
		{"e1 e2 e3<e2 e4<e3 e5<e4", LastID, "e1", ""},
		{"e1 e2@../api", LastID, "e1", ""},
		{"e1 e2@../api", "e2", "e2", ""},
		{"? e2", LastID, "e2", ""},
		{"e1 e2<e1@../api", "e1", "", "e1 is already undone"},
		{"e1 ?", LastID, "", "unreadable"},
		{"e1", "e7", "", `no edit "e7"`},
		{"", LastID, "", "no edit left"},
		{"e1@.. e2@.. e3@../we", LastID, "", "e2 was made in"},
	} {
		record, err := parseHistory(test.records).FindUndoTarget(filepath.Clean("/shop/web"), test.id)
		if record.ID != test.expectedID || (err != nil) != (test.expectedError != "") || (err != nil && !strings.Contains(err.Error(), test.expectedError)) {
			t.Errorf("%s of %q = %q, %v", test.id, test.records, record.ID, err)
		}
	}
}

func TestListRecordsSkipsUnreadableRecord(t *testing.T) {
	records, err := parseHistory("e1 ? e3@../api e4<e1").ListRecords(filepath.Clean("/shop/web"), math.MaxInt)
	if !errors.Is(err, errUnreadable) || len(records) != 2 || records[0].ID != "e4" || !records[1].Undone {
		t.Errorf("ListRecords = %+v, %v", records, err)
	}
}

func TestListRecordsStopsAtMaxCount(t *testing.T) {
	records, err := parseHistory("e1 ? e3 e4<e3").ListRecords(filepath.Clean("/shop/web"), 2)
	if err != nil || len(records) != 2 || !records[1].Undone {
		t.Errorf("ListRecords = %+v, %v; expected e4, an undone e3 and no error", records, err)
	}
}
