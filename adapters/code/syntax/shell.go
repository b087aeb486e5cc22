package syntax

import (
	"bytes"
	"errors"
	"path"
	"strings"

	sh "mvdan.cc/sh/v3/syntax"

	"github.com/parecode/parecode/domain/common/fault"
)

// selectShellDialects returns the dialects of which a shell script must match one,
// the most likely first, or nil for any other file. "sh" is often bash. Zsh is
// unsupported, since its parser rejects many valid scripts.
func selectShellDialects(filePath string, content []byte) []sh.LangVariant {
	name := parseShebang(content)
	if path.Base(filePath) == ".profile" { // but "a.profile" is PHP, or a sandbox profile
		name = "sh"
	} else if name == "" || path.Ext(filePath) == ".bats" {
		name = path.Ext(filePath)
	}
	switch name {
	case "sh", "dash", "ash", ".sh":
		return []sh.LangVariant{sh.LangBash, sh.LangPOSIX}
	case "bash", ".bash", ".bashrc", ".bash_profile", ".bash_aliases", ".bash_logout":
		return []sh.LangVariant{sh.LangBash}
	case "ksh", "mksh", ".ksh":
		return []sh.LangVariant{sh.LangMirBSDKorn, sh.LangBash}
	case "bats", ".bats":
		return []sh.LangVariant{sh.LangBats}
	}
	return nil
}

// parseShebang returns the program name in the "#!" line of content, skipping env, or "".
func parseShebang(content []byte) string {
	rest, ok := bytes.CutPrefix(content, []byte("#!"))
	if !ok {
		return ""
	}
	line, _, _ := bytes.Cut(rest, []byte("\n"))
	for field := range strings.FieldsSeq(string(line)) {
		if name := path.Base(field); name != "env" && field[0] != '-' && !strings.Contains(field, "=") {
			return name
		}
	}
	return ""
}

func checkShell(dialects []sh.LangVariant, content []byte) error {
	content = bytes.ToValidUTF8(content, []byte("x")) // a shell accepts any bytes
	var firstError error
	for _, dialect := range dialects {
		_, err := sh.NewParser(sh.Variant(dialect)).Parse(bytes.NewReader(content), "")
		parseError, ok := errors.AsType[sh.ParseError](err)
		if !ok || isFalsePositive(parseError, content) {
			return nil
		}
		if strings.HasPrefix(parseError.Text, "nesting is deeper than") { // the parser's limit, not the shell's
			return fault.TooLarge.Errorf("%s", parseError.Text)
		}
		if firstError == nil {
			firstError = newErrorAtOffset(content, int(parseError.Pos.Offset()), parseError.Text)
		}
	}
	return firstError
}

// isFalsePositive reports whether parseError also occurs in valid bash, as in
// "$((a $op b))", "$((cd a) | b)" and "eval a=(b)".
func isFalsePositive(parseError sh.ParseError, content []byte) bool {
	messageStartsWith := func(prefix string) bool { return strings.HasPrefix(parseError.Text, prefix) }
	preceding := content[:min(int(parseError.Pos.Offset()), len(content))]
	line := preceding[bytes.LastIndexByte(preceding, '\n')+1:]
	if bytes.Contains(line, []byte("eval ")) && bytes.HasSuffix(line, []byte("=")) {
		return true
	}
	if messageStartsWith("not a valid arithmetic operator") || messageStartsWith("`$((` must be") {
		return bytes.Contains(content[len(preceding):], []byte(")")) // otherwise the expression is unterminated
	}
	return messageStartsWith("inline variables") || messageStartsWith("cannot negate")
}
