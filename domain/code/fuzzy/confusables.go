package fuzzy

import (
	"bytes"
	"encoding/binary"
	"strings"
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/parecode/parecode/domain/common/text"
)

// newFoldedView returns a view of source in which each character, with its
// combining marks, is replaced by its canonical form.
func newFoldedView(source []byte) *view {
	return newView(source, func(yield func(text.Span, []byte) bool) {
		for offset := 0; ; {
			asciiLength := countASCIIPrefix(source[offset:])
			if offset+asciiLength == len(source) {
				return
			}
			offset += max(asciiLength-1, 0) // the last ASCII letter may have a combining mark
			size := max(norm.NFC.NextBoundary(source[offset:], true), 1)
			char := source[offset : offset+size]
			if folded := foldCharacter(char); !bytes.Equal(folded, char) && !yield(text.Span{Start: offset, End: offset + size}, folded) {
				return
			}
			offset += size
		}
	})
}

// countASCIIPrefix counts the ASCII bytes at the start of b.
func countASCIIPrefix(b []byte) int {
	const highBits = 0x8080808080808080
	byteOrder := binary.LittleEndian
	rest := b
	for len(rest) >= 32 && (byteOrder.Uint64(rest)|byteOrder.Uint64(rest[8:])|byteOrder.Uint64(rest[16:])|byteOrder.Uint64(rest[24:]))&highBits == 0 {
		rest = rest[32:]
	}
	for len(rest) > 0 && rest[0] < utf8.RuneSelf {
		rest = rest[1:]
	}
	return len(b) - len(rest)
}

func foldCharacter(char []byte) []byte {
	if !utf8.Valid(char) {
		return char
	}
	char = norm.NFC.Bytes(char)
	r, size := utf8.DecodeRune(char)
	if folded, ok := confusableTable()[r]; ok {
		return append([]byte(folded), char[size:]...)
	}
	if unicode.Is(nfkcSafeRanges, r) {
		return norm.NFKC.Bytes(char)
	}
	return char
}

// nfkcSafeRanges are the characters whose NFKC form differs only in appearance:
// spaces, the micro sign, the ellipsis, ligatures and full-width forms. Elsewhere
// NFKC changes the meaning, as from x² to x2.
var nfkcSafeRanges = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x00a0, Hi: 0x00b5, Stride: 0x15},
		{Lo: 0x2000, Hi: 0x200a, Stride: 1},
		{Lo: 0x2026, Hi: 0x202f, Stride: 9},
		{Lo: 0x205f, Hi: 0x205f, Stride: 1},
		{Lo: 0x3000, Hi: 0x3000, Stride: 1},
		{Lo: 0xfb00, Hi: 0xfb06, Stride: 1},
		{Lo: 0xff01, Hi: 0xff5e, Stride: 1},
	},
	LatinOffset: 1,
}

// confusableTable maps the confusable characters that NFKC does not change to ASCII.
var confusableTable = sync.OnceValue(func() map[rune]string {
	table := map[rune]string{}
	for folded, forms := range map[string]string{
		"'": "‘’‚‛′ʼ",
		`"`: "“”„‟″",
		"-": "‐‑‒–—―−",
		"":  "\u00ad\u200b\u200c\u200d\u200e\u200f\u2060\ufeff",
	} {
		for _, r := range forms {
			table[r] = folded
		}
	}
	latin := strings.Split("aceopxyijsABCEHKMOPTX"+"oABEZHIKMNOPTYX", "")
	cyrillicAndGreek := []rune("асеорхуіјѕАВСЕНКМОРТХ" + "οΑΒΕΖΗΙΚΜΝΟΡΤΥΧ")
	for i, r := range cyrillicAndGreek {
		table[r] = latin[i]
	}
	return table
})
