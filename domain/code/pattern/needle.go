package pattern

import (
	"bytes"
	"iter"
	"regexp/syntax"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// needle is a literal that a match must contain. Searching for needles first
// lets the slower regex engine skip nearly every line.
type needle struct {
	text        []byte
	ignoresCase bool
	// rarestByteIndex is the index in text of the byte to scan for.
	rarestByteIndex int
}

// bytesByFrequency is ordered by descending frequency in source code.
const bytesByFrequency = " et\tranosi,cl0du()p.fm/_=hg1x\"bvy2ATS:RE{}IC4wOPDM3k6NL-8F*V[]B5U79G"

const maxNeedleBytes = 32

// maxNeedleCount is the number of needles above which one pass of the DFA is
// faster than a pass for each needle.
const maxNeedleCount = 16

// extractNeedles returns needles of which every match contains at least one, or
// nil.
func extractNeedles(node *syntax.Regexp) []needle {
	var needles []needle
	switch node.Op {
	case syntax.OpLiteral:
		return extractLiteralNeedles(node)
	case syntax.OpCapture, syntax.OpPlus:
		return extractNeedles(node.Sub[0])
	case syntax.OpRepeat:
		if node.Min > 0 {
			return extractNeedles(node.Sub[0])
		}
	case syntax.OpConcat:
		for _, sub := range node.Sub {
			if found := extractNeedles(sub); getMinNeedleLength(found) > getMinNeedleLength(needles) {
				needles = found
			}
		}
	case syntax.OpAlternate:
		for _, sub := range node.Sub {
			found := extractNeedles(sub)
			if found == nil {
				return nil
			}
			needles = append(needles, found...)
		}
	}
	return needles
}

func getMinNeedleLength(needles []needle) int {
	if needles == nil {
		return 0
	}
	return len(slices.MinFunc(needles, func(a, b needle) int { return len(a.text) - len(b.text) }).text)
}

// splitLiteral yields the pieces of a literal node that each of its matches
// contains byte for byte, apart from the case folding of ASCII letters.
func splitLiteral(node *syntax.Regexp) iter.Seq[string] {
	ignoresCase := node.Flags&syntax.FoldCase != 0
	return strings.FieldsFuncSeq(string(node.Rune), func(r rune) bool {
		return r == '\n' || r == utf8.RuneError || (ignoresCase && r >= utf8.RuneSelf)
	})
}

func extractLiteralNeedles(node *syntax.Regexp) []needle {
	ignoresCase := node.Flags&syntax.FoldCase != 0
	var longest string
	for piece := range splitLiteral(node) {
		if len(piece) > len(longest) {
			longest = piece
		}
	}
	longest = longest[:min(len(longest), maxNeedleBytes)]
	if longest == "" {
		return nil
	}
	if !ignoresCase {
		return []needle{newNeedle(longest)}
	}
	lower := newNeedle(strings.ToLower(longest))
	lower.ignoresCase = true
	needles := []needle{lower, {text: bytes.ToUpper(lower.text), ignoresCase: true, rarestByteIndex: lower.rarestByteIndex}}
	// Two non-ASCII characters case-fold to ASCII: the Kelvin sign and the long s.
	for _, r := range "\u212a\u017f" {
		if bytes.ContainsRune(lower.text, unicode.ToLower(unicode.ToUpper(r))) {
			needles = append(needles, newNeedle(string(r)))
		}
	}
	return needles
}

func newNeedle(literal string) needle {
	rarity := func(i int) uint { return uint(strings.IndexByte(bytesByFrequency, literal[i])) } // an unlisted byte wraps to the maximum
	n := needle{text: []byte(literal)}
	for i := range len(literal) {
		if rarity(i) > rarity(n.rarestByteIndex) {
			n.rarestByteIndex = i
		}
	}
	return n
}

// findIndex returns the needle's first offset at or after from, or len(body).
func (n needle) findIndex(body []byte, from int) int {
	for last := len(body) - len(n.text); from <= last; from++ {
		skip := bytes.IndexByte(body[from+n.rarestByteIndex:last+n.rarestByteIndex+1], n.text[n.rarestByteIndex])
		if skip < 0 {
			break
		}
		from += skip
		found := body[from : from+len(n.text)]
		if bytes.Equal(found, n.text) || (n.ignoresCase && bytes.EqualFold(found, n.text)) {
			return from
		}
	}
	return len(body)
}

// findCandidateLines yields the offset and the text, without its "\n", of each
// line that could contain a match.
func (p *Pattern) findCandidateLines(body []byte) iter.Seq2[int, []byte] {
	return func(yield func(int, []byte) bool) {
		next := make([]int, len(p.needles))
		for start := 0; start < len(body) && !p.done.isCancelled(); {
			offset := start
			if p.needles != nil && len(p.needles) <= maxNeedleCount {
				for i, n := range p.needles {
					if next[i] <= start {
						next[i] = n.findIndex(body, start)
					}
				}
				offset = slices.Min(next)
				if offset == len(body) {
					return
				}
				start += bytes.LastIndexByte(body[start:offset], '\n') + 1
			}
			end := len(body)
			if i := bytes.IndexByte(body[offset:], '\n'); i >= 0 {
				end = offset + i
			}
			if !yield(start, body[start:end]) {
				return
			}
			start = end + 1
		}
	}
}
