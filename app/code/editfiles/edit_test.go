package editfiles_test

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/google/go-cmp/cmp"
	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/code/syntax"
	"github.com/parecode/parecode/adapters/common/disk"
	app "github.com/parecode/parecode/app/code/editfiles"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/search"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
	"github.com/parecode/parecode/tests/fakes"
)

// fileTree maps names to contents. "-> x" is a symlink, and "= x" a hard link.
type fileTree map[string]string

// fatalReporter is implemented by *testing.T and *rapid.T.
type fatalReporter interface{ Fatal(...any) }

func requireNoError(t fatalReporter, err error) {
	if err != nil {
		t.Fatal(err)
	}
}

// fixture is a workspace on the real filesystem, since the tests need links.
type fixture struct {
	root   string
	editor *app.Service
	ws     codeport.Workspace
}

func newFixture(t fatalReporter, parent string, files fileTree) fixture {
	root, err := os.MkdirTemp(parent, "")
	requireNoError(t, err)
	for name, content := range files {
		path := filepath.Join(root, name)
		requireNoError(t, os.MkdirAll(filepath.Dir(path), 0o755))
		if target, ok := strings.CutPrefix(content, "-> "); ok {
			requireNoError(t, os.Symlink(target, path))
		} else if !strings.HasPrefix(content, "= ") {
			requireNoError(t, os.WriteFile(path, []byte(content), 0o644))
		}
	}
	for name, content := range files {
		if target, ok := strings.CutPrefix(content, "= "); ok {
			requireNoError(t, os.Link(filepath.Join(root, target), filepath.Join(root, name)))
		}
	}
	fsys := afero.NewOsFs()
	onDisk := disk.New(fsys)
	return fixture{root, app.New(onDisk, directoryFinder{}, syntax.New(), fakes.NewTransactions(fsys, time.Now)), fakes.OpenWorkspace(onDisk, root)}
}

func (p fixture) callEdit(arguments string) (edit.Result, error) {
	request, err := edit.ParseRequest([]byte(arguments))
	if err != nil {
		return edit.Result{}, err
	}
	return p.editor.EditFiles(context.Background(), p.ws, request)
}

func (p fixture) readTree(t fatalReporter) fileTree {
	files := fileTree{}
	requireNoError(t, fs.WalkDir(os.DirFS(p.root), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		if target, err := os.Readlink(filepath.Join(p.root, name)); err == nil {
			files[name] = "-> " + target
			return nil
		}
		content, err := os.ReadFile(filepath.Join(p.root, name))
		files[name] = string(content)
		return err
	}))
	return files
}

// directoryFinder finds the matching files directly in a directory.
type directoryFinder struct{}

func (directoryFinder) FindFiles(_ context.Context, ws codeport.Workspace, target string, p *pattern.Pattern) (found search.FoundFiles, _ error) {
	entries, err := os.ReadDir(filepath.Join(ws.BaseDirectory(), target))
	for _, entry := range entries {
		path := filepath.Join(ws.BaseDirectory(), target, entry.Name())
		if body, err := os.ReadFile(path); err == nil && p.CountMatches(body) > 0 {
			found.Files = append(found.Files, search.FoundFile{Name: ws.FormatPath(path), Real: path, MatchCount: p.CountMatches(body)})
		}
	}
	return found, err
}

// deletedFile marks a file that must not exist.
const deletedFile = "(deleted)"

