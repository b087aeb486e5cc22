package pattern

import (
	"context"
	"iter"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

// Template is the replacement text for each match of a pattern.
type Template struct {
	pattern *Pattern
	parts   []templatePart
}

// ParseTemplate parses replacement text. Only Regex mode expands references: $1,
// ${1}, ${name}, $0 or $& for the whole match, and $$ for "$". A reference to a
// group that the pattern lacks is fault.Invalid.
func (p *Pattern) ParseTemplate(s string) (Template, error) {
	parts, err := p.parseTemplateParts(s)
	return Template{p, parts}, err
}

// BindToFile applies WithContext and ForFile to the pattern of t.
func (t Template) BindToFile(ctx context.Context, fileName string) Template {
	if t.pattern != nil {
		t.pattern = t.pattern.WithContext(ctx).ForFile(fileName)
	}
	return t
}

// FindReplacements yields each match in body with its replacement text.
func (t Template) FindReplacements(body []byte) iter.Seq2[text.Span, string] {
	return func(yield func(text.Span, string) bool) {
		for match := range t.pattern.findSubmatches(body, len(t.parts) > 1) {
			if !yield(text.Span{Start: match[0], End: match[1]}, t.expandGroups(body, match)) {
				return
			}
		}
	}
}

func (t Template) expandGroups(body []byte, groups []int) string {
	if len(t.parts) == 1 {
		return t.parts[0].text
	}
	var b strings.Builder
	for _, segment := range t.parts {
		b.WriteString(segment.text)
		if segment.group >= 0 && groups[2*segment.group] >= 0 {
			b.Write(body[groups[2*segment.group]:groups[2*segment.group+1]])
		}
	}
	return b.String()
}

// templatePart is literal text followed by a capture group, or by none if group
// is negative.
type templatePart struct {
	text  string
	group int
}

// Unlike in package regexp, "$1x" is group 1 and an x.
var getGroupReferenceRegex = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`\$(?:[$&]|\d+|\{\w+\}|<\w+>|[A-Za-z_]\w*)`)
})

func (p *Pattern) parseTemplateParts(template string) ([]templatePart, error) {
	if p.mode != Regex {
		return []templatePart{{template, -1}}, nil
	}
	names := []string{""}
	if p.program != nil {
		names = p.program.groupNames
	}
	var parts []templatePart
	copiedEnd := 0
	for _, offset := range getGroupReferenceRegex().FindAllStringIndex(template, -1) {
		reference := template[offset[0]:offset[1]]
		name := strings.Trim(reference[1:], "{}<>")
		group, err := strconv.Atoi(strings.Replace(name, "&", "0", 1))
		switch {
		case name == "$":
			parts = append(parts, templatePart{template[copiedEnd : offset[0]+1], -1})
		case err != nil && slices.Contains(names, name):
			parts = append(parts, templatePart{template[copiedEnd:offset[0]], slices.Index(names, name)})
		case err != nil && slices.Max(names) == "":
			continue // with no named group, this is code such as $this or ${x}
		case err != nil || group >= len(names):
			return nil, fault.Invalid.Errorf("newString uses %s, but the regex has no such group. Write $$ for a dollar sign, or ${1} before a digit", reference)
		default:
			parts = append(parts, templatePart{template[copiedEnd:offset[0]], group})
		}
		copiedEnd = offset[1]
	}
	if parts == nil && len(names) > 1 && strings.Contains(template, `\1`) {
		return nil, fault.Invalid.Errorf(`newString uses \1 for a group. Write $1`)
	}
	if parts == nil && len(names) > 1 && strings.Contains(template, `\g<`) {
		return nil, fault.Invalid.Errorf(`newString uses \g<…> for a group. Write ${1} or ${name}`)
	}
	return append(parts, templatePart{template[copiedEnd:], -1}), nil
}
