package workspace

import (
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

func TestWalkAncestorsEndsAtRoot(t *testing.T) {
	for directory, expected := range map[string]string{"/a/b": "/a/b /a /", "/": "/"} {
		actual := filepath.ToSlash(strings.Join(slices.Collect(WalkAncestors(filepath.FromSlash(directory))), " "))
		if actual != expected {
			t.Errorf("%s: got %q, expected %q", directory, actual, expected)
		}
	}
}
