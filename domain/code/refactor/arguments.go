package refactor

import (
	"errors"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
)

var (
	errSpread          = errors.New("a spread hides the positions")
	errMissingArgument = errors.New("a call lacks an argument that the template needs")
	errExtraArgument   = errors.New("a call has more arguments than parameters")
	errNamedArgument   = errors.New("a call has named arguments")
)

// boundCall is the arguments of a call, by parameter.
type boundCall struct {
	list
	// positional[i] has several items only for a variadic parameter.
	positional [][]listItem
	// keywords are in call order, and include "**mapping".
	keywords []listItem
	// extra are beyond the declared parameters.
	extra []listItem
	// spreadIndex is the parameter at which a spread starts that may cover later
	// ones too, or -1. That parameter has all further positional items.
	spreadIndex int
}

func (c *signatureChange) bindArguments(l list, items []listItem) (boundCall, error) {
	parameters := c.target.parameters
	call := boundCall{list: l, positional: make([][]listItem, len(parameters)), spreadIndex: -1}
	index := 0
	for _, item := range items {
		isNamed := l.HasKind(item.first, "w") && l.HasKind(item.first+1, ":=") && l.language != symbol.JavaScript
		switch {
		case l.language == symbol.Python && (l.isKeywordArgument(item.first) || (l.HasKind(item.first, "*") && l.HasKind(item.first+1, "*"))):
			call.keywords = append(call.keywords, item)
		case isNamed && l.language != symbol.Python:
			return call, errNamedArgument
		case index >= len(parameters) || parameters[index].isKeywordOnly:
			call.extra = append(call.extra, item)
		default:
			call.positional[index] = append(call.positional[index], item)
			if l.isSpread(item) && !parameters[index].isVariadic {
				call.spreadIndex = index
			}
			if !parameters[index].isVariadic && call.spreadIndex < 0 {
				index++
			}
		}
	}
	return call, nil
}

// findKeyword returns the position in keywords of the argument for name, or -1.
func (call boundCall) findKeyword(name string) int {
	return slices.IndexFunc(call.keywords, func(item listItem) bool { return name != "" && call.hasText(item.first, name) })
}

// applyTemplate returns the new arguments of the call l, whose old ones are items.
func (c *signatureChange) applyTemplate(l list, items []listItem) ([]element, error) {
	call, err := c.bindArguments(l, items)
	if err != nil {
		return nil, err
	}
	if err := c.checkCall(call); err != nil {
		return nil, err
	}
	var elements, keywords []element
	gapCount := 0
	for position, item := range c.template.items {
		values, err := c.fillItem(call, item)
		if err != nil {
			return nil, err
		}
		var parameter parameter
		if position < len(c.newParameters) {
			parameter = c.newParameters[position]
		}
		needsKeyword := l.language == symbol.Python && (gapCount > 0 || parameter.isKeywordOnly)
		switch {
		case item.keyword != "":
			keywords = append(keywords, values...)
		case len(values) == 0:
			gapCount++
		case needsKeyword && len(values) == 1 && parameter.name != "" && !parameter.isVariadic && !parameter.isPositionalOnly:
			if call.findKeyword(parameter.name) < 0 || len(item.indexes) > 0 {
				values[0].parts = slices.Concat([]Part{{Text: parameter.name + "="}}, values[0].parts)
				keywords = append(keywords, values[0])
			}
		case gapCount > 0 && l.language != symbol.JavaScript:
			return nil, errMissingArgument
		default:
			elements = append(elements, slices.Repeat([]element{newTextElement("undefined")}, gapCount)...)
			elements = append(elements, values...)
			gapCount = 0
		}
	}
	for _, item := range call.extra {
		elements = append(elements, l.copyItem(item))
	}
	return slices.Concat(elements, keywords, c.listKeptKeywords(call)), nil
}

