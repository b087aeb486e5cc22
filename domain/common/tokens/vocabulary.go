package tokens

import _ "embed"

// vocabulary is a hash table of o200k's 200,000 tokens, probed linearly. A slot
// is a little-endian uint32: a token's fingerprint above its rank, or 0.
//
// It is derived from the o200k_base encoding of OpenAI's tiktoken (MIT licence,
// Copyright (c) 2022 OpenAI, Shantanu Jain), as tiktoken-go/tokenizer ships it.
//
//go:generate go test -run TestVocabulary -update
//go:embed o200k.table
var vocabulary string

const (
	slotBits  = 18
	slotBytes = 4
	rankBits  = 12
)

// rank orders tokens, the most frequent first.
type rank uint16

const unranked rank = 1 << rankBits

// lookUpRank returns the rank of token, or unranked if it is not in the
// vocabulary. The false positive rate is about 1 in 100,000.
func lookUpRank(token string) rank {
	slot, fingerprint := hashToken(token)
	for ; ; slot = nextSlot(slot) {
		b := vocabulary[slot*slotBytes:][:slotBytes]
		switch entry := uint32(b[0]) | uint32(b[1])<<8 | uint32(b[2])<<16 | uint32(b[3])<<24; {
		case entry>>rankBits == fingerprint:
			return rank(entry) % unranked
		case entry>>rankBits < fingerprint: // larger fingerprints come first
			return unranked
		}
	}
}

// hashToken returns the first slot to probe for token, and its non-zero
// fingerprint.
func hashToken(token string) (slot int, fingerprint uint32) {
	h := uint64(0xCBF29CE484222325) // FNV-1a, then a mix that short texts need
	for i := range len(token) {
		h = (h ^ uint64(token[i])) * 0x100000001B3
	}
	h = (h ^ h>>32) * 0x9E3779B97F4A7C15
	return int(h >> (64 - slotBits)), max(uint32(h>>8)>>rankBits, 1)
}

func nextSlot(slot int) int { return (slot + 1) % (1 << slotBits) }
