package settings_test

import (
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/client/settings"
	"github.com/parecode/parecode/domain/common/text"
)

func parsePath(dotted string) settings.Path { return strings.Split(dotted, ".") }

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

var jsonAdditions = []struct{ name, before, path, value, after string }{
	{"two spaces", "{\n  \"a\": 1\n}\n", "b.c", "[1]", "{\n  \"a\": 1,\n  \"b\": {\n    \"c\": [\n      1\n    ]\n  }\n}\n"},
	{"tabs and CRLF", "{\r\n\t\"a\": 1\r\n}", "b.c", "2", "{\r\n\t\"a\": 1,\r\n\t\"b\": {\r\n\t\t\"c\": 2\r\n\t}\r\n}"},
	{"one line", `{"a":1}`, "b.-", `"x"`, `{"a":1,"b":["x"]}`},
	{"inline array", "{\n  \"b\": [\"x\"]\n}", "b.-", `"y"`, "{\n  \"b\": [\"x\", \"y\"]\n}"},
	{"a comment keeps its line", "{\n  \"a\": 1 // one  \n}", "b", "2", "{\n  \"a\": 1, // one  \n  \"b\": 2\n}"},
	{"trailing comma", "{\n  \"a\": 1,\n  // end\n}", "b", "2", "{\n  \"a\": 1,\n  // end\n  \"b\": 2,\n}"},
	{"only a comment inside", "{\n  // none\n}", "b", "2", "{\n  // none\n  \"b\": 2\n}"},
	{"a last comment without a line end", "{\"a\":1} // end", "b", "2", "{\"a\":1,\"b\":2} // end"},
	{"byte order mark", "\ufeff{\"a\":1}", "b", "2", "\ufeff{\"a\":1,\"b\":2}"},
	{"UTF-16", string(text.UTF16LE.Encode([]byte(`{"é":1}`))), "b", "2", string(text.UTF16LE.Encode([]byte(`{"é":1,"b":2}`)))},
	{"brackets in a string", `{"a":"\"` + strings.Repeat("[", 2000) + `"}`, "b", "2", `{"a":"\"` + strings.Repeat("[", 2000) + `","b":2}`},
	{"the last repeated key counts", `{"b":[1],"b":[2]}`, "b.-", "3", `{"b":[1],"b":[2,3]}`},
}

func TestJSONSetValueMatchesFileStyle(t *testing.T) {
	for _, c := range jsonAdditions {
		t.Run(c.name, func(t *testing.T) {
			d, err := settings.ParseJSON([]byte(c.before))
			requireNoError(t, err)
			requireNoError(t, d.SetValue(parsePath(c.path), c.value))
			if actual := string(d.Bytes()); actual != c.after {
				t.Errorf("got\n%q, expected\n%q", actual, c.after)
			}
		})
	}
}

func TestJSONDeleteValuePreservesSiblings(t *testing.T) {
	for _, c := range []struct{ before, path, after string }{
		{`{"a": [1, 2, 3]}`, "a.0", `{"a": [2, 3]}`},
		{`{"a": [1, 2, 3]}`, "a.1", `{"a": [1, 3]}`},
		{"{\n  \"a\": 1,\n  // b\n  \"b\": 2\n}", "a", "{\n  // b\n  \"b\": 2\n}"},
		{"{\n  \"a\": 1, // a\n  \"b\": 2}", "b", "{\n  \"a\": 1 // a\n  }"},
		{"{\n  \"a\": 1, // mine\n  \"b\": 2\n}", "a", "{\n  // mine\n  \"b\": 2\n}"},
		{`{"a":1}`, "x.y", `{"a":1}`},
	} {
		d, err := settings.ParseJSON([]byte(c.before))
		requireNoError(t, err)
		requireNoError(t, d.DeleteValue(parsePath(c.path)))
		if actual := string(d.Bytes()); actual != c.after {
			t.Errorf("deleting %s from %q gave %q, expected %q", c.path, c.before, actual, c.after)
		}
	}
}

func TestJSONErrorsNameTheCause(t *testing.T) {
	for before, expected := range map[string]string{
		"{\n\"a\": }": "line 2",
		"// \"\n" + strings.Repeat(`{"}":`, 1001): "1000 levels",
		"[]":                 "not a JSON object",
		"\xff\xfe{\x00}":     "UTF-16",
		`{"a":{"b":"text"}}`: `"a.b" is not an array`,
		`{"a":null}`:         `"a" is not an object`,
	} {
		d, err := settings.ParseJSON([]byte(before))
		if err == nil {
			err = d.SetValue(parsePath("a.b.-"), "1")
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", before, err, expected)
		}
	}
}

