package search

import (
	"context"
	"errors"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/common/fault"
)

// Terms are a request's patterns, compiled.
type Terms struct {
	List []Term
	// Union matches wherever a term in List does. It is nil if List is empty.
	Union *pattern.Pattern
}

// Term is one pattern.
type Term struct {
	Expression string
	Pattern    *pattern.Pattern
	// CompileError is set if Expression is an invalid regex, and Pattern matches it
	// as a literal instead. The search fails with it unless the literal is found.
	CompileError error
	// BasicReading is set if Pattern reads Expression in grep's basic syntax, and is
	// the equivalent regex.
	BasicReading string
	// fallbackReading is the BasicReading to try if Pattern has no match, or empty.
	fallbackReading string
}

// DependsOnMatch reports whether the search fails, retries or drops t if it has
// no match.
func (t Term) DependsOnMatch() bool {
	return t.CompileError != nil || t.fallbackReading != "" || t.BasicReading != ""
}

// CompileTerms validates the request and compiles each distinct pattern.
func (r Request) CompileTerms() (Terms, error) {
	if err := r.ValidateLimits(); err != nil {
		return Terms{}, err
	}
	mode, err := pattern.ParseMode(string(r.Match), pattern.Regex)
	if err != nil || len(r.Patterns) == 0 {
		return Terms{}, err
	}
	var list []Term
	for i, expression := range r.Patterns {
		if slices.Index(r.Patterns, expression) < i {
			continue
		}
		term := Term{Expression: expression}
		term.Pattern, err = pattern.Compile(expression, mode)
		if errors.Is(err, fault.Invalid) {
			term.CompileError = err
			term.Pattern, err = pattern.Compile(expression, pattern.Literal)
		}
		if err != nil {
			return Terms{}, err
		}
		// If a|b has no match, neither has its reading as text.
		if reading, ok := pattern.TranslateBasicSyntax(expression); ok && mode == pattern.Regex && reading != strings.ReplaceAll(expression, "|", `\|`) {
			term.fallbackReading = reading
		}
		list = append(list, term)
	}
	return newTerms(list)
}

func newTerms(list []Term) (Terms, error) {
	if len(list) == 0 {
		return Terms{}, nil
	}
	patterns := make([]*pattern.Pattern, len(list))
	for i, term := range list {
		patterns[i] = term.Pattern
	}
	union, err := pattern.CompileUnion(patterns)
	return Terms{List: list, Union: union}, err
}

// CompileBasicTerms reads unmatched in grep's basic syntax. It omits a term for
// which that reading is the same, is invalid, or matches everywhere.
func CompileBasicTerms(unmatched []Term) (Terms, error) {
	var list []Term
	for _, term := range unmatched {
		if p, err := pattern.Compile(term.fallbackReading, pattern.Regex); err == nil && !p.CanMatchEmpty() {
			list = append(list, Term{Expression: term.Expression, Pattern: p, BasicReading: term.fallbackReading})
		}
	}
	return newTerms(list)
}

// ReplaceUnmatched returns t with each of unmatched replaced by the element of
// replacements that has its Expression. It returns the CompileError of an
// unmatched term that has no replacement.
func (t Terms) ReplaceUnmatched(unmatched, replacements []Term) (Terms, error) {
	list := slices.Clone(t.List)
	for _, term := range unmatched {
		isSameTerm := func(other Term) bool { return other.Expression == term.Expression }
		if i := slices.IndexFunc(replacements, isSameTerm); i >= 0 {
			list[slices.IndexFunc(list, isSameTerm)] = replacements[i]
		} else if term.CompileError != nil {
			return Terms{}, term.CompileError
		}
	}
	if len(replacements) == 0 {
		return t, nil
	}
	return newTerms(list)
}

// WithContext applies pattern.Pattern.WithContext to every pattern of t.
func (t Terms) WithContext(ctx context.Context) Terms {
	if t.Union == nil {
		return t
	}
	bound := Terms{List: slices.Clone(t.List), Union: t.Union.WithContext(ctx)}
	for i, term := range t.List {
		bound.List[i].Pattern = term.Pattern.WithContext(ctx)
	}
	return bound
}

// listMatchingPatterns returns the expressions that are in known or match in
// lines of the file at path, in request order. A sole term is assumed to match.
func (t Terms) listMatchingPatterns(path string, lines []byte, known []string) (expressions []string) {
	for _, term := range t.List {
		if len(t.List) == 1 || slices.Contains(known, term.Expression) || term.Pattern.ForFile(path).HasMatch(lines) {
			expressions = append(expressions, term.Expression)
		}
	}
	return expressions
}
