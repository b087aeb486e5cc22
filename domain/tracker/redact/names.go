package redact

import (
	"regexp"
	"slices"
	"strings"
	"sync"
	"unicode"
)

// secretConfidence is the confidence that a field's value is a secret, given its name.
type secretConfidence int

const (
	notSecret      secretConfidence = iota
	possiblySecret                  // "key", "session": secret unless the value looks like a label
	definitelySecret
	passwordSecret // secret, and may look like any word
)

var (
	// These substrings match anywhere in a name, ignoring case and separators.
	passwordSubstrings = []string{"password", "passwd", "passphrase", "passcode", "dbpass", "userpwd", "pincode", "otpcode", "mfacode", "recoverycode", "verificationcode"}
	secretSubstrings   = []string{
		"secret", "token", "auth", "credential", "bearer", "cookie", "csrf", "xsrf", "jwt", "sessionid", "sessid",
		"apikey", "privatekey", "accesskey", "creditcard", "cardnumber",
	}
	// falsePositiveReplacer removes non-sensitive words that contain one of those
	// substrings. "authoriz" and "authoris" take precedence over "author".
	falsePositiveReplacer = strings.NewReplacer("authoriz", "auth", "authoris", "auth", "author", "", "unauthori", "", "tokeniz", "", "secretar", "")

	// These match whole words only: "pass" does not match "passenger".
	passwordWords  = []string{"pwd", "pw", "pass", "pin", "otp", "cvv", "cvc", "ssn"}
	ambiguousWords = []string{"key", "keys", "session", "sid", "sig", "signature", "tokens"}
	// Qualifiers of "key". With any other qualifier, the name is possiblySecret.
	secretKeyQualifiers = []string{"signing", "encryption", "master", "license", "ssh", "client", "app", "service", "account", "subscription", "hmac"}
	publicKeyQualifiers = []string{"cache", "primary", "foreign", "sort", "partition", "idempotency", "public", "routing", "object", "duplicate"}
	// A name with one of these suffixes describes a secret and does not contain it.
	metadataSuffixes = []string{
		"error", "exception", "failed", "failure", "attempts", "count", "length", "len", "size", "limit", "type", "kind", "method", "mode",
		"provider", "scheme", "name", "field", "file", "path", "sock", "host", "port", "expiry", "expires", "at", "ttl", "timeout",
		"status", "enabled", "required", "policy", "version",
	}
	urlSuffixes = []string{"url", "uri", "endpoint"}
)

// getPrefixTable returns the set of the three-letter prefixes of all sensitive
// substrings and words, indexed as by pushLetter.
var getPrefixTable = sync.OnceValue(func() *[1 << 15]bool {
	var table [1 << 15]bool
	for _, word := range slices.Concat(passwordSubstrings, secretSubstrings, passwordWords, ambiguousWords) {
		word += "\x00" // marks the end of the name
		table[pushLetter(pushLetter(pushLetter(0, word[0]), word[1]), word[2])] = true
	}
	return &table
})

// pushLetter shifts the letter c, case-insensitively, into a window of three 5-bit
// letters.
func pushLetter(letters int, c byte) int { return letters<<5&(1<<15-1) | int(c&31) }

// mayBeSensitive is a fast prefilter: it accepts every sensitive name and few others.
func mayBeSensitive(name string) bool {
	table := getPrefixTable()
	letters := 0
	for i := range len(name) {
		if c := name[i] | 0x20; 'a' <= c && c <= 'z' {
			letters = pushLetter(letters, c)
			if table[letters] {
				return true
			}
		}
	}
	return table[pushLetter(letters, 0)]
}

func classifyName(name string) secretConfidence {
	if !mayBeSensitive(name) {
		return notSecret
	}
	words := splitName(name)
	last := words[len(words)-1]
	joined := strings.Join(words, "")
	if strings.Contains(joined, "author") || strings.Contains(joined, "tokeniz") || strings.Contains(joined, "secretar") {
		joined = falsePositiveReplacer.Replace(joined)
	}
	containsSubstring := func(part string) bool { return strings.Contains(joined, part) }
	isKeyQualifiedBy := func(qualifiers []string) bool {
		return last == "key" && len(words) > 1 && slices.Contains(qualifiers, words[len(words)-2])
	}
	switch {
	case slices.Contains(metadataSuffixes, last), strings.HasSuffix(joined, "expiresin"):
		return notSecret
	case slices.ContainsFunc(passwordSubstrings, containsSubstring) || slices.Contains(passwordWords, last):
		return passwordSecret // A password reset URL is equivalent to a password.
	case slices.Contains(urlSuffixes, last), isKeyQualifiedBy(publicKeyQualifiers):
		return notSecret
	case last != "tokens" && slices.ContainsFunc(secretSubstrings, containsSubstring), isKeyQualifiedBy(secretKeyQualifiers):
		return definitelySecret
	case slices.Contains(ambiguousWords, last):
		return possiblySecret
	}
	return notSecret
}

