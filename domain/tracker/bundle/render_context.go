package bundle

import (
	"cmp"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
)

// MaxFixRunCount is the number of an issue's fix runs in a bundle.
const MaxFixRunCount = 3

// writeHistory writes the issue's releases, unless the primary event's is the only one
// known, and its fix runs.
func (b Bundle) writeHistory(buffer *sectionBuffer) {
	first := b.Issue.FirstRelease
	last := b.Issue.LastRelease
	switch {
	case last == "":
	case first == last && last == b.PrimaryEvent().Release:
		buffer.addRow(2, "  first and last seen in this release")
	default:
		buffer.addRow(1, "  first release %s, last %s", cmp.Or(first, "unknown"), last)
	}
	for i, run := range b.FixRuns {
		buffer.addRow(1+i, "  fix run of %s: %s", formatTimestamp(run.Time), cmp.Or(run.Headline, "(no summary)"))
	}
}

func formatSystem(system []event.Pair) string {
	values := make([]string, len(system))
	for i, pair := range system {
		values[i] = pair.Value
	}
	return strings.Join(values, ", ")
}

// omitRepeatedTags returns the tags of e without those that Sentry derives from other
// fields of the bundle.
func omitRepeatedTags(e event.Event) []event.Pair {
	return slices.DeleteFunc(slices.Clone(e.Tags), func(tag event.Pair) bool {
		context, _, _ := strings.Cut(tag.Key, ".")
		isMechanism := tag.Key == "mechanism" && len(e.Exceptions) > 0 && tag.Value == e.Exceptions[0].Mechanism
		return isMechanism || slices.ContainsFunc(e.System, func(pair event.Pair) bool { return pair.Key == context && strings.Contains(pair.Value, tag.Value) })
	})
}

// omitRepeatedAttributes omits each attribute whose value is in shownText, or is part of
// another attribute of its namespace, as http.target is part of http.url.
func omitRepeatedAttributes(attributes []event.Pair, shownText string) []event.Pair {
	const minRepeatedBytes = 3
	var kept []event.Pair
	for i, attribute := range attributes {
		isStandard := strings.Contains(attribute.Key, ".")
		isRepeated := len(attribute.Value) >= minRepeatedBytes && strings.Contains(shownText, attribute.Value)
		for j, other := range attributes {
			isPreferred := len(other.Value) > len(attribute.Value) || j < i
			isRepeated = isRepeated || (isStandard && isPreferred && len(attribute.Value) >= minRepeatedBytes && strings.Contains(other.Value, attribute.Value))
		}
		if !isRepeated && attribute.Value != "" {
			kept = append(kept, attribute)
		}
	}
	return kept
}

// getStatement returns the query of a database span, or "".
func getStatement(span Span) string {
	for _, attribute := range span.Attributes {
		if attribute.Key == "db.query.text" || attribute.Key == "db.statement" {
			return attribute.Value
		}
	}
	return ""
}

// writeSpanAttributes writes the attributes of span that are not in shown, and adds them
// to it. A statement gets its own, wider row, because its last clause is often the bug.
func writeSpanAttributes(buffer *sectionBuffer, rank int, span Span, shown map[event.Pair]bool) {
	const statementWidthFactor = 4
	indent := formatIndent(span.Depth+1) + "| "
	shownName := text.Clip(span.Name, buffer.maxRowBytes/2)
	statement := getStatement(span)
	if statement == "" && strings.HasPrefix(span.Op, "db") {
		statement = span.Name
	}
	if key := (event.Pair{Value: statement}); !strings.Contains(shownName, statement) && !shown[key] {
		shown[key] = true
		buffer.addRowOfWidth(statementWidthFactor*buffer.maxRowBytes, rank, "  %s%s", indent, strings.Join(strings.Fields(statement), " "))
	}
	attributes := slices.DeleteFunc(omitRepeatedAttributes(span.Attributes, span.Op+" "+shownName+" "+statement), func(attribute event.Pair) bool {
		isShown := shown[attribute]
		shown[attribute] = true
		return isShown
	})
	if len(attributes) > 0 {
		buffer.addRow(rank+1, "  %s%s", indent, buffer.formatPairs(attributes))
	}
}
