package refactor

import (
	"regexp"
	"slices"
	"strconv"
	"sync"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
)

// remainingArguments is the index of "$*": every argument that no "$N" names.
const remainingArguments = -1

var placeholderPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\$(\*|[0-9]+)`) })

// templateItem is one argument of a template: texts[0], the argument indexes[0],
// texts[1], and so on. Indexes are 0-based.
type templateItem struct {
	texts   []string
	indexes []int
	// keyword is the name in Python's "name=value".
	keyword string
}

// getPlaceholder returns the index of an item that is only a placeholder.
func (t templateItem) getPlaceholder() (index int, ok bool) {
	if len(t.indexes) != 1 || t.texts[0] != "" || t.texts[1] != "" {
		return 0, false
	}
	return t.indexes[0], true
}

// template is a parsed arguments value, with "$*" expanded to the parameters.
type template struct {
	items []templateItem
	// restPosition is the position in items after the expansion of "$*", where
	// arguments beyond the declared parameters go. It is -1 without "$*".
	restPosition int
}

var namedPlaceholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`"(?:[^"\\]|\\.)*"|'(?:[^'\\]|\\.)*'|\$[\pL_][\pL\pN_]*`)
})

// numberPlaceholders replaces each "$name" outside a string by the "$N" of the
// parameter with that name, so that a template needs no knowledge of the order.
func numberPlaceholders(value string, parameters []parameter) string {
	return namedPlaceholderPattern().ReplaceAllStringFunc(value, func(match string) string {
		if index := slices.IndexFunc(parameters, func(p parameter) bool { return "$"+p.name == match }); index >= 0 {
			return "$" + strconv.Itoa(index+1)
		}
		return match
	})
}

// parseTemplate reads value for a function with parameterCount parameters.
func parseTemplate(file *symbol.File, value string, parameterCount int) (template, error) {
	l, ok := parseSnippetList(file, value, true)
	if !ok {
		return template{}, fault.Invalid.Errorf(`arguments %q is not a list. Send one like "$2, $1" or "ctx, $*"`, value)
	}
	t := template{restPosition: -1}
	for _, item := range l.items {
		parsed := l.parseTemplateItem(item)
		index, isPlaceholder := parsed.getPlaceholder()
		switch {
		case isPlaceholder && index == remainingArguments && t.restPosition < 0:
			t.restPosition = len(t.items)
		case slices.Contains(parsed.indexes, remainingArguments):
			return template{}, fault.Invalid.Errorf("arguments may have $* once, as a whole argument")
		case slices.ContainsFunc(parsed.indexes, func(index int) bool { return index < 0 || index >= parameterCount }):
			return template{}, fault.Invalid.Errorf("arguments has %s, but the parameter count is %d", l.getText(item.span), parameterCount)
		default:
			t.items = append(t.items, parsed)
		}
	}
	for index := range parameterCount {
		if t.restPosition >= 0 && !t.usesArgument(index) {
			t.items = slices.Insert(t.items, t.restPosition, templateItem{texts: []string{"", ""}, indexes: []int{index}})
			t.restPosition++
		}
	}
	return t, nil
}

// parseTemplateItem finds the placeholders of item, outside its strings.
func (l list) parseTemplateItem(item listItem) templateItem {
	var parsed templateItem
	if l.isKeywordArgument(item.first) {
		parsed.keyword = l.TextAt(item.first)
	}
	content := l.getText(item.span)
	offset := 0
	for _, match := range placeholderPattern().FindAllStringIndex(content, -1) {
		if l.HasKind(l.findIndex(item.span.Start+match[0]), "l") {
			continue
		}
		index := remainingArguments
		if digits := content[match[0]+1 : match[1]]; digits != "*" {
			number, _ := strconv.Atoi(digits) // An overflow gives an index out of range.
			index = number - 1
			if number == 0 {
				index = remainingArguments - 1
			}
		}
		parsed.texts = append(parsed.texts, content[offset:match[0]])
		parsed.indexes = append(parsed.indexes, index)
		offset = match[1]
	}
	parsed.texts = append(parsed.texts, content[offset:])
	return parsed
}

func (t template) usesArgument(index int) bool {
	return slices.ContainsFunc(t.items, func(item templateItem) bool { return slices.Contains(item.indexes, index) })
}

// getOrder returns the permutation of parameterCount parameters that the template
// is. ok is false if it is not a pure reordering.
func (t template) getOrder(parameterCount int) (order []int, ok bool) {
	for _, item := range t.items {
		index, isPlaceholder := item.getPlaceholder()
		if !isPlaceholder || slices.Contains(order, index) {
			return nil, false
		}
		order = append(order, index)
	}
	return order, len(order) == parameterCount
}
