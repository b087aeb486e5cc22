package pattern

import (
	"context"
	"errors"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/common/fault"
	_ "github.com/parecode/parecode/tests/seeded"
)

// replaceAll returns body with each match replaced by the template.
func replaceAll(expression string, mode Mode, body, template string) (string, error) {
	p, err := Compile(expression, mode)
	if err != nil {
		return "", err
	}
	parsed, err := p.ParseTemplate(template)
	if err != nil {
		return body, err
	}
	result := ""
	copiedEnd := 0
	for span, replacement := range parsed.FindReplacements([]byte(body)) {
		result += body[copiedEnd:span.Start] + replacement
		copiedEnd = span.End
	}
	return result + body[copiedEnd:], nil
}

func TestFindReplacementsExpandsTemplates(t *testing.T) {
	for _, c := range []struct {
		mode                                 Mode
		expression, body, template, expected string
	}{
		{Literal, "a.b", "a.b axb", "$1", "$1 axb"},
		{Literal, "aa", "aaaaa", "_", "__a"},
		{Literal, "a\nb", "a\r\nb a\nb", "_", "_ _"},
		{Word, "caf", "caf café _caf caf", "$&", "$& café _caf $&"},
		{Word, "a a", "aa a a", "_", "aa _"},
		{Word, "$x", "a$x $xy $x", "_", "a_ $xy _"},
		{Word, "é", "é\xf1é éé", "_", "_\xf1_ éé"},
		{Regex, `(\w+)=(\w+)`, "größe=1", "$2x${1}", "1xgröße"},
		{Regex, `(?P<key>a)(b)?`, "a", "${key}|$key|$2|$$|$&", "a|a||$|a"},
		{Regex, `old`, "old", "$this->${x}", "$this->${x}"},
		{Regex, `\<a\>`, "a ab", "_", "_ ab"},
		{Regex, `x.*`, "xy\r\nz", "_", "_\r\nz"},
		{Regex, `$`, "a\r\nb\n", ";", "a;\r\nb;\n"},
		{Regex, `^`, "a\n\nb\n", ">", ">a\n>\n>b\n"},
		{Regex, `\r|\t`, "a\r\nb\t", "_", "a_\nb_"},
		{Regex, `[^\S\n]+$`, "a \r\n", "_", "a_\r\n"},
		{Regex, `[\u4e00-\u9fff]+|\\u0041`, `日本 \u0041 A`, "_", "_ _ A"},
		{Regex, `\s+`, "a \n b", "_", "a_\n_b"},
		{Regex, `a\s*\n\s*b`, "a \r\n\r\n b", "_", "_"},
		{Regex, `(?s)<.*?>`, "<a\nb><c>", "_", "__"},
		{Regex, `[\w.]+|[^\S]`, "é.b c", "_", "___"},
		{Regex, `[[:alpha:]\d]+`, "a٣", "_", "_"},
	} {
		if actual, err := replaceAll(c.expression, c.mode, c.body, c.template); actual != c.expected || err != nil {
			t.Errorf("%s %q in %q: got %q, %v; expected %q", c.mode, c.expression, c.body, actual, err, c.expected)
		}
	}
}

func TestCompileAndParseTemplateExplainErrors(t *testing.T) {
	for _, c := range []struct {
		expression, template, expected string
		kind                           fault.Kind
	}{
		{"", "", "empty", fault.Invalid},
		{"get(", "", "missing closing ). Fix it, or send match: literal", fault.Invalid},
		{"a(?!b)", "", "look-around", fault.Invalid},
		{"(a)", "$2", "no such group", fault.Invalid},
		{"(?P<a>a)", "${b}", "no such group", fault.Invalid},
		{"(a)", `\1`, "Write $1", fault.Invalid},
		{strings.Repeat("a", maxRegexBytes+1), "", "64 KiB", fault.TooLarge},
	} {
		if _, err := replaceAll(c.expression, Regex, "a", c.template); !errors.Is(err, c.kind) || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("%.20q, %q: got %v, expected %q", c.expression, c.template, err, c.expected)
		}
	}
}

