package commonport

import (
	"bytes"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/iotest"

	"pgregory.net/rapid"

	"github.com/parecode/parecode/domain/common/text"
	_ "github.com/parecode/parecode/tests/seeded"
)

// readerOpener returns its reader for every path.
type readerOpener struct{ io.Reader }

func (r readerOpener) OpenFile(string) (io.ReadCloser, error) { return io.NopCloser(r), nil }

func collectBlocks(reader io.Reader, blockSize int) (bodies []string, err error) {
	err = ReadBlocks(readerOpener{reader}, "", blockSize, new(text.BlockSplitter), func(block text.Block) bool {
		bodies = append(bodies, string(block.Body))
		return true
	})
	return bodies, err
}

func TestReadBlocksYieldsWholeLines(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		body := strings.Join(rapid.SliceOf(rapid.SampledFrom([]string{"a", "word ", "é", "日", "😀", "\n", "\r\n"})).Draw(t, "text"), "")
		encoding := rapid.SampledFrom([]text.Encoding{text.NoBOM, text.UTF8BOM, text.UTF16LE, text.UTF16BE}).Draw(t, "encoding")
		raw := encoding.Encode([]byte(body))
		if decoded, detected := text.Decode(raw); string(decoded) != body || detected != encoding {
			t.Fatalf("Decode returned %q, %v", decoded, detected)
		}
		bodies, err := collectBlocks(iotest.HalfReader(bytes.NewReader(raw)), rapid.IntRange(1, 40).Draw(t, "blockSize"))
		if err != nil || strings.Join(bodies, "") != body {
			t.Fatalf("got %q, %v", bodies, err)
		}
		for _, block := range bodies[:len(bodies)-1] {
			if !strings.HasSuffix(block, "\n") {
				t.Fatalf("%q ends inside a line", block)
			}
		}
	})
}

func TestReadBlocksDecodesInvalidUTF16LikeDecode(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		units := rapid.SliceOf(rapid.SampledFrom([]string{"a\x00", "\n\x00", "\x3d\xd8", "\x01\xde", "\xe5\x65"})).Draw(t, "units")
		raw := []byte("\xff\xfe" + strings.Join(units, "") + rapid.SampledFrom([]string{"", "a"}).Draw(t, "oddByte"))
		expected, _ := text.Decode(raw)
		bodies, err := collectBlocks(iotest.OneByteReader(bytes.NewReader(raw)), rapid.IntRange(1, 40).Draw(t, "blockSize"))
		if err != nil || strings.Join(bodies, "") != string(expected) {
			t.Fatalf("got %q, %v; expected %q", bodies, err, expected)
		}
	})
}

type infiniteLineReader struct{}

func (infiniteLineReader) Read(buffer []byte) (int, error) {
	return copy(buffer, bytes.Repeat([]byte{'x'}, len(buffer))), nil
}

func TestReadBlocksReportsErrors(t *testing.T) {
	for expected, reader := range map[error]io.Reader{
		text.ErrBinary:      strings.NewReader(strings.Repeat("line\n", 20_000) + "\x00"),
		text.ErrLineTooLong: infiniteLineReader{},
		iotest.ErrTimeout:   iotest.TimeoutReader(strings.NewReader("a\n")),
	} {
		if _, err := collectBlocks(reader, 1024); !errors.Is(err, expected) {
			t.Errorf("got %v, expected %v", err, expected)
		}
	}
}