func FuzzJSONDeleteUndoesSet(f *testing.F) {
	for _, c := range jsonAdditions {
		f.Add(c.before)
	}
	f.Fuzz(func(t *testing.T, before string) {
		key := parsePath("added")
		d, err := settings.ParseJSON([]byte(before))
		if err != nil || d.CountItems(nil) == 0 {
			return
		}
		if _, exists := d.GetText(key); exists {
			return
		}
		requireNoError(t, d.SetValue(key, `{"k":[1]}`))
		if actual, _ := settings.DecodeValue[int](d, key.Join("k", "0")); actual != 1 {
			t.Fatalf("the value is not in %q", d.Bytes())
		}
		requireNoError(t, d.DeleteValue(key))
		if actual := string(d.Bytes()); actual != before {
			t.Fatalf("got %q, expected %q", actual, before)
		}
	})
}

var tomlEdits = []struct{ name, before, after string }{
	{"empty", "", "[s.p]\nk = 1\n"},
	{"CRLF", "a = 1 # one\r\n", "a = 1 # one\r\n\r\n[s.p]\r\nk = 1\r\n"},
	{"no last line end", "\ufeff[s.q]\na=1", "\ufeff[s.q]\na=1\n\n[s.p]\nk = 1"},
	{"a header inside a string", "a = '''\n[s.p]\n'''\n", "a = '''\n[s.p]\n'''\n\n[s.p]\nk = 1\n"},
	{"a new key", "[s.\"p\"] # mine\nx = 2 # two\n\n# next\n[t]\n", "[s.\"p\"] # mine\nx = 2 # two\nk = 1\n\n# next\n[t]\n"},
	{"a value of many lines", "[s.p]\n  k = [\n 5,\n] # five\nx = 2\n", "[s.p]\n  k = 1 # five\nx = 2\n"},
}

func TestTOMLSetValueChangesOneKey(t *testing.T) {
	for _, c := range tomlEdits {
		t.Run(c.name, func(t *testing.T) {
			d, err := settings.ParseTOML([]byte(c.before))
			requireNoError(t, err)
			requireNoError(t, d.SetValue(parsePath("s.p"), "k", "1"))
			if actual := string(d.Bytes()); actual != c.after {
				t.Errorf("got\n%q, expected\n%q", actual, c.after)
			}
		})
	}
}

func TestTOMLDeleteTableRemovesSubtables(t *testing.T) {
	d, err := settings.ParseTOML([]byte("a = 1\n\n[s.p]\nk = 1\n\n[s.p.env]\nA = \"b\"\n\n# mine\n[s.pp]\n"))
	requireNoError(t, err)
	requireNoError(t, d.DeleteTable(parsePath("s.p")))
	const expected = "a = 1\n\n# mine\n[s.pp]\n"
	if actual := string(d.Bytes()); actual != expected {
		t.Errorf("got %q, expected %q", actual, expected)
	}
}

func TestTOMLErrorsNameTheCause(t *testing.T) {
	for before, expected := range map[string]string{
		"a = 1\nb =\n":       "line 2",
		"s = {q = {k = 2}}":  "other than a [s.p] table",
		"[s]\np = {k = 2}\n": "other than a [s.p] table",
	} {
		d, err := settings.ParseTOML([]byte(before))
		if err == nil {
			err = d.SetValue(parsePath("s.p"), "k", "1")
		}
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%q: got %v, expected %q", before, err, expected)
		}
	}
}

func FuzzTOMLDeleteUndoesSet(f *testing.F) {
	for _, c := range tomlEdits {
		f.Add(c.before)
	}
	f.Fuzz(func(t *testing.T, before string) {
		table := parsePath("servers.added")
		d, err := settings.ParseTOML([]byte(before))
		if err != nil || strings.Contains(before, "servers") {
			return
		}
		requireNoError(t, d.SetValue(table, "k", "1"))
		requireNoError(t, d.SetValue(table, "l", `["x"]`))
		requireNoError(t, d.DeleteTable(table))
		if actual := string(d.Bytes()); actual != before {
			t.Fatalf("got %q, expected %q", actual, before)
		}
	})
}
