package ripgrep

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/code/workspace"
)

func TestSupportsPatternRejectsDivergentAndSlowPatterns(t *testing.T) {
	for expression, expected := range map[string]bool{
		`\bload\b`: true, `load|save`: true, `\b\w`: false, `a.*z`: true, `a.*z|b`: false, `\b(load|save)\b`: false, `a\nb`: false, `^\s*$`: false,
	} {
		p, err := pattern.Compile(expression, pattern.Regex)
		if err != nil {
			t.Fatal(err)
		}
		if actual := supportsPattern(p); actual != expected {
			t.Errorf("%s: got %t", expression, actual)
		}
	}
}

func TestParseOutputAcceptsAnyFileName(t *testing.T) {
	actual, err := parseOutput([]byte("./a\n3\x0012\n./\xff:\x001\n"), "top", true)
	expected := []search.FileMatchCount{{Path: filepath.Join("top", "a\n3"), MatchCount: 12}, {Path: filepath.Join("top", "\xff:"), MatchCount: 1}}
	if !slices.Equal(actual, expected) || err != nil {
		t.Errorf("got %v, %v", actual, err)
	}
}

func TestParseOutputRejectsMalformedOutput(t *testing.T) {
	for _, output := range []string{"./a", "./a\x0012", "./a\x00many\n", "./a\x00-1\n", "../a\x001\n", "\x001\n"} {
		if actual, err := parseOutput([]byte(output), "top", true); err == nil {
			t.Errorf("%q gave %v", output, actual)
		}
	}
}

func FuzzParseOutput(f *testing.F) {
	f.Add([]byte("./a\x001\n./b/../c\x002\n"), true)
	f.Add([]byte("./a\x00./b\x00"), false)
	f.Fuzz(func(t *testing.T, output []byte, hasCounts bool) {
		counts, _ := parseOutput(output, "top", hasCounts)
		for _, count := range counts {
			if _, isInside := workspace.MakeRelative("top", count.Path); !isInside || count.MatchCount < 0 {
				t.Errorf("got %+v", count)
			}
		}
	})
}
