package tokens

import (
	"encoding/binary"
	"flag"
	"math"
	"os"
	"testing"

	"github.com/tiktoken-go/tokenizer/codec"
)

var update = flag.Bool("update", false, "rewrite o200k.table")

func TestVocabularyIsBuiltFromO200k(t *testing.T) {
	const tokens = 199_998
	o200k := codec.NewO200kBase()
	slots := make([]uint32, 1<<slotBits)
	for id := range uint(tokens) {
		token, err := o200k.Decode([]uint{id})
		if err != nil || len(token) > maxTokenBytes {
			t.Fatalf("token %d is %q: %v", id, token, err)
		}
		// The square root gives frequent tokens, whose order matters most, distinct ranks.
		rounded := uint32(math.Sqrt(float64(id)/tokens) * float64(unranked))
		slot, fingerprint := hashToken(token)
		for entry := fingerprint<<rankBits | rounded; entry != 0; slot = nextSlot(slot) {
			if entry > slots[slot] {
				entry, slots[slot] = slots[slot], entry
			}
		}
	}
	table, err := binary.Append(nil, binary.LittleEndian, slots)
	if err == nil && *update {
		err = os.WriteFile("o200k.table", table, 0o644)
	}
	if err != nil {
		t.Fatal(err)
	}
	if !*update && string(table) != vocabulary {
		t.Error("o200k.table is stale: run go generate")
	}
}
