package gitindex

import (
	"errors"
	"slices"
	"strings"
	"testing"
)

// sampleIndex is a version 4 index of the file a/b and the submodule a/c.
var sampleIndex = "DIRC\x00\x00\x00\x04\x00\x00\x00\x02" +
	strings.Repeat("\x00", 26) + "\x81\xa4" + strings.Repeat("\x00", 34) + "\x00a/b\x00" +
	strings.Repeat("\x00", 26) + "\xe0\x00" + strings.Repeat("\x00", 34) + "\x01c\x00" +
	strings.Repeat("\x00", 20)

func TestParseReadsCompressedNames(t *testing.T) {
	index, err := Parse([]byte(sampleIndex), 20)
	if expected := []Entry{{Name: "a/b", IsFile: true}, {Name: "a/c", IsSubmodule: true}}; err != nil || !slices.Equal(index.Entries, expected) {
		t.Errorf("got %+v, %v", index, err)
	}
}

func TestParseRejectsTruncatedIndex(t *testing.T) {
	for size := range len(sampleIndex) {
		if _, err := Parse([]byte(sampleIndex[:size]), 20); !errors.Is(err, ErrMalformed) {
			t.Errorf("%d bytes: got %v", size, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(sampleIndex))
	f.Fuzz(func(t *testing.T, content []byte) {
		if bits := decodeBitmap(content, 100); len(bits) < 100 {
			t.Errorf("%d bits, expected at least 100", len(bits))
		}
		if index, err := Parse(content, 20); err == nil && len(index.MergeShared(index)) < len(index.Entries) {
			t.Error("MergeShared dropped entries of the split index")
		}
	})
}
