package redact

import (
	"encoding/base64"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/secret"
)

// keyPrefixes start the keys of well-known services, and a JSON web token.
var keyPrefixes = []string{
	"eyJ", "sk-", "sk_live_", "sk_test_", "rk_live_", "whsec_", "ghp_", "gho_", "ghs_", "ghu_", "ghr_", "github_pat_", "glpat-",
	"xoxb-", "xoxp-", "xoxa-", "xapp-", "AKIA", "ASIA", "AIza", "sntrys_", "sntryu_", "npm_", "pypi-", "hf_", "shpat_", "dop_v1_",
	secret.TokenPrefix,
}

// findSecretByFormat finds a secret with a known format at or directly after the word
// input[i:j].
func findSecretByFormat(input string, i, j int) (byteRange, bool) {
	word := input[i:j]
	rest := input[j:]
	switch {
	case strings.HasPrefix(rest, "://"):
		return findURLCredentials(input, j+len("://"))
	case strings.HasPrefix(rest, `:\/\/`):
		return findURLCredentials(input, j+len(`:\/\/`))
	case strings.HasPrefix(rest, "@tcp(") || strings.HasPrefix(rest, "@unix("): // user:password@tcp(host)
		start := max(0, j-maxLookahead)
		return byteRange{start + strings.LastIndexAny(input[start:j], ": \"'") + 1, j}, true
	case strings.HasSuffix(word, "-----BEGIN") && strings.Contains(takePrefix(rest, 40), "PRIVATE KEY"):
		body, _, _ := strings.Cut(rest, "-----END")
		return byteRange{j - len("-----BEGIN"), j + len(body)}, true
	case strings.EqualFold(word, "bearer") && strings.HasPrefix(rest, " "):
		end := skipWhile(input, j+1, isTokenByte)
		return byteRange{j + 1, end}, end > j+1 && !isWord(strings.TrimRight(input[j+1:end], "."))
	case word == "Basic" && strings.HasPrefix(rest, " "):
		end := skipWhile(input, j+1, isTokenByte)
		pair, err := base64.StdEncoding.DecodeString(input[j+1 : end])
		return byteRange{j + 1, end}, err == nil && slices.Contains(pair, ':')
	case isServiceKey(word), word == "SG" && strings.HasPrefix(rest, ".") && skipWithinLookahead(rest, 0, isTokenByte) > 60:
		return byteRange{i, skipWhile(input, j, isTokenByte)}, true
	case (word == "-u" || word == "--user") && strings.HasPrefix(rest, " "): // curl -u user:password
		login := takePrefix(rest, maxLookahead)
		value := findRangeUntil(login, skipWhile(login, 1, matchAnyByte(`"'`)), ` "'`)
		_, password, ok := strings.Cut(login[value.start:value.end], ":")
		return byteRange{j + value.end - len(password), j + value.end}, ok && !isShortNumber(password) && !strings.HasPrefix(password, "//")
	case word == "services" && strings.HasSuffix(input[:i], "hooks.slack.com/"), word == "webhooks" && strings.HasSuffix(input[:i], "discord.com/api/"):
		end := skipWhile(input, j, isTokenByte)
		return byteRange{j + 1, end}, end > j+1
	case word == "sqlplus" || word == "expdp" || word == "impdp": // user/password@database
		return findLoginPassword(input, j, "/")
	case word == "smbclient" || word == "rpcclient": // -U user%password
		return findLoginPassword(input, j, "%")
	case len(word) > 1 && word[0] == '-' && strings.IndexByte("pPawsk", word[1]) >= 0:
		return findCommandPassword(input, i, j)
	case strings.HasPrefix(word, "bot") && strings.HasPrefix(rest, ":") && strings.HasSuffix(input[:i], "/"):
		return findBotToken(input, j)
	case strings.HasPrefix(rest, "/") && strings.HasSuffix(input[:i], "/") && word[0] > '9':
		return findPathToken(input, i, j)
	case word[0] >= '3' && word[0] <= '6' && (i == 0 || input[i-1] != '.'):
		return findCardNumber(input, i)
	}
	return byteRange{}, false
}

// isServiceKey distinguishes a service's API key from a name such as npm_config_cache
// or ASIA-PACIFIC-SOUTH by its long run of random characters.
func isServiceKey(word string) bool {
	if len(word) < 15 || !slices.ContainsFunc(keyPrefixes, func(p string) bool { return strings.HasPrefix(word, p) }) {
		return false
	}
	for run := range strings.FieldsFuncSeq(word, func(r rune) bool { return r == '-' || r == '_' }) {
		if len(run) >= 10 && strings.ContainsAny(run, digits+uppercaseLetters) {
			return true
		}
	}
	return strings.Contains(word, "_live_") || strings.Contains(word, "_test_")
}

// maxLookahead bounds every search that may fail, which keeps a scan linear.
const maxLookahead = 256

// findURLCredentials finds the userinfo of a URL whose authority starts at input[i].
func findURLCredentials(input string, i int) (byteRange, bool) {
	url := input[i:skipWithinLookahead(input, i, func(c byte) bool { return c > ' ' && !strings.ContainsRune(`"'<>`, rune(c)) })]
	authority := url
	if end := strings.IndexAny(url, "/?#"); end >= 0 {
		authority = url[:end]
	}
	// A colon that is not followed by a port starts a password, which may contain an
	// unescaped slash.
	if _, port, ok := strings.Cut(authority, ":"); ok && !strings.ContainsAny(authority, "@[") && !isShortNumber(port) {
		authority = url
	}
	at := strings.LastIndexByte(authority, '@')
	return byteRange{i, i + at}, at > 0 && url[:at] != "git"
}

// findCardNumber finds a payment card number at input[i]: 15 or 16 digits, optionally
// in groups, with a valid Luhn check digit.
func findCardNumber(input string, i int) (byteRange, bool) {
	var number []int
	end := i
	for j := i; j < len(input) && len(number) < 16; j++ {
		if c := input[j]; c >= '0' && c <= '9' {
			number = append(number, int(c-'0'))
			end = j + 1
		} else if (c != ' ' && c != '-') || j > end || len(number) < 4 || len(number) == 15 {
			break
		}
	}
	if len(number) < 15 || (end < len(input) && isNameByte(input[end])) {
		return byteRange{}, false
	}
	sum := 0
	for k, digit := range number {
		if (len(number)-k)%2 == 0 {
			digit = digit*2%10 + digit*2/10
		}
		sum += digit
	}
	return byteRange{i, end}, sum%10 == 0
}

func isNameByte(c byte) bool {
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_' || c == '-'
}

func isTokenByte(c byte) bool { return isNameByte(c) || strings.IndexByte(".~+/=", c) >= 0 }

// skipWhile returns the first index from i onwards whose byte accept rejects.
func skipWhile(input string, i int, accept func(byte) bool) int {
	for i < len(input) && accept(input[i]) {
		i++
	}
	return i
}

func skipWithinLookahead(input string, i int, accept func(byte) bool) int {
	return skipWhile(takePrefix(input, i+maxLookahead), i, accept)
}

func takePrefix(s string, n int) string { return s[:min(n, len(s))] }