func generateJoined(minCount, maxCount int, parts ...string) *rapid.Generator[string] {
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(parts), minCount, maxCount), func(s []string) string { return strings.Join(s, "") })
}

// On one line of ASCII, nothing that this package adds may change a match.
func TestFindSubmatchesAgreesWithRegexp(t *testing.T) {
	exprs := generateJoined(1, 5, "a", "ab", "b+", "a?", "(?i:ka)", ".", ".*?", `\w`, `\s`, `\b`, `\B`, "^", "$", "[^a]", "(a|ab)", "(b*)", "|b")
	rapid.Check(t, func(t *rapid.T) {
		expression := exprs.Draw(t, "regex")
		line := []byte(generateJoined(1, 12, "a", "b", "K", "A", " ", "-").Draw(t, "line"))
		expected := regexp.MustCompile(expression).FindAllSubmatchIndex(line, -1)
		p, err := Compile(expression, Regex)
		if err != nil {
			t.Fatal(err)
		}
		var actual [][]int
		for m := range p.findSubmatches(line, true) {
			actual = append(actual, slices.Clone(m))
		}
		if diff := cmp.Diff(expected, actual); diff != "" {
			t.Fatal(diff)
		}
	})
}

// A long line crosses chunks, and has each alternative matched separately.
func TestFindMatchesAgreesWithRegexpOnLongLines(t *testing.T) {
	exprs := generateJoined(1, 6, "a", "ab", "é", "b+", "a?", ".", ".*", ".*?z", "^", "$", "[^a]", "(a|ab)", "(b*)*", "(|a)+", "|", "|b")
	rapid.Check(t, func(t *rapid.T) {
		expression := exprs.Draw(t, "regex")
		unit := generateJoined(3, 9, "a", "b", "é", "日", " ").Draw(t, "unit")
		line := []byte(strings.Repeat(unit, minChunkBytes/len(unit)+20) + generateJoined(0, 3, "z", "a").Draw(t, "end"))
		expected := regexp.MustCompile(expression).FindAllIndex(line, -1)
		p, err := Compile(expression, Regex)
		if err != nil {
			t.Fatal(err)
		}
		for _, needsGroups := range []bool{false, true} {
			var actual [][]int
			for match := range p.findSubmatches(line, needsGroups) {
				actual = append(actual, slices.Clone(match[:2]))
			}
			if !slices.EqualFunc(expected, actual, slices.Equal) {
				t.Fatalf("needsGroups %v: %s", needsGroups, cmp.Diff(expected, actual))
			}
		}
	})
}

func TestCountMatchesSurvivesCacheOverflow(t *testing.T) {
	const expression = "c[ab]{15}a"
	var line []byte
	for i := range int64(3000) {
		line = append(line, strings.NewReplacer("0", "a", "1", "b", "-", "c").Replace(strconv.FormatInt(-i*i*i*7919, 2))...)
	}
	p, err := Compile(expression, Regex)
	if err != nil {
		t.Fatal(err)
	}
	if actual, expected := p.CountMatches(line), len(regexp.MustCompile(expression).FindAll(line, -1)); actual != expected {
		t.Errorf("%d matches, expected %d", actual, expected)
	}
}

func TestWithContextStopsMatching(t *testing.T) {
	line := []byte(strings.Repeat("ab ", 100_000))
	for _, expression := range []string{"ab", "a.", "a.*z|b"} {
		p, err := Compile(expression, Regex)
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithCancel(t.Context())
		matchCount := 0
		for range p.WithContext(ctx).FindMatches(line) {
			cancel()
			matchCount++
		}
		cancel()
		if matchCount == 0 || matchCount > minChunkBytes {
			t.Errorf("%s: %d matches", expression, matchCount)
		}
	}
}

