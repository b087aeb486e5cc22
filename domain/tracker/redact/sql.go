package redact

import (
	"slices"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
)

// sqlToken is a word, a placeholder, a quoted string or a punctuation byte.
type sqlToken struct {
	// byteRange excludes quotes.
	byteRange
	text  string
	quote byte
	// parameterIndex is the 0-based index of a positional placeholder, or -1.
	parameterIndex int
}

func tokenizeSQL(input string) []sqlToken {
	const maxTokenCount = 10_000
	var tokens []sqlToken
	placeholderCount := 0
	for i := 0; i < len(input) && len(tokens) < maxTokenCount; {
		token := sqlToken{byteRange: byteRange{i, i + 1}, parameterIndex: -1}
		next := i + 1
		switch c := input[i]; {
		case c <= ' ':
			i++
			continue
		case matchAnyByte("'\"`")(c) && strings.IndexByte(takePrefix(input[i+1:], 4*maxLookahead), c) >= 0 && (i == 0 || !isNameByte(input[i-1])):
			value, _ := findDelimitedValue(input[i:])
			token = sqlToken{byteRange: byteRange{i + value.start, i + value.end}, quote: c, parameterIndex: -1}
			next = token.end + 1
		case strings.HasPrefix(input[i:], Mask):
			token.end = i + len(Mask)
			next = token.end
		case !matchAnyByte("(),=[];")(c):
			token.end = skipWhile(input, i+1, func(c byte) bool { return c > ' ' && !matchAnyByte("(),=[];'\"`")(c) })
			next = token.end
		}
		token.text = input[token.start:token.end]
		if token.quote == 0 && (token.text == "?" || token.text == "%s") {
			token.parameterIndex = placeholderCount
			placeholderCount++
		} else if token.quote == 0 && matchAnyByte("$:?")(token.text[0]) {
			number, _ := strconv.Atoi(token.text[1:])
			token.parameterIndex = max(number, 0) - 1
		}
		tokens = append(tokens, token)
		i = next
	}
	return tokens
}

func (t sqlToken) isSymbol(symbol string) bool {
	return t.quote == 0 && strings.EqualFold(t.text, symbol)
}

func (t sqlToken) isSecretColumn() bool {
	return t.quote != '\'' && classifyName(t.text) > possiblySecret
}

// parseTuple returns the elements of the bracketed list that starts tokens, and the
// tokens after it. It returns no elements if the list is not closed.
func parseTuple(tokens []sqlToken) (elements [][]sqlToken, rest []sqlToken) {
	const maxTupleTokens, maxDepth = 400, 4
	depth := 0
	start := 1
	for i, token := range tokens[:min(len(tokens), maxTupleTokens)] {
		switch {
		case depth > maxDepth:
			return nil, nil
		case token.isSymbol("(") || token.isSymbol("["):
			depth++
		case depth == 0:
			return nil, nil
		case token.isSymbol(")") || token.isSymbol("]"):
			depth--
		}
		if depth == 0 || (depth == 1 && token.isSymbol(",")) {
			elements = append(elements, tokens[start:i])
			start = i + 1
		}
		if depth == 0 {
			return elements, tokens[i+1:]
		}
	}
	return nil, nil
}

// findSecretValues returns the literals and placeholders that SQL, or a database's error
// message, pairs with a secret column.
func findSecretValues(tokens []sqlToken) []sqlToken {
	var values []sqlToken
	for i, token := range tokens[:max(len(tokens)-1, 0)] {
		rest := tokens[i+1:]
		switch {
		case token.isSymbol("by") && slices.ContainsFunc(tokens[max(0, i-3):i], func(t sqlToken) bool { return t.isSymbol("identified") }):
			if rest[0].quote != 0 || rest[0].parameterIndex >= 0 || token.text == "BY" {
				values = append(values, rest[0])
			}
		case len(rest) < 2:
		case token.isSymbol("("):
			values = append(values, findSecretTupleValues(tokens[i:])...)
		case token.isSymbol("entry") && len(rest) > 3 && rest[1].isSymbol("for") && classifyName(rest[3].text) > possiblySecret:
			values = append(values, rest[0]) // MySQL's "Duplicate entry 'value' for key 'column'"
		case rest[0].isSymbol("(") && token.isSymbol("password"):
			values = append(values, findValue(rest[1:2])...)
		case rest[0].isSymbol("=") && token.isSecretColumn():
			if len(rest) > 3 && rest[2].isSymbol("(") { // a call, such as crypt
				rest = rest[2:]
			}
			values = append(values, findValue(rest[1:2])...)
		}
	}
	return values
}

// findSecretTupleValues handles "(columns) VALUES (row), (row)" and PostgreSQL's
// "(columns)=(row)".
func findSecretTupleValues(tokens []sqlToken) (values []sqlToken) {
	columns, rest := parseTuple(tokens)
	if len(rest) == 0 || (!rest[0].isSymbol("values") && !rest[0].isSymbol("=")) {
		return nil
	}
	isUnquoted := rest[0].isSymbol("=")
	for isFirst := true; len(rest) > 0 && (isFirst || rest[0].isSymbol(",")); isFirst = false {
		var row [][]sqlToken
		row, rest = parseTuple(rest[1:])
		for i, element := range row[:min(len(row), len(columns))] {
			switch {
			case len(element) == 0 || !slices.ContainsFunc(columns[i], sqlToken.isSecretColumn):
			case isUnquoted:
				values = append(values, joinTokens(element))
			default:
				values = append(values, findValue(element)...)
			}
		}
	}
	return values
}

