package syntax

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sort"
	"strings"
	"sync"

	"go.yaml.in/yaml/v3"

	"github.com/parecode/parecode/domain/common/text"
)

var (
	// A template directive that starts a line may expand to any YAML.
	templateLine = compileLazily(`(?m)^[ \t]*(\{\{|\{%|<%)`)
	// Within a line, a directive expands to a scalar.
	templateValue   = compileLazily(`\{\{.*?\}\}|\{%.*?%\}|<%.*?%>`)
	yamlErrorPrefix = compileLazily(`^yaml: (line \d+: )?`)
)

// compatibilityRewrites convert valid YAML 1.2 that the parser rejects to YAML that
// it accepts. They may change values, but preserve line numbers and syntax errors.
var compatibilityRewrites = []struct {
	pattern     func() *regexp.Regexp
	replacement string
}{
	{compileLazily(`(?m)^%YAML`), "#YAML"},
	{compileLazily(`(?m)^\.\.\.(\s)`), "---$1"},                                            // a bare document after an end marker
	{compileLazily(`\\/|\\u[dD][89a-fA-F][[:xdigit:]]{2}`), `\0`},                          // JSON's escapes
	{compileLazily(`([^\s\[{,])\?+`), "${1}x"},                                             // {url: a?b}
	{compileLazily(`([\[,] *):+(\w)`), "$1$2"},                                             // [:a, ::1]
	{compileLazily(`(?m)^[ \t]*\t[ \t]*(#.*)?\r?$`), ""},                                   // a tab on a line without content
	{compileLazily(`([|>][-+]?\r?\n +)\t`), "${1}x"},                                       // a tab at the start of a block scalar
	{compileLazily(`([&*][\w-]*)(?:[./]|[^\x00-\x7F])(?:[\w./-]|[^\x00-\x7F])*`), "${1}_"}, // &a.b
}

func compileLazily(expr string) func() *regexp.Regexp {
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) })
}

func checkYAML(filePath string, content []byte) error {
	err := parseYAML(content)
	if err == nil || templateLine().Match(content) || (strings.Contains(filePath, "/templates/") && bytes.Contains(content, []byte("{{"))) {
		return nil
	}
	if duplicate, ok := errors.AsType[duplicateKeyError](err); ok {
		return newErrorAtPosition(content, duplicate.second.Line-1, duplicate.second.Column, duplicate.Error())
	}
	rewritten := templateValue().ReplaceAll(content, []byte("x"))
	for _, rewrite := range compatibilityRewrites {
		rewritten = rewrite.pattern().ReplaceAll(rewritten, []byte(rewrite.replacement))
	}
	// The rewrites can make two keys equal, so duplicates are ignored here.
	err = parseYAML(rewritten)
	if err == nil || errors.As(err, new(duplicateKeyError)) {
		return nil
	}
	// The parser reports the line where the enclosing block starts, if any.
	// Search for the shortest prefix of lines that fails with the same error.
	lines := text.NewLines(rewritten)
	line := 1 + sort.Search(lines.Count()-1, func(i int) bool {
		prefixErr := parseYAML(rewritten[:lines.Span(i+1).End])
		return prefixErr != nil && prefixErr.Error() == err.Error()
	})
	column := 1 + bytes.IndexFunc(lines.Text(line), func(r rune) bool { return r != ' ' })
	message := yamlErrorPrefix().ReplaceAllString(err.Error(), "")
	if strings.HasPrefix(message, "unknown anchor") { // the quoted name may have been rewritten
		message = "no anchor has this name; quote a value that starts with *"
	}
	return newErrorAtPosition(content, line, column, message)
}

// parseYAML decodes every document into nodes, which neither expands aliases
// nor validates tags. The line numbers of the nodes are one too high.
func parseYAML(content []byte) error {
	// Prepend a newline, since the parser formats errors on the first line differently.
	decoder := yaml.NewDecoder(io.MultiReader(strings.NewReader("\n"), bytes.NewReader(content)))
	var duplicateErr error
	for {
		var document yaml.Node
		if err := decoder.Decode(&document); errors.Is(err, io.EOF) {
			return duplicateErr
		} else if err != nil {
			return err
		}
		duplicateErr = cmp.Or(duplicateErr, findDuplicateKey(&document))
	}
}

// duplicateKeyError is a key that occurs twice in one mapping. YAML forbids it,
// and libraries either reject the file or drop one of the values.
type duplicateKeyError struct{ first, second *yaml.Node }

func (e duplicateKeyError) Error() string {
	return fmt.Sprintf("key %q is already defined on line %d", e.second.Value, e.first.Line-1)
}

func findDuplicateKey(node *yaml.Node) error {
	type key struct{ tag, value string }
	seen := map[key]*yaml.Node{}
	for i, child := range node.Content {
		// YAML libraries accept duplicate merge keys ("<<").
		if node.Kind == yaml.MappingNode && i%2 == 0 && child.Kind == yaml.ScalarNode && child.Tag != "!!merge" {
			k := key{child.Tag, child.Value}
			if seen[k] != nil {
				return duplicateKeyError{seen[k], child}
			}
			seen[k] = child
		}
		if err := findDuplicateKey(child); err != nil {
			return err
		}
	}
	return nil
}
