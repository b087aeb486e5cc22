package grouping

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/redact"
)

const (
	placeholder = "#"
	digits      = "0123456789"
	// maxMessageBytes is the length of the message prefix used for grouping.
	maxMessageBytes = 2048
)

var (
	// A number or quoted value after one of these words is an error code.
	errorCodeKeywords = strings.Fields("error err errno errorcode error_code errcode sqlstate signal status statuscode status_code exit hresult")
	// "code" is such a keyword after one of these words, but not in "zip code".
	codeQualifiers = strings.Fields("error status exit return response result reason http sql with rpc")
	// A number from 100 to 599 after one of these words is an HTTP status.
	httpStatusKeywords = strings.Fields("http answered returned responded response got received with failed")
	// So is one before the first word of a reason phrase.
	httpReasonWords = strings.Fields("Bad Unauthorized Payment Forbidden Not Method Conflict Gone Precondition Payload Unsupported Unprocessable Too Internal Service Gateway Moved Client Server")
	// So is one of these after a colon at the end of a message.
	commonErrorStatuses = []int{400, 401, 403, 404, 409, 422, 429, 500, 502, 503, 504}
	// A quoted value after one of these words is part of the description.
	descriptionKeywords = strings.Fields("message reason type detail description")
)

// getErrorCodePattern matches the codes of databases, compilers and Windows.
var getErrorCodePattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((ORA|PLS|TNS|DPI|NJS|ERR|ERROR|HTTP|SQL|SQLSTATE|PGRST|AADSTS|TS|CS|MSB)[-_]?\d{3,6}[A-Z]?|(ERR|ER|SQLITE)_[A-Z0-9_]+|E\d{4,5}|P[1-6]0\d\d|0x[8C]0[0-9A-Fa-f]{6})$`)
})

// getMessageReplacer turns a masked value into a number, and typographic quotes into
// ASCII ones.
var getMessageReplacer = sync.OnceValue(func() *strings.Replacer {
	return strings.NewReplacer(redact.Mask, "0", "“", `"`, "”", `"`, "‘", "'", "’", "'", "«", `"`, "»", `"`)
})

// normalizeMessage replaces the IDs, numbers, addresses, quoted values and minified
// identifiers in message with a placeholder. It keeps error codes, status codes, and
// the property name in a JavaScript error.
func normalizeMessage(message string, isJavaScript bool) string {
	message = getMessageReplacer().Replace(text.Clip(message, maxMessageBytes))
	if !isJavaScript {
		return normalizeWords(message)
	}
	if property, ok := parsePropertyError(message); ok {
		return "property " + normalizeWords(property)
	}
	return replaceMinifiedIdentifiers(normalizeWords(message))
}

// messageScanner rewrites a message from left to right.
type messageScanner struct {
	message string
	out     strings.Builder
	// The two words before the current offset, in lower case.
	previousWord, secondPreviousWord string
}

func normalizeWords(message string) string {
	scanner := messageScanner{message: strings.Join(strings.Fields(message), " ")}
	for offset := 0; offset < len(scanner.message); {
		offset = scanner.scanToken(offset)
	}
	return scanner.out.String()
}

// scanToken writes the normalized form of the token at start, and returns its end.
func (s *messageScanner) scanToken(start int) int {
	if end := max(s.findQuotedValueEnd(start), s.findHexAddressEnd(start)); end > start {
		s.out.WriteString(placeholder)
		s.pushWord(placeholder)
		return end
	}
	end := s.findWordEnd(start)
	if end == start {
		s.out.WriteByte(s.message[start])
		return start + 1
	}
	word := s.message[start:end]
	isVariable := (strings.ContainsAny(word, digits+"@") || isLetterID(word)) && !s.isErrorCode(word, s.message[end:])
	if isVariable {
		s.out.WriteString(placeholder)
	} else {
		s.out.WriteString(word)
	}
	s.pushWord(word)
	return end
}

func (s *messageScanner) pushWord(word string) {
	s.secondPreviousWord = s.previousWord
	s.previousWord = strings.ToLower(word)
}

// findWordEnd returns the end of the word, decimal number or email address at start.
func (s *messageScanner) findWordEnd(start int) int {
	const maxAddressBytes = 100
	rest := s.message[start:]
	if !isWordByte(rest[0]) && rest[0] != '-' {
		return start
	}
	address := rest[:countPrefixBytes(rest[:min(len(rest), maxAddressBytes)], "-.+@")]
	if strings.Contains(address, "@") {
		return start + len(strings.TrimRight(address, "."))
	}
	length := countPrefixBytes(rest, "-")
	for length+1 < len(rest) && rest[length] == '.' && strings.ContainsAny(rest[length+1:length+2], digits) {
		length += 1 + countPrefixBytes(rest[length+1:], "-")
	}
	return start + length
}

// findHexAddressEnd returns the offset after the IPv6 or MAC address at start, including
// its brackets and zone, or start if there is none. An address must have a digit, which
// distinguishes it from a scoped name such as DB::add.
func (s *messageScanner) findHexAddressEnd(start int) int {
	const maxAddressBytes = 64
	if start > 0 && isWordByte(s.message[start-1]) {
		return start
	}
	rest, hasBracket := strings.CutPrefix(s.message[start:], "[")
	address := strings.TrimRight(rest[:countPrefixBytes(rest[:min(len(rest), maxAddressBytes)], ":.")], ".")
	if !strings.HasSuffix(address, "::") {
		address = strings.TrimSuffix(address, ":")
	}
	if strings.Count(address, ":") < 2 || !strings.ContainsAny(address, digits) || strings.Trim(address, digits+"abcdefABCDEF:.") != "" {
		return start
	}
	rest = rest[len(address):]
	if zone, hasZone := strings.CutPrefix(rest, "%"); hasZone {
		rest = zone[countPrefixBytes(zone, "-"):]
	}
	if hasBracket {
		if !strings.HasPrefix(rest, "]") {
			return start
		}
		rest = rest[1:]
	}
	return len(s.message) - len(rest)
}

// findQuotedValueEnd returns the offset after the quoted value at start. It returns start
// if there is none, or if the quoted text describes the error.
func (s *messageScanner) findQuotedValueEnd(start int) int {
	quote := s.message[start]
	if !strings.ContainsRune("'\"`", rune(quote)) || (start > 0 && (isWordByte(s.message[start-1]) || s.message[start-1] == '.')) {
		return start
	}
	value, rest, isClosed := strings.Cut(s.message[start+1:], string(quote))
	before := strings.TrimRight(s.message[:start], " ")
	isObjectKey := strings.HasPrefix(rest, ":") && (strings.HasSuffix(before, "{") || strings.HasSuffix(before, ","))
	isWholeMessage := start == 0 && rest == "" && strings.Contains(value, " ")
	isDescription := s.followsCodeKeyword() || slices.Contains(descriptionKeywords, s.previousWord) || s.previousWord == "property"
	if !isClosed || isObjectKey || isWholeMessage || (isDescription && !strings.Contains(value, "/")) {
		return start
	}
	return len(s.message) - len(rest)
}

