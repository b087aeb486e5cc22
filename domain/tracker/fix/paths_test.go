package fix

import (
	"path/filepath"
	"strings"
	"testing"
)

func TestSelectPathsResolvesPathsInCheckout(t *testing.T) {
	checkout := Checkout{Root: t.TempDir(), Prefix: "web/"}
	changes := Changes{Untracked: []string{"web/cart/new.go"}, Files: []Change{
		{Path: "web/cart/a.go"}, {Path: "web/cart/huge.bin", IsTooLarge: true}, {Path: "web/carts.go"}, {Path: "web/tax.go", OldPath: "web/vat.go"}, {Path: "api/a.go"},
	}}
	var run Run
	run.Diffs, run.Omissions = checkout.NewScope(func(string) bool { return true }).FilterPublishable(changes)
	for name, expected := range map[string]string{
		"cart":   "web/cart/a.go oversized untracked",
		"vat.go": "web/tax.go", filepath.Join(checkout.Root, "web", "carts.go"): "web/carts.go",
		"../api": "outside", "car": "",
	} {
		selected, err := checkout.SelectPaths(run, changes, []string{name})
		var parts []string
		for _, diff := range selected.Diffs {
			parts = append(parts, diff.Path)
		}
		for _, omission := range selected.Omissions {
			parts = append(parts, string(omission.Reason))
		}
		if actual := strings.Join(parts, " "); actual != expected || (err != nil) != (expected == "") {
			t.Errorf("%s: got %q, %v, expected %q", name, actual, err, expected)
		}
	}
}
