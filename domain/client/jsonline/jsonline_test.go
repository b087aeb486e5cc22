package jsonline_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/client/jsonline"
)

func TestDecodeDistinguishesMalformedJSONFromTypeMismatch(t *testing.T) {
	for line, expected := range map[string]string{
		"\ufeff" + `{"N":1}` + "\r\n":                     "valid",
		`{"N":1,"s":"` + strings.Repeat("[", 5000) + `"}`: "valid",
		`{"N":"one"}`:                        "type mismatch",
		`[1]`:                                "type mismatch",
		`{"N":"one"`:                         "malformed",
		`{"N":1}{`:                           "malformed",
		`{"s":` + strings.Repeat("[", 1<<24): "malformed",
	} {
		var target struct{ N int }
		actual := "type mismatch"
		if err := jsonline.Decode([]byte(line), &target); errors.Is(err, jsonline.ErrMalformed) {
			actual = "malformed"
		} else if err == nil && target.N == 1 {
			actual = "valid"
		}
		if actual != expected {
			t.Errorf("%.40q is %s, expected %s", line, actual, expected)
		}
	}
}
