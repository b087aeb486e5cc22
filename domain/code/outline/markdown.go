package outline

import (
	"strings"

	"github.com/parecode/parecode/domain/common/text"
)

// sectionStack builds the outline of a format in which a part ends where the
// next one of the same or a lower level starts.
type sectionStack struct {
	parts Outline
	open  []openSection
	// lastContentLine is the last line so far that a part may end on.
	lastContentLine int
}

type openSection struct{ index, level int }

// closeSections ends the open parts of at least level.
func (s *sectionStack) closeSections(level int) {
	for len(s.open) > 0 && s.open[len(s.open)-1].level >= level {
		part := &s.parts[s.open[len(s.open)-1].index]
		part.End = max(part.End, s.lastContentLine)
		s.open = s.open[:len(s.open)-1]
	}
}

func (s *sectionStack) openSection(name string, line, level int) {
	s.closeSections(level)
	s.parts = append(s.parts, newPart(name, line, line, len(s.open)))
	s.open = append(s.open, openSection{len(s.parts) - 1, level})
}

// openKey is openSection, with key qualified by the enclosing part's name.
func (s *sectionStack) openKey(key string, line, level int) {
	s.closeSections(level)
	if len(s.open) > 0 {
		key = s.parts[s.open[len(s.open)-1].index].Name + "." + key
	}
	s.openSection(key, line, level)
}

func (s *sectionStack) buildOutline() Outline {
	s.closeSections(0)
	return s.parts
}

// parseMarkdown returns the sections of body, each named by its heading.
func parseMarkdown(body []byte) Outline {
	var sections sectionStack
	lines := text.NewLines(body)
	getLine := func(number int) string {
		if number < 1 || number > lines.Count() {
			return ""
		}
		return strings.TrimRight(string(lines.Text(number)), " \t")
	}
	fence := ""
	for number := 1; number <= lines.Count(); number++ {
		line := getLine(number)
		content := strings.TrimLeft(line, " \t")
		switch {
		case content == "":
			continue
		case fence != "":
			if strings.HasPrefix(content, fence) && strings.Trim(content, fence[:1]) == "" {
				fence = ""
			}
		case number == 1 && line == "---": // front matter
			fence = line
		case strings.HasPrefix(content, "~~~"), strings.HasPrefix(content, "```") && !strings.Contains(strings.TrimLeft(content, "`"), "`"):
			fence = strings.TrimSuffix(content, strings.TrimLeft(content, content[:1]))
		case !strings.HasPrefix(line, "    ") && line[0] != '\t':
			if title, level := parseHeading(getLine(number-1), content, getLine(number+1)); title != "" {
				sections.openSection(title, number, level)
			}
		}
		sections.lastContentLine = number
	}
	return sections.buildOutline()
}

// parseHeading returns the title of line, which is not blank, or "" if it is
// not a heading.
func parseHeading(previous, line, next string) (title string, level int) {
	const maxLevel = 6
	title = strings.TrimLeft(line, "#")
	level = len(line) - len(title)
	switch {
	case level > 0 && level <= maxLevel && strings.IndexAny(title, " \t") == 0:
		if unclosed := strings.TrimRight(title, "#"); strings.HasSuffix(unclosed, " ") {
			title = unclosed
		}
		return strings.TrimSpace(title), level
	case previous != "" || next == "" || strings.ContainsAny(line[:1], "-*>|<"):
		return "", 0
	case strings.Trim(next, "=") == "":
		return line, 1
	case strings.Trim(next, "-") == "" && len(next) > 1:
		return line, 2
	default:
		return "", 0
	}
}
