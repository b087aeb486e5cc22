package bench

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"testing"

	"github.com/parecode/parecode/adapters/code/lsp"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/ports/code/codeport"
)

var oracleCommands = map[symbol.Language][]string{
	symbol.Go:         {"gopls", "serve"},
	symbol.JavaScript: {"tsc", "--lsp", "--stdio"},
	symbol.Python:     {"ty", "server"},
}

// oracle asks a language server for references, and caches its answers on disk.
type oracle struct {
	b         *testing.B
	sources   codeport.Sources
	files     []*symbol.File
	language  symbol.Language
	cachePath string

	connection *lsp.Connection
	answers    map[string][]symbol.Location
}

// openOracle takes the files of one language. A change to them discards the cache.
func openOracle(b *testing.B, sources codeport.Sources, files []*symbol.File) *oracle {
	digest := sha256.New()
	for _, file := range files {
		fmt.Fprintf(digest, "%s\x00%s\x00", file.Path, file.Content)
	}
	directory, err := os.UserCacheDir()
	if err != nil {
		b.Fatal(err)
	}
	o := &oracle{b: b, sources: sources, files: files, language: symbol.DetectLanguage(files[0].Name), answers: map[string][]symbol.Location{}}
	o.cachePath = filepath.Join(directory, "parecode-bench", fmt.Sprintf("%x.json", digest.Sum(nil)))
	if content, err := os.ReadFile(o.cachePath); err == nil {
		_ = json.Unmarshal(content, &o.answers) // A damaged cache is filled again.
	}
	return o
}

func (o *oracle) Close() {
	if o.connection == nil {
		return
	}
	o.connection.Close()
	content, err := json.Marshal(o.answers)
	if err = errors.Join(err, os.MkdirAll(filepath.Dir(o.cachePath), 0o755), os.WriteFile(o.cachePath, content, 0o644)); err != nil {
		o.b.Error(err)
	}
}

func (o *oracle) startServer() {
	args := oracleCommands[o.language]
	settings := json.RawMessage(`{"disableAutomaticTypeAcquisition":true}`)
	if o.language == symbol.Go {
		settings = json.RawMessage(`{"diagnosticsTrigger":"Save","diagnosticsDelay":"1h","staticcheck":false}`)
	}
	connection, err := lsp.Connect(o.b.Context(), exec.Command(args[0], args[1:]...), o.sources.Workspace().BaseDirectory(), settings)
	if err != nil {
		o.b.Skipf("cannot start the oracle %s: %v", args[0], err)
	}
	o.connection = connection
	// The other servers search only the projects of open files.
	if o.language != symbol.Go {
		for _, file := range o.files {
			connection.OpenDocument(file.Path, file.Content)
		}
	}
}

// findReferences returns the references to name in the workspace's files.
func (o *oracle) findReferences(name symbol.Reference) []symbol.Location {
	return o.findLocations("textDocument/references", fmt.Sprint(name.Location()), name)
}

// findDefinitions returns the definitions of name in the workspace's files.
func (o *oracle) findDefinitions(name symbol.Reference) []symbol.Location {
	return o.findLocations("textDocument/definition", fmt.Sprint("definition", name.Location()), name)
}

// findLocations caches the answer under key.
func (o *oracle) findLocations(method, key string, name symbol.Reference) []symbol.Location {
	if locations, isCached := o.answers[key]; isCached {
		return locations
	}
	if o.connection == nil {
		o.startServer()
	}
	params := lsp.NewPositionParams(name.File, name.Start)
	params["context"] = map[string]bool{"includeDeclaration": true}
	// An error leaves no references, and the symbol is not scored.
	result, _ := o.connection.Call(o.b.Context(), method, params)
	if o.connection.IsClosed() {
		o.b.Fatalf("the oracle exited at %s", key)
	}
	var locations []symbol.Location
	for _, target := range lsp.ParseTargets(result) {
		file, err := o.sources.ReadFile(target.Path)
		if err != nil {
			continue
		}
		if offset, ok := target.FindOffset(file); ok {
			// The "#" of a private name is not part of the word.
			if bytes.HasPrefix(file.Content[offset:], []byte("#")) {
				offset++
			}
			locations = append(locations, symbol.Location{Path: file.Path, Offset: offset})
		}
	}
	o.answers[key] = locations
	return locations
}