func TestForFileEndsWordsAsTheLanguageDoes(t *testing.T) {
	const body = "items items$ $items a$items items-x"
	for _, c := range []struct {
		file     string
		words    []string
		expected int
	}{
		{"a.php", []string{"items"}, 5},
		{"a.ts", []string{"items"}, 2},
		{"a.css", []string{"items"}, 4},
		{"a.js", []string{"$items"}, 1},
		{"a.js", []string{"items", "items$"}, 3},
	} {
		var patterns []*Pattern
		for _, word := range c.words {
			p, err := Compile(word, Word)
			if err != nil {
				t.Fatal(err)
			}
			patterns = append(patterns, p)
		}
		union, err := CompileUnion(patterns)
		if err != nil {
			t.Fatal(err)
		}
		if actual := union.ForFile(c.file).CountMatches([]byte(body)); actual != c.expected {
			t.Errorf("%q in %s: %d matches, expected %d", c.words, c.file, actual, c.expected)
		}
	}
}

func TestTranslateBasicSyntax(t *testing.T) {
	for expression, expected := range map[string]string{
		`a\|b`: `a|b`, `f(\|g(`: `f\(|g\(`, `a\s\+b\?`: `a\s+b?`, `\(ab\)\{2,\}`: `(ab){2,}`,
		`*p+[(|]`: `\*p\+[(|]`, `^a^$b$\|^c`: `^a\^\$b$|^c`, `\+a`: `\+a`,
		`f\(\)`: ``, `a\|\|b`: ``, `a\|`: ``, `\(\|a\)`: ``,
	} {
		if actual, ok := TranslateBasicSyntax(expression); actual != expected || ok != (expected != "") {
			t.Errorf("%s: got %s, %v; expected %s", expression, actual, ok, expected)
		}
	}
}

func TestWordModeEqualsRegexWithBoundaries(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		word := generateJoined(0, 2, "a", "é", " ").Draw(t, "middle")
		word = "a" + word + "a"
		body := generateJoined(0, 30, "a", "é", " ", "_", "\n", "\xf1 ").Draw(t, "body")
		actual, err := replaceAll(word, Word, body, "<>")
		expected, err2 := replaceAll(`\b(`+word+`)\b`, Regex, body, "<>")
		if actual != expected || errors.Join(err, err2) != nil {
			t.Fatalf("got %q, expected %q (%v, %v)", actual, expected, err, err2)
		}
	})
}

func TestCountMatchesCoversVeryLongLine(t *testing.T) {
	line := "x\n" + strings.Repeat("ab ", 70_000)
	for expression, expected := range map[string]int{`a\w`: 70_000, `^a| a`: 70_000, `\b`: 140_002, `b*`: 140_003} {
		if p, err := Compile(expression, Regex); err != nil || p.CountMatches([]byte(line)) != expected {
			t.Errorf("%s: %d matches, %v; expected %d", expression, p.CountMatches([]byte(line)), err, expected)
		}
	}
}

func FuzzPattern(f *testing.F) {
	for _, expression := range []string{`\bcaf\b`, `[]\w]+$`, `(?i)k|\Qa\E`, `[[:^alpha:]]\r?\n`, `[^\W\d]*`, `\`, `(?s).\z`} {
		f.Add(expression, "café K\r\n\xf1]\n")
	}
	f.Fuzz(func(t *testing.T, expression, body string) {
		TranslateBasicSyntax(expression)
		for _, mode := range []Mode{Regex, Literal, Word} {
			p, err := Compile(expression, mode)
			if err != nil {
				continue
			}
			end := 0
			count := 0
			for span := range p.FindMatches([]byte(body)) {
				if span.Start < end || span.End < span.Start || span.End > len(body) {
					t.Fatalf("%s: %v follows %d in %d bytes", mode, span, end, len(body))
				}
				end = span.End
				count++
			}
			if actual := p.CountMatches([]byte(body)); actual != count {
				t.Fatalf("%s: Count is %d for %d matches", mode, actual, count)
			}
		}
	})
}
