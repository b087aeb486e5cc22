package window

import (
	"slices"
	"testing"

	"pgregory.net/rapid"

	_ "github.com/parecode/parecode/tests/seeded"
)

func TestMergeJoinsWindowsUpToTheGap(t *testing.T) {
	for _, c := range []struct {
		maxGap       int
		in, expected []Window
	}{
		{0, []Window{{3, 4}, {1, 2}}, []Window{{1, 4}}},
		{0, []Window{{1, 2}, {4, 5}}, []Window{{1, 2}, {4, 5}}},
		{2, []Window{{1, 2}, {5, 5}, {9, 9}}, []Window{{1, 5}, {9, 9}}},
		{0, []Window{{1, 9}, {2, 3}}, []Window{{1, 9}}},
	} {
		if actual := Merge(c.in, c.maxGap); !slices.Equal(actual, c.expected) {
			t.Errorf("Merge(%v, %d) = %v, expected %v", c.in, c.maxGap, actual, c.expected)
		}
	}
}

func TestMergeCoversEveryHitExactlyOnce(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		hits := rapid.SliceOf(rapid.IntRange(1, 200)).Draw(t, "hits")
		context := rapid.IntRange(0, 8).Draw(t, "context")
		var padded []Window
		for _, line := range hits {
			padded = append(padded, Window{line, line}.AddContext(context, context))
		}
		before := slices.Clone(padded)
		merged := Merge(padded, context)
		for _, line := range hits {
			if containing := slices.DeleteFunc(slices.Clone(merged), func(w Window) bool { return !w.Contains(line) }); len(containing) != 1 {
				t.Fatalf("line %d lies in %v", line, containing)
			}
		}
		for i := 1; i < len(merged); i++ {
			if between := merged[i].Start - merged[i-1].End - 1; between <= context {
				t.Fatalf("%v and %v were not joined", merged[i-1], merged[i])
			}
		}
		if !slices.Equal(padded, before) {
			t.Fatal("the input changed")
		}
	})
}
