// Package syntax checks whether a file parses, using one parser per language.
// Where a parser might reject a valid file, the file is accepted.
package syntax

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"go/parser"
	"go/scanner"
	"go/token"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

// Size limits of a checked file. A syntax tree uses up to 100 times the memory
// of its source. Go's uses less, and plain JSON needs none, so it has no limit.
const (
	maxBytes   = 4 << 20
	maxGoBytes = 16 << 20
)

// extensionByFileName overrides the extension of files that are recognized by name.
var extensionByFileName = map[string]string{
	"composer.lock": ".json", "pipfile.lock": ".json", "flake.lock": ".json", "deno.lock": ".json",
	"cargo.lock": ".toml", "poetry.lock": ".toml", "uv.lock": ".toml", "pipfile": ".toml",
	"pubspec.lock": ".yaml", "podfile.lock": ".yaml",
}

// InProcessChecker implements codeport.SyntaxChecker without a time or stack
// limit. Use IsolatedChecker for untrusted files.
type InProcessChecker struct{}

// New returns an InProcessChecker.
func New() InProcessChecker { return InProcessChecker{} }

// CheckSyntax returns an *edit.SyntaxError if content does not parse,
// codeport.ErrUnsupportedLanguage if no parser handles filePath, and
// fault.TooLarge if content exceeds the size limit or the shell parser's nesting limit.
func (InProcessChecker) CheckSyntax(ctx context.Context, filePath string, content []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	return selectParser(filePath, content).check(content)
}

type languageParser struct {
	check func(content []byte) error
	// needsIsolation is set unless the parser limits its recursion depth and runs in linear time.
	needsIsolation bool
}

// selectParser returns the parser for filePath and the first lines of content.
// If there is none, or content is too large, its check function returns that error.
func selectParser(filePath string, content []byte) languageParser {
	filePath = "/" + strings.ToLower(filepath.ToSlash(filePath))
	extension := cmp.Or(extensionByFileName[path.Base(filePath)], path.Ext(filePath))
	isJSONC := allowsComments(filePath)
	switch {
	case !isJSONC && slices.Contains([]string{".json", ".geojson", ".webmanifest", ".ipynb"}, extension):
		return languageParser{check: checkJSON}
	case extension == ".go":
		return languageParser{check: checkGo}.limitSize(len(content), maxGoBytes)
	case isJSONC:
		return languageParser{check: checkJSONC, needsIsolation: true}.limitSize(len(content), maxBytes)
	}
	var check func([]byte) error
	if extension == ".yaml" || extension == ".yml" {
		check = func(content []byte) error { return checkYAML(filePath, content) }
	} else if extension == ".toml" {
		check = checkTOML
	} else if loader := selectScriptLoader(extension, content); loader != api.LoaderNone {
		check = func(content []byte) error { return checkScript(loader, content) }
	} else if dialects := selectShellDialects(filePath, content); dialects != nil {
		check = func(content []byte) error { return checkShell(dialects, content) }
	} else if supportsBalanceCheck(filePath) {
		return languageParser{check: func(content []byte) error { return checkBalance(filePath, content) }}.limitSize(len(content), maxBytes)
	} else {
		return languageParser{check: func([]byte) error { return codeport.ErrUnsupportedLanguage }}
	}
	return languageParser{check: check, needsIsolation: true}.limitSize(len(content), maxBytes)
}

// limitSize returns p, or a parser that fails with fault.TooLarge if size exceeds limit.
func (p languageParser) limitSize(size, limit int) languageParser {
	if size <= limit {
		return p
	}
	return languageParser{check: func([]byte) error {
		return fault.TooLarge.Errorf("content has %d bytes, which exceeds the syntax check's limit of %d MiB", size, limit>>20)
	}}
}

func checkGo(content []byte) error {
	_, err := parser.ParseFile(token.NewFileSet(), "", content, parser.SkipObjectResolution)
	parseErrors, _ := errors.AsType[scanner.ErrorList](err)
	if len(parseErrors) == 0 {
		return nil
	}
	// Compare offsets: "//line" directives change line numbers, and so the list's order.
	first := slices.MinFunc(parseErrors, func(a, b *scanner.Error) int { return a.Pos.Offset - b.Pos.Offset })
	return newErrorAtOffset(content, first.Pos.Offset, first.Msg)
}

// newErrorAtPosition returns an *edit.SyntaxError. A position after the last
// line of content is moved to the end of that line. message is truncated, since
// parsers quote the offending token, which may be as long as the file.
func newErrorAtPosition(content []byte, line, column int, message string) error {
	const maxMessageBytes = 200
	if lines := text.NewLines(content); line > lines.Count() {
		line = lines.Count()
		column = 1
		if line > 0 {
			column += len(lines.Text(line))
		}
	}
	if len(message) > maxMessageBytes {
		message = strings.ToValidUTF8(message[:maxMessageBytes], "") + "…"
	}
	return &edit.SyntaxError{Line: max(line, 1), Column: max(column, 1), Message: strings.Join(strings.Fields(message), " ")}
}

func newErrorAtOffset(content []byte, offset int, message string) error {
	prefix := content[:min(max(offset, 0), len(content))]
	return newErrorAtPosition(content, bytes.Count(prefix, []byte{'\n'})+1, len(prefix)-bytes.LastIndexByte(prefix, '\n'), message)
}
