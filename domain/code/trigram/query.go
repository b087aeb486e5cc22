package trigram

import "slices"

// Query is a condition on the trigrams of a text. Every text satisfies the zero value.
type Query struct {
	// hashes are all required.
	hashes []uint32
	// choices each require one of their queries.
	choices [][]Query
}

// RequireText returns the query for a text that contains literal, which must be
// within one line, in any letter case.
func RequireText(literal string) Query {
	var query Query
	var window uint32
	for i := range len(literal) {
		window = shiftWindow(window, literal[i])
		if i >= 2 {
			query.hashes = append(query.hashes, hashWindow(window))
		}
	}
	return query
}

// RequireAll returns the conjunction of queries.
func RequireAll(queries []Query) Query {
	var all Query
	for _, query := range queries {
		all.hashes = append(all.hashes, query.hashes...)
		all.choices = append(all.choices, query.choices...)
	}
	return all
}

// RequireAny returns the disjunction of queries.
func RequireAny(queries []Query) Query {
	if slices.ContainsFunc(queries, Query.isEmpty) {
		return Query{}
	}
	return Query{choices: [][]Query{queries}}
}

func (q Query) isEmpty() bool { return len(q.hashes)+len(q.choices) == 0 }

// MayMatch is false only if the text of f does not satisfy query.
func (f Filter) MayMatch(query Query) bool {
	if f == nil {
		return true
	}
	for _, hash := range query.hashes {
		if !f.hasHash(hash) {
			return false
		}
	}
	for _, choice := range query.choices {
		if !slices.ContainsFunc(choice, f.MayMatch) {
			return false
		}
	}
	return true
}
