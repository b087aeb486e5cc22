// Package trigram summarizes a text as a Bloom filter of its three-byte
// sequences, which can prove that the text has no match of a pattern. It ignores
// the letter case of ASCII.
package trigram

import (
	"bytes"
	"math/bits"
	"slices"
)

const (
	wordBits = 64
	// maxWordCount bounds a filter to 128 KiB.
	maxWordCount = 1 << 14
	// A filter is halved while at most one bit in sparseRatio is set, unless it
	// has less than one byte for textBytesPerFilterByte of text. A false positive
	// costs more in a large text.
	sparseRatio            = 5
	textBytesPerFilterByte = 24
)

// Filter has one bit set for each trigram of a text. Its length is a power of
// two. A nil filter may contain any text.
type Filter []uint64

// ByteCount returns the memory that f uses.
func (f Filter) ByteCount() int { return len(f) * wordBits / 8 }

func (f Filter) hasHash(hash uint32) bool {
	return f[int(hash/wordBits)&(len(f)-1)]>>(hash%wordBits)&1 != 0
}

// foldedBytes maps each ASCII letter to lower case.
var foldedBytes = func() (table [256]byte) {
	for i := range table {
		table[i] = byte(i)
		if 'A' <= i && i <= 'Z' {
			table[i] += 'a' - 'A'
		}
	}
	return table
}()

// shiftWindow appends b to window, whose three high bytes are the trigram.
func shiftWindow(window uint32, b byte) uint32 { return window<<8 | uint32(foldedBytes[b])<<8 }

// hashWindow returns an index among the bits of the largest filter.
func hashWindow(window uint32) uint32 { return uint32(uint64(window) * 0x9e3779b97f4a7c15 >> 44) }

// Builder builds filters, reusing one buffer. It is not safe for concurrent use.
type Builder struct {
	words     Filter
	byteCount int
}

// Reset starts the filter of a text that has about byteCount bytes.
func (b *Builder) Reset(byteCount int) {
	wordCount := min(1<<bits.Len(uint(byteCount/16)), maxWordCount)
	b.words = slices.Grow(b.words[:0], wordCount)[:wordCount]
	clear(b.words)
	b.byteCount = byteCount
}

// AddLines adds a part of the text that consists of whole lines.
func (b *Builder) AddLines(lines []byte) {
	b.addTrigrams(lines)
	// These are the only non-ASCII characters that case-fold to ASCII.
	kelvinSign := []byte("\u212a")
	longS := []byte("\u017f")
	if bytes.Contains(lines, kelvinSign) || bytes.Contains(lines, longS) {
		b.addTrigrams(bytes.ReplaceAll(bytes.ReplaceAll(lines, kelvinSign, []byte("k")), longS, []byte("s")))
	}
}

func (b *Builder) addTrigrams(text []byte) {
	words := b.words
	mask := len(words) - 1
	var window uint32
	for _, char := range text {
		window = shiftWindow(window, char)
		hash := hashWindow(window)
		words[int(hash/wordBits)&mask] |= 1 << (hash % wordBits)
	}
}

// Finish returns the filter of the lines added since Reset.
func (b *Builder) Finish() Filter {
	words := b.words
	for len(words) > 1 && words.ByteCount()*textBytesPerFilterByte > b.byteCount && words.isSparse() {
		upperHalf := words[len(words)/2:]
		words = words[:len(words)/2]
		for i, word := range upperHalf {
			words[i] |= word
		}
	}
	return slices.Clone(words)
}

func (f Filter) isSparse() bool {
	setBitCount := 0
	for _, word := range f {
		setBitCount += bits.OnesCount64(word)
	}
	return setBitCount*sparseRatio <= len(f)*wordBits
}