func (s *messageScanner) followsCodeKeyword() bool {
	if s.previousWord == "code" {
		prefix := strings.TrimRight(s.out.String(), `"':= `)
		prefix = strings.TrimRight(prefix[:max(0, len(prefix)-len("code"))], `"' `)
		startsClause := prefix == "" || !isWordByte(prefix[len(prefix)-1])
		return startsClause || slices.Contains(codeQualifiers, s.secondPreviousWord)
	}
	return slices.Contains(errorCodeKeywords, s.previousWord)
}

// isErrorCode reports whether word, which rest follows, is an error or status code.
func (s *messageScanner) isErrorCode(word, rest string) bool {
	const maxCodeBytes = 6
	if status, err := strconv.Atoi(word); err == nil && status >= 100 && status <= 599 {
		hasReason := status >= 300 && slices.Contains(httpReasonWords, getFirstWord(rest))
		isCount := strings.HasPrefix(rest, " ") && strings.HasSuffix(getFirstWord(rest), "s") && getFirstWord(rest) != "status"
		endsMessage := rest == "" && strings.HasSuffix(s.out.String(), ": ") && slices.Contains(commonErrorStatuses, status)
		if hasReason || endsMessage || (!isCount && slices.Contains(httpStatusKeywords, s.previousWord)) {
			return true
		}
	}
	if s.followsCodeKeyword() && len(word) <= maxCodeBytes && strings.ToUpper(word) == word && !strings.Contains(word, ".") {
		// In "error: 3 rows are missing", the number is a count.
		isCount := s.previousWord == "error" && strings.HasSuffix(s.out.String(), ": ") && strings.HasPrefix(rest, " ")
		return !isCount
	}
	return len(word) >= len("E1000") && getErrorCodePattern().MatchString(word)
}

// isLetterID reports whether word is a generated ID that happens to lack digits: a
// hexadecimal number, or a type prefix and random letters, as in cus_NffrFeUfNVHib.
func isLetterID(word string) bool {
	const minIDBytes = 12
	if _, suffix, ok := strings.CutLast(word, "_"); ok {
		return len(suffix) >= minIDBytes && suffix != strings.ToUpper(suffix) && event.IsBuildHash(suffix)
	}
	return len(word) >= minIDBytes && strings.Trim(word, "abcdef") == ""
}

func getFirstWord(s string) string {
	s = strings.TrimLeft(s, " :(-")
	return s[:countPrefixBytes(s, "")]
}

// countPrefixBytes returns the length of the prefix of s that consists of word bytes and
// the bytes in extra.
func countPrefixBytes(s, extra string) int {
	length := 0
	for length < len(s) && (isWordByte(s[length]) || strings.IndexByte(extra, s[length]) >= 0) {
		length++
	}
	return length
}

func isWordByte(c byte) bool {
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_'
}
