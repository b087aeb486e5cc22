// Package tokens estimates the token count of a text for a language model.
//
// It approximates the o200k tokenizer with a fraction of its size and run time.
// The text is split into the same pieces: a word with the punctuation or space
// before it, up to three digits, a run of punctuation, or a run of whitespace.
// Most pieces are one token. The others are counted by byte-pair merging in rank
// order, so hashes, rare words and rare scripts need no special cases.
//
// It is an estimate because the vocabulary stores fingerprints and rounded
// ranks, and because long pieces are merged one chunk at a time.
package tokens

import "unicode/utf8"

// Estimate returns the approximate number of o200k tokens in s. The sum of the
// estimates of a text's lines, each with its newline, equals or slightly
// exceeds the estimate of the text. It runs in linear time and does not
// allocate.
func Estimate(s string) int {
	count := 0
	for s != "" {
		size := measurePiece(s)
		count += countPieceTokens(s[:size])
		s = s[size:]
	}
	return count
}

const (
	maxTokenBytes   = 128
	mergeChunkBytes = 64 // bytes that are merged at once, in quadratic time
)

func countPieceTokens(piece string) int {
	if len(piece) == 1 || (len(piece) <= maxTokenBytes && lookUpRank(piece) != unranked) {
		return 1
	}
	count := 0
	for len(piece) > mergeChunkBytes {
		cut := mergeChunkBytes
		for cut > mergeChunkBytes-utf8.UTFMax && !utf8.RuneStart(piece[cut]) {
			cut--
		}
		count += countMergedTokens(piece[:cut])
		piece = piece[cut:]
	}
	return count + countMergedTokens(piece)
}

// countMergedTokens returns the token count of s by byte-pair merging. It
// starts with one part per byte, and repeatedly joins the adjacent pair that
// forms the token of lowest rank, until no pair forms a token.
func countMergedTokens(s string) int {
	// Both are indexed by the offset at which a part starts.
	var ends [mergeChunkBytes]uint8
	var pairRanks [mergeChunkBytes]rank // of the part with the next one
	for i := range len(s) {
		ends[i] = uint8(i + 1)
		pairRanks[i] = unranked
		if i+1 < len(s) {
			pairRanks[i] = lookUpRank(s[i : i+2])
		}
	}
	for partCount := len(s); ; partCount-- {
		best := 0
		before := -1
		lowest := unranked
		previous := -1
		for i := 0; i < len(s); i = int(ends[i]) {
			if pairRanks[i] < lowest {
				best = i
				before = previous
				lowest = pairRanks[i]
			}
			previous = i
		}
		if lowest == unranked {
			return partCount
		}
		end := ends[ends[best]]
		ends[best] = end
		pairRanks[best] = unranked
		if int(end) < len(s) {
			pairRanks[best] = lookUpRank(s[best:ends[end]])
		}
		if before >= 0 {
			pairRanks[before] = lookUpRank(s[before:end])
		}
	}
}