func TestEditFilesAcrossFiles(t *testing.T) {
	for _, tt := range []struct {
		name    string
		files   fileTree
		edits   string
		changes fileTree
		reply   string
	}{
		{
			"links share one document", fileTree{"a": "1 2 3 4", "soft": "-> a", "hard": "= a"},
			`{"file":"a","oldString":"1","newString":"w"},{"file":"./a","oldString":"2","newString":"x"},
			 {"file":"soft","oldString":"3","newString":"y"},{"file":"hard","oldString":"4","newString":"z"}`,
			fileTree{"a": "w x y z", "hard": "w x y z"}, "4 replacements in a:1.",
		},
		{
			"an edit that quotes text inherits the previous file", fileTree{"a": "1\n2\n3\n", "b": "1\n2\n"},
			`{"file":"a","oldString":"1","newString":"x"},{"oldString":"2","newString":"y"},{"insertAfter":3,"expect":"3","content":"4"},
			 {"file":"b","oldString":"1","newString":"z"},{"file":"","oldString":"2","newString":"w"}`,
			fileTree{"a": "x\ny\n3\n4\n", "b": "z\nw\n"}, "5 replacements in a:1-2,4, b:1-2.",
		},
		{
			"an edit that quotes no text needs its file", fileTree{"a": "1\n"},
			`{"file":"a","oldString":"1","newString":"x"},{"delete":true}`, nil, "file is missing",
		},
		{
			"an insertion at the start needs its file", fileTree{"a": "1\n"},
			`{"file":"a","oldString":"1","newString":"x"},{"insertAfter":0,"expect":"unchecked","content":"y"}`, nil, "file is missing",
		},
		{
			"replaceAll needs its file", fileTree{"a": "1 2\n"},
			`{"file":"a","oldString":"1","newString":"x"},{"oldString":"2","newString":"y","replaceAll":true}`, nil, "file is missing",
		},
		{
			"hard links count twice and change once", fileTree{"a": "x", "b": "= a", "c": "x"},
			`{"file":".","oldString":"x","newString":"xx","count":3}`, fileTree{"a": "xx", "b": "xx", "c": "xx"}, "in a:1, c:1.",
		},
		{
			"every file is named", fileTree{"a": "x", "b": "x", "c": "x", "d": "x", "e": "x x"},
			`{"file":".","oldString":"x","newString":"y","replaceAll":true}`,
			fileTree{"a": "y", "b": "y", "c": "y", "d": "y", "e": "y y"}, "6 replacements in a:1, b:1, c:1, d:1, e:1. undo: e1",
		},
		{
			"whitespace is ignored in a directory", fileTree{"a": "\tx(\n\t\ty\n", "b": "x( \r\n  y\r\n", "c": "x(\nyy\n"},
			`{"file":".","oldString":"x(\n    y\n","newString":"x(\n    z\n","count":2}`,
			fileTree{"a": "\tx(\n\t\tz\n", "b": "x(\r\n  z\r\n"}, "apart from whitespace",
		},
		{
			"an exact match disables whitespace tolerance", fileTree{"a": "x\n\ty", "b": "x\n  y"},
			`{"file":".","oldString":"x\n  y","newString":"z","replaceAll":true}`, fileTree{"b": "z"}, "1 replacement in b:1.",
		},
		{"fuzzy false disables whitespace tolerance", fileTree{"a": "x\n\ty"}, `{"file":".","oldString":"x\n  y","newString":"z","count":1,"fuzzy":false}`, nil, "has 0 matches"},
		{"a name like a glob", fileTree{"[id]": "x"}, `{"file":"[id]","oldString":"x","newString":"y","count":1}`, fileTree{"[id]": "y"}, "[id]:1"},
		{
			"edited and moved", fileTree{"a": "x"}, `{"file":"a","moveTo":"d/b"},{"file":"a","oldString":"x","newString":"y"}`,
			fileTree{"a": deletedFile, "d/b": "y"}, "1 replacement in d/b:1; moved a to d/b.",
		},
		{
			"symlinks are removed, not their targets", fileTree{"a": "x", "l": "-> a", "m": "-> a", "broken": "-> none"},
			`{"file":"l","delete":true},{"file":"m","moveTo":"n"},{"file":"broken","delete":true}`,
			fileTree{"l": deletedFile, "m": deletedFile, "n": "-> a", "broken": deletedFile}, "deleted l, broken; moved m to n.",
		},
		{"newline in a file name", fileTree{"a\nb": "x"}, `{"file":"a\nb","oldString":"x","newString":"y"}`, fileTree{"a\nb": "y"}, `in "a\nb":1`},
		{"an empty file of any format", nil, `{"file":"a.json","create":""}`, fileTree{"a.json": ""}, "created a.json."},
		{
			"syntax is checked after all edits", fileTree{"a.json": "[1]"},
			`{"file":"a.json","oldString":"[","newString":"{\"a\":"},{"file":"a.json","oldString":"]","newString":"}"}`, fileTree{"a.json": `{"a":1}`}, "a.json:1",
		},
		{"an invalid file may be edited", fileTree{"a.json": "[1"}, `{"file":"a.json","oldString":"1","newString":"2"}`, fileTree{"a.json": "[2"}, "a.json:1"},

		{
			"lock files and generated code are counted and skipped", fileTree{"a": "x", "b": "# @generated\nx", "yarn.lock": "x x"},
			`{"file":".","oldString":"x","newString":"y","count":4}`, fileTree{"a": "y"}, "names them: b (generated), yarn.lock (lock file).",
		},
		{"only skipped files match", fileTree{"yarn.lock": "x"}, `{"file":".","oldString":"x","newString":"y","count":1}`, nil, "yarn.lock (lock file)"},
		{"a named vendor directory", fileTree{"vendor/a": "x"}, `{"file":"./vendor/","oldString":"x","newString":"y","count":1}`, fileTree{"vendor/a": "y"}, "vendor/a:1"},
		{
			"a declaration is a verified range", fileTree{"a.py": "class A:\n    def f(self):\n        pass\ndef g():\n    pass\n"},
			`{"file":"a.py","replaceLines":[1,3],"expect":"class A:","content":""}`, fileTree{"a.py": "def g():\n    pass\n"}, "\nRemoved: a.py#A.",
		},
		{"an unclosed bracket", fileTree{"a.py": "f(1)\n"}, `{"file":"a.py","oldString":"1)","newString":"1"}`, nil, "1:2: '(' is never closed"},
		{"an unterminated string", fileTree{"a.rs": "f(\"a\");\n"}, `{"file":"a.rs","oldString":"a\"","newString":"a"}`, nil, "1:3: unterminated string"},
		{"already unbalanced", fileTree{"a.c": "f(1;\n"}, `{"file":"a.c","oldString":"1","newString":"2"}`, fileTree{"a.c": "f(2;\n"}, "Syntax not checked: a.c."},
		{"no checker", nil, `{"file":"a.lua","create":"f("}`, fileTree{"a.lua": "f("}, "Syntax not checked: a.lua."},
		{"a Maven template", nil, `{"file":"a.yml","create":"v: @project.version@"}`, fileTree{"a.yml": "v: @project.version@"}, "created"},
		{"a cookiecutter template", nil, `{"file":"a.toml","create":"v = {{ cookiecutter.v }}"}`, fileTree{"a.toml": "v = {{ cookiecutter.v }}"}, "created"},
		{"Unity YAML", nil, `{"file":"a.yaml","create":"--- !u!1 &2 stripped\nA:"}`, fileTree{"a.yaml": "--- !u!1 &2 stripped\nA:"}, "created"},
		{"JSX is no template", nil, `{"file":"a.jsx","create":"<a b={{ c }}>"}`, nil, "would not parse"},

		{"wrong count", fileTree{"a": "x x", "b": "x"}, `{"file":".","oldString":"x","newString":"y","count":2}`, nil, "3 matches. Send count: 3, or narrow the edit.\na: 2\nb: 1"},
		{"no match in a directory", fileTree{"a": "x"}, `{"file":".","oldString":"z","newString":"y","count":2}`, nil, "has 0 matches"},
		{"directory without count", fileTree{"d/a": "x"}, `{"file":"d","oldString":"x","newString":"y"}`, nil, "count or replaceAll"},
		{"a protected match", fileTree{"a": "x", ".mcp.json": `"x"`}, `{"file":".","oldString":"x","newString":"y","replaceAll":true}`, nil, ".mcp.json has a match"},
		{"missing", nil, `{"file":"a","delete":true}`, nil, "no such file"},
		{"a directory deleted", fileTree{"d/a": "x"}, `{"file":"d","delete":true}`, nil, "it is a directory"},
		{"edited and deleted", fileTree{"a": "x", "l": "-> a"}, `{"file":"l","oldString":"x","newString":"y"},{"file":"a","delete":true}`, nil, "edit 1 changes the same file"},
		{"moved twice", fileTree{"a": "x"}, `{"file":"a","moveTo":"b"},{"file":"a","moveTo":"c"}`, nil, "edit 1 deletes or moves it too"},
		{"moved over a file", fileTree{"a": "x", "b": "y"}, `{"file":"a","moveTo":"b"}`, nil, "b exists"},
		{"moved outside the workspace", fileTree{"a": "x"}, `{"file":"a","moveTo":"../b"}`, nil, "outside the workspace"},
		{"moved into a directory", fileTree{"a": "x"}, `{"file":"a","moveTo":"d/"}`, nil, "whole path"},
		{"created through a link", fileTree{"l": "-> none"}, `{"file":"l","create":"x"}`, nil, "l exists"},
		{"created with backslashes", nil, `{"file":"a\\b","create":"x"}`, nil, "contains a backslash"},
		{"created twice", fileTree{"a": "x"}, `{"file":"b","create":"x"},{"file":"a","moveTo":"./b"}`, nil, "edit 1 creates the file b"},
		{"file and directory", nil, `{"file":"a/b","create":"x"},{"file":"a","create":"y"}`, nil, "edit 2 creates the file a"},
		{"inside a file", fileTree{"a": "x"}, `{"file":"a/b/c","create":"x"}`, nil, "Edit 1, a/b/c: a is a file"},
		{"moved to its own name", fileTree{"a": "x"}, `{"file":"a","moveTo":"./a"}`, nil, "./a exists"},
		{"a glob deleted", fileTree{"a": "x"}, `{"file":"*","delete":true}`, nil, "Name each file"},
		{
			"a bulk edit that fails everywhere", fileTree{"1": "\xe9x", "2": "\xe9x", "3": "\xe9x", "4": "\xe9x", "5": "\xe9x", "6": "\xe9x", "7": "\xe9x"},
			`{"file":".","oldString":"x","newString":"é","count":7}`, nil, "first.\nEdit 1: it fails in 7 files in total.",
		},
		{"created with a syntax error", nil, `{"file":"a.json","create":"[1,\n}"}`, nil, "would not parse: 2:"},
		{
			"every failure at once", fileTree{"a.json": "[1]\n", "b": "x"},
			`{"file":"a.json","oldString":"]","newString":"}"},{"file":"b","oldString":"y","newString":""}`, nil, "read the file again.\na.json: it would not parse: 1:",
		},
	} {
		t.Run(tt.name, func(t *testing.T) {
			p := newFixture(t, t.TempDir(), tt.files)
			expected := p.readTree(t)
			maps.Copy(expected, tt.changes)
			maps.DeleteFunc(expected, func(_, content string) bool { return content == deletedFile })
			result, err := p.callEdit(`{"edits":[` + tt.edits + `]}`)
			reply := result.RenderText()
			if err != nil {
				reply = err.Error()
			}
			if (err != nil) != (tt.changes == nil) || !strings.Contains(reply, tt.reply) {
				t.Errorf("got %q, expected %q", reply, tt.reply)
			}
			if diff := cmp.Diff(expected, p.readTree(t)); diff != "" {
				t.Error(diff)
			}
		})
	}
}

