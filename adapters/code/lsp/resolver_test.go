package lsp

import (
	"bufio"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/spf13/afero"

	"github.com/parecode/parecode/adapters/common/disk"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/tests/fakes"
	"github.com/parecode/parecode/tests/harness"
)

// TestMain lets the test binary serve as a language server.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		runMockServer(os.Args[2])
		return
	}
	m.Run()
}

// runMockServer answers a definition request according to behavior. By default
// the definition is the requested position.
func runMockServer(behavior string) {
	input := bufio.NewReader(os.Stdin)
	output := &Connection{input: os.Stdout}
	for {
		request, err := readMessage(input)
		if err != nil {
			return
		}
		var params struct {
			TextDocument struct{ URI string }
			Position     Position
		}
		_ = json.Unmarshal(request.Params, &params) // Other methods leave it zero.
		if request.Method == definitionMethod {
			switch behavior {
			case "crash":
				os.Exit(1)
			case "hang":
				continue
			case "garbage":
				fmt.Print("Content-Length: -1\r\n\r\n")
				continue
			case "outside":
				params.TextDocument.URI = strings.Replace(params.TextDocument.URI, "/project/", "/home/", 1)
			}
		}
		if request.ID != nil {
			output.sendMessage(message{ID: request.ID, Result: encodeJSON(object{"uri": params.TextDocument.URI, "range": object{"start": params.Position}})})
		}
	}
}

type trustedWorkspace struct{ codeport.Workspace }

func (trustedWorkspace) IsTrusted() bool { return true }

// resolveWithMock installs the mock server in binDirectory, which is relative to
// the project and is all of PATH.
func resolveWithMock(t *testing.T, resolver *Resolver, behavior, binDirectory string, isTrusted bool) symbol.Binding {
	if runtime.GOOS == "windows" {
		t.Skip("the mock server is installed as a symlink")
	}
	user := harness.NewUser(t, map[string]string{"../home/a.py": "def f(): pass\n", binDirectory + "/.keep": ""})
	markers := user.WriteMarkedFiles(t, map[string]string{"a.py": "def «f»f(): pass\n"})
	executable, _ := os.Executable()
	if err := os.Symlink(executable, filepath.Join(user.Dir, binDirectory, "mock")); err != nil {
		t.Fatal(err)
	}
	t.Setenv("PATH", filepath.Join(user.Dir, binDirectory))
	resolver.Servers = []Server{{Language: symbol.Python, Program: "absent"}, {Language: symbol.Python, Program: "mock", Args: []string{"serve", behavior}}}
	t.Cleanup(resolver.Close)
	ws := fakes.OpenWorkspace(disk.New(afero.NewOsFs()), user.Dir)
	if isTrusted {
		ws = trustedWorkspace{ws}
	}
	bindings, err := resolver.ResolveOccurrences(t.Context(), fakes.OpenSymbolIndex(ws), []symbol.Occurrence{markers["f"]})
	if err != nil {
		t.Fatal(err)
	}
	return bindings[0]
}

func TestResolveOccurrencesChecksServerAndAnswer(t *testing.T) {
	for _, testCase := range []struct {
		name, behavior, binDirectory string
		isTrusted                    bool
		answerTimeout                time.Duration
		expected                     symbol.BindingKind
	}{
		{name: "working", binDirectory: "../bin", expected: symbol.Workspace},
		{name: "crash", behavior: "crash", binDirectory: "../bin"},
		{name: "timeout", behavior: "hang", binDirectory: "../bin", answerTimeout: 300 * time.Millisecond},
		{name: "malformed answer", behavior: "garbage", binDirectory: "../bin"},
		{name: "answer outside the workspace", behavior: "outside", binDirectory: "../bin", expected: symbol.External},
		{name: "untrusted binary", binDirectory: "node_modules/.bin"},
		{name: "trusted binary", binDirectory: "node_modules/.bin", isTrusted: true, expected: symbol.Workspace},
	} {
		t.Run(testCase.name, func(t *testing.T) {
			actual := resolveWithMock(t, &Resolver{AnswerTimeout: testCase.answerTimeout}, testCase.behavior, testCase.binDirectory, testCase.isTrusted)
			if actual.Kind != testCase.expected {
				t.Errorf("binding %v, expected kind %d", actual, testCase.expected)
			}
		})
	}
}

func TestServerExitsWhenIdle(t *testing.T) {
	resolver := &Resolver{IdleTimeout: 50 * time.Millisecond}
	if actual := resolveWithMock(t, resolver, "", "../bin", false); actual.Kind != symbol.Workspace {
		t.Fatalf("binding %v", actual)
	}
	for _, value := range resolver.sessions.Range {
		s := value.(*session)
		s.mutex.Lock()
		connection := s.connection
		s.mutex.Unlock()
		if connection == nil {
			continue
		}
		select {
		case <-connection.done:
		case <-time.After(30 * time.Second):
			t.Error("the idle server is still running")
		}
	}
}

func FuzzReadMessage(f *testing.F) {
	f.Add("Content-Length: 52\r\n\r\n" + `{"result":{"uri":"a","range":{"start":{"line":-1}}}}`)
	f.Add("Content-Length: 57\r\n\r\n" + `{"result":[{"uri":"","range":{"start":{"character":9}}}]}`)
	file := symbol.NewFile("a.py", "a.py", []byte("é😀\nb"))
	f.Fuzz(func(t *testing.T, input string) {
		response, _ := readMessage(bufio.NewReader(strings.NewReader(input)))
		for _, target := range ParseTargets(response.Result) {
			if offset, _ := target.FindOffset(file); offset < 0 || offset > len(file.Content) {
				t.Errorf("offset %d is outside the file", offset)
			}
		}
	})
}
