package redact

import (
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/event"
)

// tokenRouteWords name the routes whose next segments grant access.
var tokenRouteWords = strings.Fields(`reset recover recovery verify verification confirm confirmation activate activation invite invites
	invitation invitations magic unsubscribe unlock token tokens webhook webhooks hooks password passwords`)

// findPathToken finds a token in the two path segments after the segment input[i:j].
func findPathToken(input string, i, j int) (byteRange, bool) {
	isRouteWord := func(word string) bool { return slices.Contains(tokenRouteWords, word) }
	if j-i < len("reset") { // the shortest route word
		return byteRange{}, false
	}
	rest := takePrefix(input[j:], maxLookahead)
	for range 2 {
		if !strings.HasPrefix(rest, "/") {
			break
		}
		start := j + min(maxLookahead, len(input)-j) - len(rest) + 1
		length := skipWhile(rest, 1, func(c byte) bool { return c != '/' && isTokenByte(c) }) - 1
		segment := strings.TrimRight(rest[1:1+length], ".")
		if isRandomSegment(segment) {
			return byteRange{start, start + len(segment)}, slices.ContainsFunc(splitName(input[i:j]), isRouteWord)
		}
		rest = rest[1+length:]
	}
	return byteRange{}, false
}

// isRandomSegment distinguishes a generated token from a file name or a slug.
func isRandomSegment(segment string) bool {
	const minTokenBytes, minRunBytes, maxExtensionBytes = 12, 10, 5
	_, extension, hasExtension := strings.CutLast(segment, ".")
	if len(segment) < minTokenBytes || (hasExtension && len(extension) <= maxExtensionBytes) {
		return false
	}
	for run := range strings.FieldsFuncSeq(segment, func(r rune) bool { return r == '-' || r == '_' }) {
		if len(run) >= minRunBytes && event.IsBuildHash(run) {
			return true
		}
	}
	return false
}

// findBotToken finds the secret in Telegram's /bot123456:SECRET/, where input[j] is the
// colon.
func findBotToken(input string, j int) (byteRange, bool) {
	end := skipWithinLookahead(input, j+1, isNameByte)
	return byteRange{j + 1, end}, isRandomSegment(input[j+1 : end])
}