// checkCall rejects a call whose arguments would not keep their parameters.
func (c *signatureChange) checkCall(call boundCall) error {
	items := c.template.items
	if len(call.extra) > 0 && c.template.restPosition != len(items) {
		return errExtraArgument
	}
	for index, p := range c.target.parameters {
		// In Go, f(g()) may pass several values.
		if call.language == symbol.Go && len(call.positional[index]) == 0 && !p.isVariadic {
			return errMissingArgument
		}
		isInMapping := len(call.positional[index]) == 0 && call.findKeyword(p.name) < 0 && slices.ContainsFunc(call.keywords, call.isSpread)
		if isInMapping && !p.isVariadic && c.getNewName(index) != p.name {
			return errSpread
		}
	}
	if call.spreadIndex < 0 {
		return nil
	}
	// The parameters that the spread may cover must end the list, in their order.
	coveredCount := len(c.target.parameters) - call.spreadIndex
	if coveredCount > len(items) {
		return errSpread
	}
	for i, item := range items {
		index, isPlaceholder := item.getPlaceholder()
		expected := call.spreadIndex + i - (len(items) - coveredCount)
		if expected >= call.spreadIndex && (!isPlaceholder || index != expected) {
			return errSpread
		}
	}
	return nil
}

// getNewName returns the name of the old parameter at index after the change, or
// "" if no argument is passed on to it unchanged.
func (c *signatureChange) getNewName(index int) string {
	isPassedOn := slices.ContainsFunc(c.template.items, func(item templateItem) bool {
		placeholder, ok := item.getPlaceholder()
		return ok && placeholder == index
	})
	if position := slices.Index(c.origins, index); isPassedOn && position >= 0 {
		return c.newParameters[position].name
	}
	return ""
}

// fillItem returns the positional values of item in call: none for a placeholder
// whose argument is omitted or is a keyword, and several for a variadic one.
func (c *signatureChange) fillItem(call boundCall, item templateItem) ([]element, error) {
	if index, ok := item.getPlaceholder(); ok {
		var values []element
		for _, argument := range call.positional[index] {
			values = append(values, call.copyItem(argument))
		}
		return values, nil
	}
	var value element
	for i, index := range item.indexes {
		arguments := call.positional[index]
		if position := call.findKeyword(c.target.parameters[index].name); position >= 0 {
			argument := call.keywords[position]
			argument.first += 2
			arguments = []listItem{argument}
		}
		if len(arguments) != 1 {
			return nil, errMissingArgument
		}
		if call.isSpread(arguments[0]) {
			return nil, errSpread
		}
		operand := []Part{{File: call.File, Source: call.getSpan(arguments[0].first, arguments[0].last)}}
		if !call.isPrimary(arguments[0]) && !isDelimited(item.texts[i], item.texts[i+1]) {
			operand = []Part{{Text: "("}, operand[0], {Text: ")"}}
		}
		value.parts = slices.Concat(value.parts, []Part{{Text: item.texts[i]}}, operand)
		value.trailer += call.getText(arguments[0].trailer)
	}
	value.parts = append(value.parts, Part{Text: item.texts[len(item.indexes)]})
	return []element{value}, nil
}

// isPrimary reports whether item binds tighter than any operator.
func (l list) isPrimary(item listItem) bool {
	for i := item.first; i <= item.last; i = l.Skip(i) {
		if !l.HasKind(i, "wl.([{") || (i > item.first && l.HasKind(i, "wl") && !l.HasKind(i-1, ".")) {
			return false
		}
	}
	return true
}

// isDelimited reports whether no operator applies to a value between before and after.
func isDelimited(before, after string) bool {
	before = strings.TrimSpace(before)
	after = strings.TrimSpace(after)
	return (before == "" || strings.ContainsAny(before[len(before)-1:], "([{,:=")) && (after == "" || strings.ContainsAny(after[:1], ")]},"))
}

// listKeptKeywords returns the keyword arguments of call, without those that the
// template drops or has consumed.
func (c *signatureChange) listKeptKeywords(call boundCall) []element {
	var kept []element
	for _, item := range call.keywords {
		value := call.copyItem(item)
		index := slices.IndexFunc(c.target.parameters, func(p parameter) bool { return !p.isVariadic && call.hasText(item.first, p.name) })
		if index < 0 {
			kept = append(kept, value)
			continue
		}
		newName := c.getNewName(index)
		if newName == "" {
			continue
		}
		if newName != call.TextAt(item.first) {
			value.parts = []Part{{Text: newName}, {File: call.File, Source: call.getSpan(item.first+1, item.last)}}
		}
		kept = append(kept, value)
	}
	return kept
}
