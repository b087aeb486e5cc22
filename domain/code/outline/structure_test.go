package outline_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/parecode/parecode/domain/code/outline"
)

var structureSamples = []sample{
	{"a.md", "---\n# a: b\n---\n# C#\n\n## One ##\n````sh\n```\n# no\n````\n\nTwo\n---\ntext\n\n#tag\n", "C# 4-16\n  One 6-10\n  Two 12-16\n"},
	{"a.json", "{\n // c\n \"a\": {\n  \"b\": -1.5,\n  \"c\": [1,\n   {\"d\": \"}\"}]\n },\n \"e\": null,\n}\n", "a 3-7\n  a.b 4-4\n  a.c 5-6\n    a.c.1 6-6\n      a.c.1.d 6-6\ne 8-8\n"},
	{"a.yml", "a:\n  b:\n  - x\n  - run: |\n      no: 1\n\n    \"c d\": 2\n# c\ne: http://a\n---\nf: 1\n", "a 1-7\n  a.b 2-7\n    a.b.1 4-7\n      a.b.1.run 4-5\n      a.b.1.c d 7-7\ne 9-9\nf 11-11\n"},
	{"a.toml", "a = '''\n[no]\n'''\n[b]\nc-d = [\n [1],\n]\n[b.\"e\"]\nf = 1\n\n# c\n[[g]]\n", "a 1-3\nb 4-9\n  b.c-d 5-7\n  b.e 8-9\n    b.e.f 9-9\ng 12-12\n"},
	{"a.test.ts", "describe('A', () => {\n  function f() {}\n  it.each([1])('it\\'s %d', () => {\n  })\n})\n", "A 1-5\n  f 2-2\n  it's %d 3-4\n"},
	{"a.vue", "<template>it's {</template>\n<script setup generic=\"A<B>\">\nfunction f() {\n}\n</script>\n<style>\na() {}\n</style>\n", "f 3-4\n"},
	{"a.svelte", "<script src=\"a/b.js\" />\n<script module>export function f() {}</script>\n<p>{g('<script>')} it's</p>\n<script lang='ts' generics=\"T extends A<B>\">\n  function g() {\n  }\n</script>\n", "f 2-2\ng 5-6\n"},
	{"a.dart", "class A extends B with C {\n  int get n => 1;\n  Future<void> m() async {\n    print(r'\\' + '${a['}']}');\n  }\n}\nvoid main() {}\nextension E on A {\n  int f() => 2;\n}\n", "A 1-6\n  A.n 2-2\n  A.m 3-5\nmain 7-7\nE 8-10\n  E.f 9-9\n"},
}

func TestParseStructureOutlinesEachFormat(t *testing.T) {
	for _, s := range structureSamples {
		for _, body := range []string{s.body, "\uFEFF" + strings.ReplaceAll(s.body, "\n", "\r\n")} {
			if diff := cmp.Diff(s.expected, formatDecls(outline.ParseStructure(s.path, []byte(body)))); diff != "" {
				t.Errorf("%s (-expected +actual):\n%s", s.path, diff)
			}
		}
	}
}

func TestFindByTitleMatchesAnchorsAndEnclosingTitles(t *testing.T) {
	parts := outline.ParseStructure("a.md", []byte("# A\n## Set up!\n# B\n## C\n### Set up\n"))
	for title, expected := range map[string]int{"set-up": 2, "B > Set up": 1, "A > C": 0, "": 0} {
		if actual := parts.FindByTitle(title); len(actual) != expected {
			t.Errorf("%q: got %v, expected %d parts", title, actual, expected)
		}
	}
}

func FuzzParseStructure(f *testing.F) {
	for i, s := range structureSamples {
		f.Add(uint(i), s.body)
	}
	f.Fuzz(func(t *testing.T, index uint, body string) {
		for _, d := range outline.ParseStructure(structureSamples[index%uint(len(structureSamples))].path, []byte(body)) {
			if d.Name == "" || strings.Contains(d.Name, "\n") || !slices.IsSorted([]int{1, d.DocStart, d.Start, d.End, strings.Count(body, "\n") + 1}) {
				t.Fatalf("invalid part %+v", d)
			}
		}
	})
}