func TestEditFilesUndoesForcedEdit(t *testing.T) {
	before := fileTree{"a.json": "[1]"}
	p := newFixture(t, t.TempDir(), before)
	result, err := p.callEdit(`{"force":true,"edits":[{"file":"a.json","oldString":"]","newString":""},{"file":"b","create":""}]}`)
	requireNoError(t, err)
	undone, err := p.callEdit(`{"undo":"` + result.UndoID + `"}`)
	requireNoError(t, err)
	if expected := "Undid e1 in a.json, b. undo: e2"; undone.RenderText() != expected || !maps.Equal(p.readTree(t), before) {
		t.Errorf("got %q and %v, expected %q", undone.RenderText(), p.readTree(t), expected)
	}
	if history, err := p.editor.ListHistory(t.Context(), p.ws, math.MaxInt); err != nil || len(history) != 2 {
		t.Errorf("history: %v, %v", history, err)
	}
}

func TestEditFilesPreservesFaultKind(t *testing.T) {
	_, err := newFixture(t, t.TempDir(), nil).callEdit(`{"edits":[{"file":".git/config","create":""}]}`)
	if !errors.Is(err, fault.Denied) {
		t.Errorf("got %v", err)
	}
}

func TestDryRunRejectsReadOnlyFile(t *testing.T) {
	p := newFixture(t, t.TempDir(), fileTree{"a": "x", "b": "x", "link": "-> a"})
	requireNoError(t, os.Chmod(filepath.Join(p.root, "a"), 0o444))
	for _, e := range []jsonObject{
		{"file": "a", "oldString": "x", "newString": "y"},
		{"file": ".", "oldString": "x", "newString": "y", "replaceAll": true},
		{"file": "a", "delete": true},
	} {
		edits := []jsonObject{e, {"file": "b", "oldString": "absent", "newString": ""}}
		_, dryRunErr := p.callEdit(formatArguments(edits, true))
		_, editErr := p.callEdit(formatArguments(edits, false))
		if !errors.Is(dryRunErr, fault.Denied) || editErr == nil || dryRunErr.Error() != editErr.Error() || !strings.Contains(editErr.Error(), "Edit 2") {
			t.Errorf("%v: the dry run returned %v, and the edit %v", e, dryRunErr, editErr)
		}
	}
	_, err := p.callEdit(`{"edits":[{"file":"link","delete":true}]}`)
	requireNoError(t, err)
}

