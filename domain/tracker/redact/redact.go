// Package redact masks secrets in events. A secret is recognized by its field name, by
// its format, or by being equal to one found elsewhere in the event. Text may be
// redacted both when it is stored and when it is read.
package redact

import (
	"encoding/json"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/tidwall/gjson"

	"github.com/parecode/parecode/domain/tracker/sentryjson"
)

// Mask replaces a secret. Sentry and its SDKs use the same string.
const Mask = "[Filtered]"

// RedactText masks the secrets in free text: a message, a URL, JSON, a title.
func RedactText(text string) string { return new(redactor).redactText(text) }

// RedactSourceLine masks the secrets in a line of source, where only a literal can be one.
func RedactSourceLine(line string) string { return new(redactor).redactCode(line) }

var getLongWordPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w-]{7,}`) })

// RedactTokenLikeWords masks every word that looks like a generated token.
func RedactTokenLikeWords(text string) string {
	return getLongWordPattern().ReplaceAllStringFunc(text, func(word string) string {
		if isTokenLike(word) {
			return Mask
		}
		return word
	})
}

// MatchesRedacted reports whether redacted equals text with zero or more substrings
// masked.
func MatchesRedacted(text, redacted string) bool {
	parts := strings.Split(redacted, Mask)
	if len(parts) == 1 {
		return text == redacted
	}
	rest, ok := strings.CutPrefix(text, parts[0])
	for _, part := range parts[1 : len(parts)-1] {
		if ok {
			_, rest, ok = strings.Cut(rest, part)
		}
	}
	return ok && strings.HasSuffix(rest, parts[len(parts)-1])
}

// byteRange is a half-open range of byte offsets.
type byteRange struct{ start, end int }

// redactor masks secrets and records their values.
type redactor struct {
	secrets Secrets
	// depth is the number of JSON strings that enclose the current text.
	depth int
}

// maxJSONDepth bounds the recursive parsing of JSON inside JSON strings. Deeper text
// is scanned without unescaping.
const maxJSONDepth = 3

var getANSIPattern = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`\x1b\[[0-9;:?]*[A-Za-z]`) })

// StripANSICodes removes the ANSI escape sequences for text style and cursor movement.
func StripANSICodes(text string) string {
	if !strings.Contains(text, "\x1b[") {
		return text
	}
	return getANSIPattern().ReplaceAllString(text, "")
}

func (r *redactor) redactText(input string) string {
	// A coloured log has an escape sequence between a name and its secret.
	if plain := StripANSICodes(input); len(plain) < len(input) {
		if redacted := r.scanWords(plain, false); redacted != plain {
			return redacted
		}
	}
	if r.depth < maxJSONDepth && (strings.HasPrefix(input, "{") || strings.HasPrefix(input, "[")) {
		if node, err := sentryjson.Parse(input); err == nil {
			var out strings.Builder
			r.depth++
			r.writeRedactedJSON(&out, node)
			r.depth--
			if strings.Contains(out.String(), Mask) {
				return out.String()
			}
			return input
		}
	}
	return r.scanWords(r.maskSQL(input), false)
}

func (r *redactor) redactCode(line string) string { return r.scanWords(line, true) }

// writeRedactedJSON writes node with its secrets masked. Strings are unescaped before
// they are redacted.
func (r *redactor) writeRedactedJSON(out *strings.Builder, node gjson.Result) {
	if node.Type != gjson.JSON {
		if text := node.String(); node.Type == gjson.Null {
			out.WriteString(node.Raw)
		} else if redacted := r.redactText(text); redacted == text {
			out.WriteString(node.Raw)
		} else {
			out.WriteString(quoteJSON(redacted))
		}
		return
	}
	isObject := node.IsObject()
	if !isObject && passwordFlags[getCommandName(node.Get("0").Str)] != "" { // a command line
		out.WriteString(r.scanWords(node.Raw, false))
		return
	}
	isPair := node.IsArray() && node.Get("#").Int() == 2
	out.WriteByte(node.Raw[0])
	separator := ""
	previous := ""
	for key, value := range node.ForEach {
		out.WriteString(separator)
		separator = ","
		name := key.Str
		if isObject {
			r.writeRedactedJSON(out, key)
			out.WriteByte(':')
		}
		// ["Cookie", "..."], ["--token", "..."] and {"name": "Cookie", "value": "..."}
		if isPair || (!isObject && strings.HasPrefix(previous, "-")) || name == "value" {
			name = previous
		}
		if r.shouldMaskField(name, value.String()) {
			out.WriteString(quoteJSON(Mask))
		} else {
			r.writeRedactedJSON(out, value)
		}
		previous = trimQuotes(value.Str)
		if skipWhile(previous, 0, isNameByte) < len(previous) {
			previous = ""
		}
	}
	if isObject {
		out.WriteByte('}')
	} else {
		out.WriteByte(']')
	}
}

func quoteJSON(text string) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(text) // A string always encodes.
	return strings.TrimSuffix(out.String(), "\n")
}

// shouldMaskField reports whether the value of the field name must be masked, and if
// so records it.
func (r *redactor) shouldMaskField(name, value string) bool {
	confidence := classifyName(name)
	if !confidence.shouldMask(value) || isWorkingDirectory(name, value) {
		return false
	}
	r.recordSecret(value, confidence)
	return true
}

// scanWords masks the secrets in input in a single pass over its words.
func (r *redactor) scanWords(input string, isCode bool) string {
	var out strings.Builder
	copiedEnd := 0
	for i := 0; i < len(input); {
		j := skipWhile(input, i, isNameByte)
		if j == i {
			i++
			continue
		}
		value, ok := findSecretByFormat(input, i, j)
		confidence := definitelySecret
		if !ok {
			value, confidence = findNamedSecret(input, i, j, isCode)
		}
		i = j
		if confidence != notSecret && value.start >= copiedEnd {
			r.recordSecret(input[value.start:value.end], confidence)
			out.WriteString(input[copiedEnd:value.start])
			out.WriteString(Mask)
			copiedEnd = value.end
			i = max(j, value.end)
		}
	}
	if copiedEnd == 0 {
		return input
	}
	return out.String() + input[copiedEnd:]
}

// recordSecret records the parts of secret that are unlikely to occur as ordinary
// text.
func (r *redactor) recordSecret(secret string, confidence secretConfidence) {
	const minSecretBytes = 7
	if confidence == possiblySecret || strings.HasPrefix(secret, "{") || strings.HasPrefix(secret, "<") {
		return // Low confidence, or a whole object that is mostly not secret.
	}
	for part := range strings.SplitSeq(trimQuotes(strings.Trim(secret, "[]")), "; ") {
		// Drop an authentication scheme, a cookie name or a user name.
		part = strings.TrimRight(part, "=")
		part = part[strings.LastIndexAny(part, " =:")+1:]
		if len(part) >= minSecretBytes && !isWord(part) && !strings.Contains(Mask, part) && len(r.secrets) < maxSecretCount && !slices.Contains(r.secrets, part) {
			r.secrets = append(r.secrets, strings.Clone(part))
		}
	}
}
