package redact

import (
	"slices"
	"strings"
)

// sensitiveField is a name that suggests a secret, with its surrounding text.
type sensitiveField struct {
	before, name string
	confidence   secretConfidence
	// closing is the quote or bracket that ends the name. separator is the punctuation
	// between that and the value: "=", ":", "," or none.
	closing, separator string
	// whitespace precedes the value.
	whitespace string
}

// encodedSeparators follow a name in a nested URL, in a form's user[password], and in
// URL-encoded JSON.
var encodedSeparators = []string{"%3D", "%5D=", "%5D%3D", "%22%3A"}

// findNamedSecret finds the secret that follows the name input[i:j], in the syntax of
// URLs, logs, headers, command lines and the reprs of common languages. If there is
// none, it returns notSecret.
func findNamedSecret(input string, i, j int, isCode bool) (byteRange, secretConfidence) {
	if name := input[i:j]; !mayBeSensitive(name) && name != "code" {
		return byteRange{}, notSecret
	}
	closingEnd := skipWithinLookahead(input, j, matchAnyByte(`\"']`))
	whitespaceEnd := skipWithinLookahead(input, closingEnd, matchAnyByte(" \t"))
	separatorEnd := skipWithinLookahead(input, whitespaceEnd, matchAnyByte(":=>,"))
	for _, separator := range encodedSeparators {
		if strings.EqualFold(takePrefix(input[j:], len(separator)), separator) {
			separatorEnd = j + len(separator)
		}
	}
	if separatorEnd == j {
		return byteRange{}, notSecret
	}
	start := skipWithinLookahead(input, separatorEnd, matchAnyByte(" \t"))
	f := sensitiveField{
		before:     input[:i],
		name:       input[i:j],
		confidence: classifyName(input[i:j]),
		closing:    input[j:closingEnd],
		separator:  input[whitespaceEnd:separatorEnd],
		whitespace: input[separatorEnd:start],
	}
	switch {
	case f.name == "key" && strings.EqualFold(input[max(0, i-len("API ")):i], "API "):
		f.confidence = definitelySecret
	case f.name == "code" && f.isQueryParameter() && skipWithinLookahead(input, start, isTokenByte) >= start+16: // an OAuth authorization code
		f.confidence = possiblySecret
	case f.confidence == notSecret:
		return byteRange{}, notSecret
	}
	find := f.findValueInText
	if isCode {
		find = f.findValueInCode
	}
	// Classify the value by its first maxLookahead bytes, and search for its end only if
	// it must be masked.
	if _, ok := find(takePrefix(input[start:], maxLookahead)); ok {
		if value, ok := find(input[start:]); ok {
			return byteRange{start + value.start, start + value.end}, f.confidence
		}
	}
	return byteRange{}, notSecret
}

func (f sensitiveField) isQueryParameter() bool {
	return f.separator == "=" && (f.before == "" || strings.HasSuffix(f.before, "?") || strings.HasSuffix(f.before, "&"))
}

// findValueInText finds the field's secret at the start of rest.
func (f sensitiveField) findValueInText(rest string) (byteRange, bool) {
	value, quoted := findDelimitedValue(rest)
	if nameEnd := skipWithinLookahead(rest, 0, isNameByte); nameEnd > 0 && strings.HasPrefix(rest[nameEnd:], "('") { // crypt('...')
		value, quoted = findDelimitedValue(rest[nameEnd+1:])
		value = byteRange{nameEnd + 1 + value.start, nameEnd + 1 + value.end}
	}
	text := rest[value.start:value.end]
	ok := true
	switch {
	case isWorkingDirectory(f.name, text) || f.isDiagnosticSubject(text):
		ok = false
	case f.separator == ",": // ("Authorization", "...") or ["--token", "..."]
		opening := strings.TrimRight(f.before, `\"'b`)
		ok = quoted && f.closing != "" && (f.name[0] == '-' || strings.HasSuffix(opening, "(") || strings.HasSuffix(opening, "["))
	case f.separator == ">": // <password>...</password>
		value = findRangeUntil(rest, 0, "<")
		ok = strings.HasSuffix(f.before, "<")
	case f.separator == "" && strings.HasPrefix(rest, "\r\n\r\n"): // a field of a multipart form
		value = findRangeUntil(rest, 4, "\r")
	case f.separator == "" && strings.HasPrefix(f.name, "--"):
		ok = !strings.HasPrefix(rest, "-")
	case f.separator == "": // a sentence: "wrong password hunter2", but "unexpected token '<'"
		ok = f.confidence > possiblySecret && f.closing == "" && hasAnySuffix(f.name, "password", "token", "secret", "key") &&
			(isTokenLike(text) || (quoted && f.confidence == passwordSecret))
	case f.separator == "::" || (f.separator == ":" && !quoted && f.isProse(text, strings.HasPrefix(rest[value.end:], " "))):
		ok = false
	case !quoted && text != "" && text[0] != '[' && (hasAnySuffix(f.name, "authorization", "cookie") || isAuthScheme(text)): // Its value has several parts.
		value = findRangeUntil(rest, 0, "\r\n")
	case !quoted && f.confidence == passwordSecret && f.separator == ":" && strings.HasPrefix(rest[value.end:], "&"): // Only a URL's value ends there.
		value = findRangeUntil(rest, 0, " \"\r\n")
	}
	return value, ok && f.confidence.shouldMask(rest[value.start:value.end])
}

