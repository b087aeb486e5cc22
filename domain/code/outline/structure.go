package outline

import (
	"bytes"
	"cmp"
	"path"
	"strconv"
	"strings"
	"unicode"

	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/common/text"
)

// documentParsers has the parser of each format that has named parts but no
// declarations.
var documentParsers = map[string]func(body []byte) Outline{
	".md": parseMarkdown, ".mdx": parseMarkdown, ".markdown": parseMarkdown,
	".json": parseJSON, ".jsonc": parseJSON,
	".yaml": parseYAML, ".yml": parseYAML,
	".toml": parseTOML,
}

func getExtension(file string) string { return strings.ToLower(path.Ext(file)) }

// SupportsDeclarations reports whether Parse can find declarations in file:
// SupportsLanguage, or a format that embeds such a language.
func SupportsDeclarations(file string) bool {
	return SupportsLanguage(file) || IsComponent(file) || notebook.HasExtension(file)
}

// SupportsStructure reports whether ParseStructure handles the format of file.
func SupportsStructure(file string) bool {
	return SupportsDeclarations(file) || documentParsers[getExtension(file)] != nil
}

// ParseStructure returns every named part of body: the declarations that Parse
// finds, test blocks, Markdown sections, and JSON, YAML and TOML keys.
func ParseStructure(file string, body []byte) Outline {
	body = bytes.TrimPrefix(body, []byte("\uFEFF"))
	lang := detectLanguage(file)
	switch parseDocument := documentParsers[getExtension(file)]; {
	case len(body) > maxFileBytes:
		return nil
	case parseDocument != nil:
		return parseDocument(body)
	case lang != nil && lang.family == scriptLike:
		l := tokenize(lang, body, false)
		return append(l.listTestBlocks(), l.buildOutline()...).sortAndSetDepths()
	default:
		return Parse(file, body)
	}
}

// ParseNotebook returns the cells of n, named "cell 1" and so on, and the
// Python declarations of its code cells. Line numbers refer to n.Source.
func ParseNotebook(n *notebook.Notebook) (parts Outline) {
	lines := text.NewLines(n.Source)
	for i, cell := range n.Cells {
		start := lines.FindLineNumber(cell.Start)
		parts = append(parts, newPart("cell "+strconv.Itoa(i+1), start, lines.FindLineNumber(cell.End), 0))
		if cell.Type != "code" {
			continue
		}
		for _, decl := range Parse(".py", n.Source[cell.Start:cell.End]) {
			decl.DocStart += start - 1
			decl.Start += start - 1
			decl.NameLine += start - 1
			decl.End += start - 1
			decl.Depth++
			parts = append(parts, decl)
		}
	}
	return parts
}

// newPart returns a Decl whose name is on its first line.
func newPart(name string, start, end, depth int) Decl {
	return Decl{Name: text.Clip(name, maxNameBytes), Start: start, End: end, DocStart: start, NameLine: start, Depth: depth}
}

// FindByTitle returns the parts whose name equals title, disregarding letter
// case, spaces and punctuation, so that a link's anchor matches its heading.
// In "A > B", A must match a part that encloses B.
func (o Outline) FindByTitle(title string) (found []Decl) {
	titles := strings.Split(strings.ReplaceAll(title, " › ", " > "), " > ")
	var matchCounts []int // by depth, how many titles the enclosing parts have matched
	for _, part := range o {
		matchCounts = matchCounts[:min(part.Depth, len(matchCounts))]
		matchCount := 0
		if len(matchCounts) > 0 {
			matchCount = matchCounts[len(matchCounts)-1]
		}
		switch {
		case normalizeTitle(part.Name) != normalizeTitle(titles[matchCount]):
		case matchCount == len(titles)-1:
			found = append(found, part)
		default:
			matchCount++
		}
		matchCounts = append(matchCounts, matchCount)
	}
	return found
}

func normalizeTitle(title string) string {
	return cmp.Or(strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, title), title)
}

// listTestBlocks returns the JavaScript calls such as describe("title", …) and
// it.each(table)("title", …) that start a line, each named by its title.
func (s *tokenStream) listTestBlocks() (blocks Outline) {
	lines := text.NewLines(s.body)
	for i, token := range s.tokens {
		if !token.isLineStart || !s.isWord(i, "describe", "it", "test", "suite", "context", "bench", "Deno") {
			continue
		}
		open := i + 1
		for s.getKind(open) == '.' && s.getKind(open+1) == wordToken {
			open += 2
		}
		if s.hasKind(open, "(l") && s.getKind(s.skipToken(open)) == '(' {
			open = s.skipToken(open)
		}
		if s.getKind(open) != '(' || s.getKind(open+1) != literalToken || s.getKind(open+2) != ',' || len(s.getText(open+1)) <= len(`""`) {
			continue
		}
		quoted := s.getText(open + 1)
		title := strings.Join(strings.Fields(strings.ReplaceAll(string(quoted[1:len(quoted)-1]), `\`+string(quoted[:1]), string(quoted[:1]))), " ")
		end := lines.FindLineNumber(int(s.tokens[s.skipToken(open)-1].start))
		if title != "" {
			blocks = append(blocks, newPart(title, lines.FindLineNumber(int(token.start)), end, 0))
		}
	}
	return blocks
}
