package issue_test

import (
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/tracker/issue"
)

func TestParseShortIDIgnoresCase(t *testing.T) {
	for id, expected := range map[string]string{"Shop-12": "shop-12", "MY-APP-2-7": "my-app-2-7", "12": "", "-12": "", "shop-": "", "shop-x": "", "": ""} {
		actual := ""
		if project, number, ok := issue.ParseShortID(id); ok {
			actual = issue.FormatShortID(project, number)
		}
		if actual != expected {
			t.Errorf("%q: got %q, expected %q", id, actual, expected)
		}
	}
}

func TestParseSlugAcceptsOnlyURLSafeNames(t *testing.T) {
	for name, expected := range map[string]string{"Shop": "shop", "my_app-2": "my_app-2", "": "", "2shop": "", "a b": "", "a/b": "", "café": "", strings.Repeat("a", 51): ""} {
		if actual, err := issue.ParseSlug(name); actual != expected || (err != nil) != (expected == "") {
			t.Errorf("%q: got %q, %v", name, actual, err)
		}
	}
}
