package outline

import (
	"bytes"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/common/text"
)

// This file outlines configuration formats. A key is named by its path, as in
// "jobs.test.steps.0".

// parseJSON returns the keys of body, and the objects in its arrays. It accepts
// comments and trailing commas.
func parseJSON(body []byte) (keys Outline) {
	double := stringSyntax{open: `"`, close: `"`}
	lang := &language{lineComment: "//", quotes: []stringSyntax{double}, literalStarts: [256]bool{'"': true, '/': true}}
	s := tokenize(lang, body, false)
	lines := text.NewLines(body)
	var addMembers func(open int, prefix string, depth int)
	addMembers = func(open int, prefix string, depth int) {
		if !isOpener(s.getKind(open)) || depth >= maxDepth || len(prefix) > maxNameBytes {
			return
		}
		closer := s.skipToken(open) - 1
		first := open + 1
		for index := 0; first < closer; index++ {
			end := first
			for end < closer && s.getKind(end) != ',' {
				end = s.skipToken(end)
			}
			name := ""
			value := first
			if s.getKind(first+1) == ':' && first+1 < end {
				name = strings.Trim(string(s.getText(first)), "\"\r\n")
				value += 2
			} else if s.getKind(first) == '{' {
				name = strconv.Itoa(index)
			}
			if name != "" {
				keys = append(keys, newPart(prefix+name, lines.FindLineNumber(int(s.tokens[first].start)), lines.FindLineNumber(int(s.tokens[end-1].end)-1), depth))
				addMembers(value, prefix+name+".", depth+1)
			}
			first = end + 1
		}
	}
	addMembers(0, "", 0)
	return keys
}

var getYAMLKeyPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(?:"([^"]+)"|'([^']+)'|([^\s"'\[{#][^#]*?)) *:(?:\s+|$)`)
})

// parseYAML returns the keys of the block mappings of body, and the mappings in
// its block sequences.
func parseYAML(body []byte) Outline {
	var sections sectionStack
	lines := text.NewLines(body)
	itemCounts := map[int]int{} // by the index in sections.parts of the sequence's key
	scalarIndent := -1          // lines with more indentation continue a value
	for number := 1; number <= lines.Count(); number++ {
		line := strings.TrimRight(string(lines.Text(number)), " \t")
		content := strings.TrimLeft(line, " \t")
		indent := len(line) - len(content)
		switch {
		case content == "":
			continue
		case scalarIndent >= 0 && indent > scalarIndent:
			sections.lastContentLine = number
			continue
		case content[0] == '#':
			continue
		case strings.HasPrefix(line, "---"), line == "...":
			sections.closeSections(0)
			continue
		}
		scalarIndent = -1
		// An item may have its key's indentation, so its level is between two indentations.
		if item, isItem := strings.CutPrefix(content+" ", "- "); isItem {
			level := 2*indent + 1
			sections.closeSections(level)
			parent := -1
			if len(sections.open) > 0 {
				parent = sections.open[len(sections.open)-1].index
			}
			content = strings.TrimSpace(item)
			if content == "" || getYAMLKeyPattern().MatchString(content) {
				sections.openKey(strconv.Itoa(itemCounts[parent]), number, level)
			} else {
				scalarIndent = indent
			}
			itemCounts[parent]++
			indent = len(line) - len(content)
		}
		if match := getYAMLKeyPattern().FindStringSubmatch(content); match != nil {
			sections.openKey(match[1]+match[2]+match[3], number, 2*indent)
			if value := content[len(match[0]):]; value != "" && !strings.ContainsAny(value[:1], "#&!") {
				scalarIndent = indent
			}
		}
		sections.lastContentLine = number
	}
	return sections.buildOutline()
}

// parseTOML returns the tables and keys of body. A table includes the subtables
// that directly follow it.
func parseTOML(body []byte) Outline {
	const keyLevel = maxDepth + 1
	lang := &language{lineComment: "#", literalStarts: [256]bool{'"': true, '\'': true, '#': true}, quotes: []stringSyntax{
		{open: `"""`, close: `"""`, multiline: true}, {open: `'''`, close: `'''`, raw: true, multiline: true},
		{open: `"`, close: `"`}, {open: `'`, close: `'`, raw: true},
	}}
	s := tokenize(lang, body, false)
	lines := text.NewLines(body)
	var sections sectionStack
	for i := 0; i < len(s.tokens); i = s.skipToken(i) {
		start := int(s.tokens[i].start)
		end := int(s.tokens[s.skipToken(i)-1].end)
		number := lines.FindLineNumber(start)
		if s.tokens[i].isLineStart && s.getKind(i) == '[' {
			if name := normalizeTOMLKey(bytes.Trim(body[start:end], "[]")); name != "" {
				level := min(len(sections.open), maxDepth)
				for level > 0 && !strings.HasPrefix(name, sections.parts[sections.open[level-1].index].Name+".") {
					level--
				}
				sections.openSection(name, number, level)
			}
		} else if s.tokens[i].isLineStart {
			key, _, isAssigned := bytes.Cut(lines.Text(number), []byte("="))
			if name := normalizeTOMLKey(key); isAssigned && name != "" {
				sections.openKey(name, number, keyLevel)
			}
		}
		sections.lastContentLine = lines.FindLineNumber(end - 1)
	}
	return sections.buildOutline()
}

// normalizeTOMLKey removes the quotes and outer whitespace of a dotted key.
func normalizeTOMLKey(key []byte) string {
	return strings.Join(strings.FieldsFunc(strings.TrimSpace(string(key)), func(r rune) bool { return strings.ContainsRune("\"'\r\n", r) }), "")
}