func TestEditFilesEnforcesSizeLimits(t *testing.T) {
	for expected, sizes := range map[string][]int64{
		"0 cannot be read: it is larger than the limit of 64 MiB": {text.MaxBytes + 1},
		"limit of 256 MiB for one call":                           slices.Repeat([]int64{text.MaxBytes}, 5),
	} {
		p := newFixture(t, t.TempDir(), nil)
		var edits []jsonObject
		for i, size := range sizes {
			path := filepath.Join(p.root, strconv.Itoa(i))
			requireNoError(t, errors.Join(os.WriteFile(path, nil, 0o644), os.Truncate(path, size)))
			edits = append(edits, jsonObject{"file": strconv.Itoa(i), "oldString": "a", "newString": "b"})
		}
		if _, err := p.callEdit(formatArguments(edits, false)); !errors.Is(err, fault.TooLarge) || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected %q", err, expected)
		}
	}
}

// caseInsensitiveFiles resolves any spelling of a lowercase path, like the default macOS filesystem.
type caseInsensitiveFiles struct{ commonport.Files }

func (c caseInsensitiveFiles) Stat(path string) (fs.FileInfo, error) {
	return c.Files.Stat(strings.ToLower(path))
}

func (c caseInsensitiveFiles) ReadFile(path string) ([]byte, error) {
	return c.Files.ReadFile(strings.ToLower(path))
}

