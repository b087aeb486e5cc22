package searchfiles_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/parecode/parecode/app/code/searchfiles"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/tests/fakes"
)

func TestPathCorrectorAnswersDespiteMissingPaths(t *testing.T) {
	ws, service := fakes.NewProject(fileTree{"src/a": "x\n", "b": "x\n"})
	corrector := searchfiles.PathCorrector{Next: service}
	for paths, expected := range map[string]string{
		"src":               "1 match in 1 file\nsrc/a\n1:x",
		"packages/core/src": "1 match in 1 file\nsrc/a\n1:x\npackages/core/src does not exist; searched src.",
		"src tests":         "1 match in 1 file\nsrc/a\n1:x\nNot found: tests.",
		"lib !b":            "Not found: lib. The whole workspace has 1 match in 1 file\nsrc/a\n1:x",
	} {
		result, err := corrector.Search(t.Context(), ws, search.Request{Patterns: []string{"x"}, Paths: strings.Fields(paths)})
		actual := result.RenderText()
		if errors.Is(err, fault.NotFound) {
			actual = err.Error()
		}
		if actual = fakes.StripTokenEstimate(actual); actual != expected || (err != nil) != strings.HasPrefix(expected, "Not found") {
			t.Errorf("%s gave %q, %v", paths, actual, err)
		}
	}
}
