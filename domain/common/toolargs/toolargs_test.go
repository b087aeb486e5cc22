package toolargs

import (
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/common/fault"
)

func readAll(raw string) (string, error) {
	o := Parse([]byte(raw))
	values := fmt.Sprintf("%q %d %t %q %v", o.GetString("s"), o.GetInt("n"), o.GetBool("b"), o.GetStrings("list"), o.GetInts("ns"))
	return values, o.Err()
}

func TestParseAcceptsLooselyTypedArguments(t *testing.T) {
	for raw, expected := range map[string]string{
		``:                                  `"" 0 false [] []`,
		`{"s":null,"n":null,"other":null}`:  `"" 0 false [] []`,
		`{"s":12,"n":"7","b":"true"}`:       `"12" 7 true [] []`,
		`{"n":3.0,"list":"a","ns":4}`:       `"" 3 false ["a"] [4]`,
		`{"list":"[\"a\",\"b\"]"}`:          `"" 0 false ["a" "b"] []`,
		`{"list":"[123]","ns":"[1,\"2\"]"}`: `"" 0 false ["[123]"] [1 2]`,
		`{"list":["a",null,404]}`:           `"" 0 false ["a" "404"] []`,
		`{"list":"[null]"}`:                 `"" 0 false ["[null]"] []`,
		`{"n":1e99}`:                        `"" 1073741824 false [] []`,
		`"{\"n\":1}"`:                       `"" 1 false [] []`,
		"\ufeff{\r\n\"n\":1\r\n}\r\n":       `"" 1 false [] []`,
	} {
		if actual, err := readAll(raw); actual != expected || err != nil {
			t.Errorf("%s: got %s, %v; expected %s", raw, actual, err, expected)
		}
	}
}

func TestErrNamesEveryInvalidArgument(t *testing.T) {
	for raw, expected := range map[string]string{
		`{"size":1}`:          `unknown argument "size"; the arguments are s, n, b, list, ns`,
		`{"n":1.5,"b":"yes"}`: `n must be a whole number, not 1.5; b must be true or false, not "yes"`,
		`{"s":["a"]}`:         `s must be a string, not ["a"]`,
		`{"list":[{}]}`:       `list must be a string or a list of strings`,
		`[1]`:                 `expected a JSON object, not [1]`,
		"{\n\"n\":1,\n}":      `line 3`,
		"{\"s\":\"caf\xe9\"}": `not valid UTF-8`,
	} {
		if _, err := readAll(raw); !errors.Is(err, fault.Invalid) || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s: got %v, expected %s", raw, err, expected)
		}
	}
}

func FuzzArguments(f *testing.F) {
	for _, seed := range []string{`{"s":"a","n":"1","b":true,"list":"[\"a\"]","ns":[1]}`, `"{}"`, `{"n":"NaN"}`, "\xff\xfe{\x00", `{"`} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		if _, err := readAll(raw); err != nil && (!errors.Is(err, fault.Invalid) || len(err.Error()) > 2100) {
			t.Errorf("got %v", err)
		}
	})
}