// splitName returns the words of snake_case, camelCase and the like, in lower case.
func splitName(name string) []string {
	words := make([]string, 0, 4)
	start := 0
	afterLower := false
	for i, r := range name + " " {
		if letter := unicode.IsLetter(r); !letter || (afterLower && unicode.IsUpper(r)) {
			if word := strings.TrimFunc(name[start:i], func(r rune) bool { return !unicode.IsLetter(r) }); word != "" {
				words = append(words, strings.ToLower(word))
			}
			start = i
		}
		afterLower = unicode.IsLower(r)
	}
	return words
}

// shouldMask reports whether value must be masked at this confidence. An empty value
// is kept, because a missing secret is often the bug.
func (s secretConfidence) shouldMask(value string) bool {
	if s == notSecret {
		return false
	}
	value = trimQuotes(value)
	if isPlaceholder(value) {
		return false
	}
	return s != possiblySecret || (!isWord(value) && !isShortNumber(value) && !isLabel(value))
}

var nonSecretLiterals = []string{
	"null", "NULL", "None", "nil", "<nil>", "undefined", "true", "false", "True", "False", "YES", "NO",
	// OAuth's error codes
	"invalid_grant", "invalid_client", "invalid_request", "invalid_scope", "invalid_token", "expired_token", "access_denied",
	"unauthorized_client", "unsupported_grant_type", "insufficient_scope",
}

// getPlaceholderPattern matches $1, :name, @p1, %s, %(name)s, {name}, ${name} and {{ name }}.
var getPlaceholderPattern = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^(Bearer )?(\$\d{1,3}|:[a-z_]+|@p\d+|%(\(\w+\))?[sdvq]|[$#]?\{\{? ?[A-Za-z_.]+ ?\}?\}?)$`)
})

// isPlaceholder reports whether value denotes a missing secret or a template
// parameter.
func isPlaceholder(value string) bool {
	return len(value) <= 2 || slices.Contains(nonSecretLiterals, value) || strings.Trim(value, "*.") == "" ||
		(len(value) < 50 && getPlaceholderPattern().MatchString(value))
}

// isWorkingDirectory distinguishes the shell's PWD variable from a database password.
func isWorkingDirectory(name, value string) bool {
	return (name == "PWD" || name == "OLDPWD") && strings.HasPrefix(trimQuotes(value), "/")
}

// isLabel reports whether s looks like a map, cache or file key: user:42:cart,
// billing_address, invoices/2027/march.pdf.
func isLabel(s string) bool {
	const maxPartBytes = 12
	parts := strings.FieldsFunc(s, func(r rune) bool { return strings.ContainsRune(":/_.", r) })
	return len(parts) > 1 && isWord(parts[0]) && !slices.ContainsFunc(parts, func(part string) bool {
		return len(part) > maxPartBytes || (!isWord(part) && strings.Trim(part, digits) != "")
	})
}

// trimQuotes strips the quotes of a Python repr.
func trimQuotes(s string) string {
	if strings.HasPrefix(s, "b'") {
		s = s[1:]
	}
	return strings.Trim(s, `'"`)
}

// isWord reports whether s could be a word of a sentence or a plain identifier.
func isWord(s string) bool {
	if s == "" || len(s) > 15 {
		return false
	}
	isLowerOrTitleCase := strings.Trim(s[1:], lowercaseLetters+"_'") == "" && matchAnyByte(lowercaseLetters+uppercaseLetters)(s[0])
	isAcronym := len(s) <= 5 && strings.Trim(s, uppercaseLetters) == ""
	return isLowerOrTitleCase || isAcronym
}

func isShortNumber(s string) bool { return len(s) <= 5 && strings.Trim(s, digits) == "" }

const (
	lowercaseLetters = "abcdefghijklmnopqrstuvwxyz"
	uppercaseLetters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ"
	digits           = "0123456789"
)
