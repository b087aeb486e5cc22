package trigram_test

import (
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/trigram"
	_ "github.com/parecode/parecode/tests/seeded"
)

// buildFilter overstates the size of text, so that few bits are set by chance.
func buildFilter(text string) trigram.Filter {
	var builder trigram.Builder
	builder.Reset(len(text) + 4096)
	for line := range strings.Lines(text) {
		builder.AddLines([]byte(line))
	}
	return builder.Finish()
}

func TestMayMatchRequiresThePatternsText(t *testing.T) {
	filter := buildFilter("func ParseHeader(raw []byte)\r\nthe \u212aelvin \u017fcale, caf\xe9s, École\n")
	for expression, expected := range map[string]bool{
		`ParseHeader`: true, `(?i)PARSEHEADER`: true, `ParseFooter`: false, `zz`: true, `\w+\d`: true,
		`missing|Header`: true, `missing|absent`: false, `missing|\d`: true,
		`func \w+Header`: true, `func \w+Footer`: false, `func (missing|absent)`: false,
		`(missing)?Header`: true, `(missing)*Header`: true, `(missing){0,2}Header`: true, `(missing)+Header`: false,
		`byte\)\nthe`: true, `(?i)kelvin scale`: true, `(?i)école`: true, `caf\x{fffd}s`: true,
	} {
		p, err := pattern.Compile(expression, pattern.Regex)
		if err != nil {
			t.Fatal(err)
		}
		if actual := filter.MayMatch(p.BuildTrigramQuery()); actual != expected {
			t.Errorf("%s: got %t", expression, actual)
		}
	}
}

func TestMayMatchAcceptsEveryTextWithAMatch(t *testing.T) {
	generateJoined := func(maxCount int, parts ...string) *rapid.Generator[string] {
		return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), 1, maxCount), func(s []string) string { return strings.Join(s, "") })
	}
	texts := generateJoined(30, "ask", "ASK", "a\u017f\u212a", "éa", "ÉA", " ", "\n", "\r\n", "\xf1")
	expressions := generateJoined(4, "ask", "a\u017f\u212a", "(?i)", "éa", `\n`, `\r`, " ", `\x{fffd}`, ".", "(ask)?", "(?:éa){2}", "|ASK", `\b`, "$")
	rapid.Check(t, func(t *rapid.T) {
		text := texts.Draw(t, "text")
		filter := buildFilter(text)
		for _, expression := range rapid.SliceOfN(expressions, 20, 20).Draw(t, "expressions") {
			p, err := pattern.Compile(expression, pattern.Regex)
			if err == nil && p.HasMatch([]byte(text)) && !filter.MayMatch(p.BuildTrigramQuery()) {
				t.Fatalf("%s matches %q, which the filter rejects", expression, text)
			}
		}
	})
}
