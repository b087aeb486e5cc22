package symbol_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
)

func TestParseSelectorReadsEachForm(t *testing.T) {
	for input, expected := range map[string]symbol.Selector{
		"run":                 {Name: "run"},
		"Cart.total()":        {Name: "Cart.total"},
		"#Cart.total":         {Name: "Cart.total"},
		"Cart::total":         {Name: "Cart::total"},
		"(*Cart).Total":       {Name: "(*Cart).Total"},
		"Cart.#items":         {Name: "Cart.#items"},
		"src/a.ts#Cart.#list": {Path: "src/a.ts", Name: "Cart.#list"},
		".#run":               {Path: ".", Name: "run"},
		"src#run":             {Path: "src", Name: "run"},
		"a.go:12":             {Path: "a.go", Line: 12},
		"a.go:12#run":         {Path: "a.go", Line: 12, Name: "run"},
	} {
		if actual, err := symbol.ParseSelector(input); actual != expected || err != nil {
			t.Errorf("%q gave %+v, %v", input, actual, err)
		}
	}
	for _, input := range []string{"", "a.go#", "get|set", "func run", "run.*", strings.Repeat("a", 2000)} {
		if _, err := symbol.ParseSelector(input); !errors.Is(err, fault.Invalid) {
			t.Errorf("%q gave %v", input, err)
		}
	}
}

func TestFindByQualifiedNameAcceptsModulePaths(t *testing.T) {
	decls := outline.Outline{{Name: "Cart"}, {Name: "Cart.total"}, {Name: "total"}}
	for name, expected := range map[string]string{
		"total":                "total",
		"cart.total":           "total",
		"shop.cart.Cart.total": "Cart.total",
		"shop.Cart":            "Cart",
		"shop::cart::total":    "total",
		"other.total":          "",
	} {
		var names []string
		for _, decl := range symbol.FindByQualifiedName(decls, "src/shop/cart.py", name) {
			names = append(names, decl.Name)
		}
		if actual := strings.Join(names, " "); actual != expected {
			t.Errorf("%s gave %q, expected %q", name, actual, expected)
		}
	}
}

func FuzzParseSelector(f *testing.F) {
	for _, seed := range []string{"a.go:12#T.run", "Cart.#items", "#", ":1", "a:0#b"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, input string) {
		selector, err := symbol.ParseSelector(input)
		if err != nil {
			return
		}
		if selector.Word() == "" && (selector.Line == 0 || selector.Path == "") {
			t.Errorf("%q selects nothing: %+v", input, selector)
		}
		if !strings.Contains(input, selector.Path) || !strings.Contains(input, selector.Name) {
			t.Errorf("%q gave %+v", input, selector)
		}
	})
}
