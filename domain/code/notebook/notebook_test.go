package notebook_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/parecode/parecode/domain/code/notebook"
)

const sample = "{\"cells\": [\r\n" +
	` {"outputs": ["a"], "source": [` + "\r\n" + `  "caf\u00e9\n",` + "\r\n" + `  "\ta"` + "\r\n ]},\r\n" +
	` {"source" : "b", "cell_type": "code"}, {"source": []}], "nbformat": 4}` + "\r\n"

func newEdit(start, end int, replacement string) notebook.Edit {
	return notebook.Edit{Start: start, End: end, Text: replacement}
}

func TestApplyEditsChangesOnlyEditedSource(t *testing.T) {
	n, ok := notebook.Parse([]byte(sample))
	if !ok || string(n.Source) != "café\n\ta\nb\n\n" {
		t.Fatalf("got %+v, %t", n, ok)
	}
	for name, c := range map[string]struct {
		edit          notebook.Edit
		before, after string
	}{
		"word":            {newEdit(7, 8, `"<`), `"\ta"`, `"\t\"<"`},
		"between cells":   {newEdit(9, 9, "x\n"), `"\ta"`, `"\ta\n",` + "\r\n" + `  "x"`},
		"start of a cell": {newEdit(9, 9, "x"), `"b"`, `"xb"`},
		"whole cell":      {newEdit(9, 11, ""), `"b"`, `""`},
		"empty cell":      {newEdit(11, 12, "x\n"), `[]`, `["x"]`},
	} {
		actual, err := n.ApplyEdits([]notebook.Edit{c.edit})
		if expected := strings.Replace(sample, c.before, c.after, 1); string(actual) != expected || err != nil {
			t.Errorf("%s: got %s, %v; expected %s", name, actual, err, expected)
		}
	}
	if _, err := n.ApplyEdits([]notebook.Edit{newEdit(7, 10, "")}); err == nil || !strings.Contains(err.Error(), "spans cells 1 and 2") {
		t.Errorf("edit across cells: got %v", err)
	}
}

func TestParseRejectsOtherJSON(t *testing.T) {
	for _, raw := range []string{"", "[]", `{"worksheets":[]}`, `{"cells":[{}]}`, `{"cells":[{"source":[1]}]}`, `{"cells":[`} {
		if _, ok := notebook.Parse([]byte(raw)); ok {
			t.Errorf("%q is treated as a notebook", raw)
		}
	}
}

func FuzzApplyEdits(f *testing.F) {
	f.Add(sample, "x\n\"")
	f.Fuzz(func(t *testing.T, raw, replacement string) {
		n, ok := notebook.Parse([]byte(raw))
		if !ok || len(n.Cells) == 0 || !utf8.ValidString(replacement) {
			return
		}
		edited, err := n.ApplyEdits([]notebook.Edit{newEdit(0, n.Cells[0].End, replacement)})
		reparsed, ok := notebook.Parse(edited)
		if err != nil || !ok || !bytes.Equal(reparsed.Source, append([]byte(replacement), n.Source[n.Cells[0].End:]...)) {
			t.Fatalf("got %s, %v", edited, err)
		}
	})
}