func TestEditFilesDetectsCaseInsensitiveAliases(t *testing.T) {
	const both = `{"file":"d/a","oldString":"x","newString":"1"},{"file":"D/A","oldString":"y","newString":"2"}`
	for _, tt := range []struct{ files, edits, expected string }{
		{"d/a", both, "+12"},
		{"d/a D/A", both, "+x2"},
		{"d/a", `{"file":"d/a","moveTo":"d/A"}`, "Move it in two calls"},
		{"d/a d/A", `{"file":"d/a","moveTo":"d/A"}`, "exists already"},
	} {
		fsys := afero.NewMemMapFs()
		for name := range strings.FieldsSeq(tt.files) {
			requireNoError(t, afero.WriteFile(fsys, "/w/"+name, []byte("xy\n"), 0o644))
		}
		request, err := edit.ParseRequest([]byte(`{"dryRun":true,"edits":[` + tt.edits + `]}`))
		requireNoError(t, err)
		files := caseInsensitiveFiles{disk.New(fsys)}
		result, err := app.New(files, nil, syntax.New(), nil).EditFiles(t.Context(), fakes.OpenWorkspace(files, "/w"), request)
		if actual := fmt.Sprint(result.RenderText(), err); !strings.Contains(actual, tt.expected) {
			t.Errorf("%s in %s: %s", tt.edits, tt.files, actual)
		}
	}
}