// findValue returns the first string literal or placeholder in expression, if any.
func findValue(expression []sqlToken) []sqlToken {
	index := slices.IndexFunc(expression, func(t sqlToken) bool { return t.quote == '\'' || t.parameterIndex >= 0 })
	if index < 0 {
		return nil
	}
	return expression[index : index+1]
}

// joinTokens returns one token that covers an element of a tuple.
func joinTokens(element []sqlToken) sqlToken {
	if last := element[len(element)-1]; len(element) == 1 || last.quote != 0 {
		return last
	}
	return sqlToken{byteRange: byteRange{element[0].start, element[len(element)-1].end}, parameterIndex: -1}
}

// selectParameters returns the elements of the list that starts tokens at which the
// placeholders among values point. The list may lack brackets.
func selectParameters(tokens, values []sqlToken) (parameters []sqlToken) {
	elements, _ := parseTuple(tokens)
	if elements == nil {
		brackets := []sqlToken{{text: "("}, {text: ")"}}
		elements, _ = parseTuple(slices.Concat(brackets[:1], tokens, brackets[1:]))
	}
	if len(elements) == 1 && len(elements[0]) > 1 { // Go prints a slice without commas.
		elements = slices.Collect(slices.Chunk(elements[0], 1))
	}
	for _, value := range values {
		if index := value.parameterIndex; index >= 0 && index < len(elements) && len(elements[index]) > 0 {
			parameters = append(parameters, joinTokens(elements[index]))
		}
	}
	return parameters
}

// parameterNames label the list of a statement's bound parameters.
var parameterNames = []string{"db.params", "params", "parameters", "bindings", "binds", "args"}

// sqlMarkers occur in all text in which maskSQL can find a secret that scanWords cannot.
var sqlMarkers = []string{"VALUES", "values", ")=(", "IDENTIFIED", "identified", "Duplicate entry", "PASSWORD(", "crypt(", "param", "bind", "args"}

// maskSQL masks the secrets in the SQL of input, and in a list of its bound parameters
// that follows, as in the errors of SQLAlchemy and Drizzle.
func (r *redactor) maskSQL(input string) string {
	const minStatementBytes = 18
	if len(input) < minStatementBytes || !slices.ContainsFunc(sqlMarkers, func(marker string) bool { return strings.Contains(input, marker) }) {
		return input
	}
	tokens := tokenizeSQL(input)
	values := findSecretValues(tokens)
	label := slices.IndexFunc(tokens, func(t sqlToken) bool {
		return t.quote == 0 && slices.Contains(parameterNames, strings.TrimSuffix(t.text, ":"))
	})
	if label >= 0 && label+1 < len(tokens) {
		if tokens[label+1].isSymbol("=") {
			label++
		}
		values = append(values, selectParameters(tokens[label+1:], values)...)
	}
	return r.maskTokens(input, values)
}

// maskTokens masks the tokens of input that are not placeholders.
func (r *redactor) maskTokens(input string, tokens []sqlToken) string {
	slices.SortFunc(tokens, func(a, b sqlToken) int { return a.start - b.start })
	var out strings.Builder
	copiedEnd := 0
	for _, token := range tokens {
		value := input[token.start:token.end]
		if token.start >= copiedEnd && value != Mask && passwordSecret.shouldMask(value) {
			r.recordSecret(value, passwordSecret)
			out.WriteString(input[copiedEnd:token.start] + Mask)
			copiedEnd = token.end
		}
	}
	if copiedEnd == 0 {
		return input
	}
	return out.String() + input[copiedEnd:]
}

// indexedParameterPrefix starts OpenTelemetry's attribute for one bound parameter.
const indexedParameterPrefix = "db.query.parameter."

func isParameterPair(pair event.Pair) bool {
	return strings.HasPrefix(pair.Key, indexedParameterPrefix) || slices.Contains(parameterNames, pair.Key)
}

// maskParameters returns pairs with the secret bound parameters masked. Their statement
// is in description or in another pair.
func (r *redactor) maskParameters(description string, pairs []event.Pair) []event.Pair {
	if !slices.ContainsFunc(pairs, isParameterPair) {
		return pairs
	}
	values := findSecretValues(tokenizeSQL(description))
	for _, pair := range pairs {
		if !isParameterPair(pair) {
			values = append(values, findSecretValues(tokenizeSQL(pair.Value))...)
		}
	}
	return mapSlice(pairs, func(pair event.Pair) event.Pair {
		if suffix, ok := strings.CutPrefix(pair.Key, indexedParameterPrefix); ok {
			if slices.ContainsFunc(values, func(value sqlToken) bool { return strconv.Itoa(value.parameterIndex) == suffix }) {
				pair.Value = r.maskTokens(pair.Value, []sqlToken{{byteRange: byteRange{0, len(pair.Value)}}})
			}
		} else if isParameterPair(pair) {
			pair.Value = r.maskTokens(pair.Value, selectParameters(tokenizeSQL(pair.Value), values))
		}
		return pair
	})
}