// findValueInCode is findValueInText for source code, where a name usually precedes an
// expression.
func (f sensitiveField) findValueInCode(rest string) (byteRange, bool) {
	value, quoted := findDelimitedValue(rest)
	inURL := f.before != "" && f.isQueryParameter() && rest != "" && isNameByte(rest[0])
	assigned := quoted && slices.Contains([]string{"=", ":", ":=", "=>"}, f.separator)
	return value, f.confidence > possiblySecret && (inURL || assigned) && f.confidence.shouldMask(rest[value.start:value.end])
}

// isDiagnosticSubject reports whether value is a parser's token or the name of a key,
// judging by the word before the field's name. A long value may still be a credential.
func (f sensitiveField) isDiagnosticSubject(value string) bool {
	const maxSubjectBytes = 20
	before := strings.TrimRight(f.before[max(0, len(f.before)-maxSubjectBytes):], " ")
	switch {
	case len(value) >= maxSubjectBytes && !isLabel(strings.ToLower(value)):
		return false
	case strings.EqualFold(f.name, "token"):
		return hasAnySuffix(before, "expected", "unrecognized", "illegal", "near", "stray")
	case strings.EqualFold(f.name, "key") && f.confidence == possiblySecret:
		return hasAnySuffix(before, "missing", "unknown", "invalid", "unexpected", "unrecognized", "undefined", "duplicate", "no such", "required")
	}
	// In "missing secret: STRIPE_KEY", the value names the secret.
	return hasAnySuffix(before, "missing") && strings.Trim(value, uppercaseLetters+"_") == ""
}

// validationWords start a validation message about a field: "password: too short".
var validationWords = strings.Fields(`is are was has does must should may can cannot can't could not too the this that field value string
	required missing invalid incorrect wrong empty expired expected unexpected failed unable permission connection context`)

// isProse reports whether the word after "name:" continues a sentence, as in "refresh
// token: connection refused", or is a port or a line number.
func (f sensitiveField) isProse(word string, isFollowed bool) bool {
	if f.whitespace != "" && (strings.HasSuffix(word, ":") || slices.Contains(validationWords, strings.ToLower(strings.TrimRight(word, ".")))) {
		return true
	}
	number := word[:findRangeUntil(word, 0, "/:").end]
	// A word alone after a name such as X-Api-Key is its value.
	isSentence := f.whitespace != "" && (isFollowed || f.confidence == possiblySecret || (isWord(f.name) && !strings.Contains(f.name, "_")))
	isPortOrLine := number != "" && isShortNumber(number)
	isSentenceWord := isSentence && !isAuthScheme(word) && (len(word) < 3 || isWord(strings.TrimRight(word, ".")))
	return f.confidence != passwordSecret && (isPortOrLine || isSentenceWord)
}

func isAuthScheme(word string) bool {
	return slices.Contains([]string{"Bearer", "bearer", "Basic", "Token", "Digest", "ApiKey", "Negotiate", "NTLM", "OAuth"}, word)
}

func findRangeUntil(s string, start int, delimiters string) byteRange {
	return byteRange{start, skipWhile(s, start, func(c byte) bool { return !matchAnyByte(delimiters)(c) })}
}

func hasAnySuffix(name string, suffixes ...string) bool {
	name = strings.ToLower(name)
	return slices.ContainsFunc(suffixes, func(suffix string) bool { return strings.HasSuffix(name, suffix) })
}

// isTokenLike reports whether word looks like a generated token: at least 7 token
// characters, including a digit.
func isTokenLike(word string) bool {
	word = strings.TrimRight(word, "=")
	return len(word) >= 7 && strings.ContainsAny(word, digits) && !strings.Contains(word, "=") && skipWhile(word, 0, isTokenByte) == len(word)
}

// findDelimitedValue returns the value at the start of input: the text inside its
// quotes, a balanced bracket expression, or else one word. An unterminated value
// extends to the end of input.
func findDelimitedValue(input string) (value byteRange, quoted bool) {
	i := 0
	if strings.HasPrefix(input, "b'") {
		i++
	}
	if quoteIndex := skipWithinLookahead(input, i, matchAnyByte(`\`)); quoteIndex < len(input) && matchAnyByte("\"'`")(input[quoteIndex]) {
		// In JSON inside JSON the closing quote has as many backslashes as the opening one.
		escapes := quoteIndex - i
		backslashCount := 0
		for end := quoteIndex + 1; end < len(input); end++ {
			if input[end] == input[quoteIndex] && backslashCount%(2*escapes+2) == escapes {
				return byteRange{quoteIndex + 1, end - escapes}, true
			}
			backslashCount++
			if input[end] != '\\' {
				backslashCount = 0
			}
		}
		return byteRange{quoteIndex + 1, len(input)}, true
	}
	if i < len(input) && matchAnyByte("[{(")(input[i]) {
		depth := 0
		for end := i; end < len(input); end++ {
			if matchAnyByte("[{(")(input[end]) {
				depth++
			} else if matchAnyByte("]})")(input[end]) {
				depth--
				if depth == 0 {
					return byteRange{i, end + 1}, false
				}
			}
		}
		return byteRange{i, len(input)}, false
	}
	end := skipWhile(input, i, func(c byte) bool { return c > ' ' && c != '&' && c != '"' })
	return byteRange{i, i + len(strings.TrimRight(input[i:end], `\',;)]}>`))}, false
}

func matchAnyByte(set string) func(byte) bool {
	return func(c byte) bool { return strings.IndexByte(set, c) >= 0 }
}
