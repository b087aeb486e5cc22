package text

import (
	"bytes"
	"slices"

	"golang.org/x/text/encoding"

	"github.com/parecode/parecode/domain/common/fault"
)

// Errors from BlockSplitter.Advance.
var (
	ErrBinary      = fault.Invalid.Errorf("it is a binary file")
	ErrLineTooLong = fault.TooLarge.Errorf("it has a line longer than the limit of %d MiB", MaxBytes>>20)
)

// SourceBlockSize is large enough to hold any hand-written file in one block,
// which parsing its declarations requires.
const SourceBlockSize = 4 << 20

// headerSize bounds the first read. Most binary files have a NUL within it.
const headerSize = 32 << 10

// Block is a sequence of whole lines of decoded text.
type Block struct {
	Body []byte
	// IsLast reports that the block ends the file.
	IsLast bool
}

// BlockSplitter decodes a file of any size and splits it into blocks, reusing
// one buffer. The caller does the I/O: it calls Reset for each file, then
// alternates between filling InputBuffer and calling Advance. A BlockSplitter
// is not safe for concurrent use.
type BlockSplitter struct {
	buffer    []byte
	blockSize int
	// targetSize is the length of buffer at which the next block is split off.
	targetSize int
	// emittedSize is the length of the previous block, which is still in buffer.
	emittedSize      int
	isEncodingKnown  bool
	decoder          *encoding.Decoder // nil unless the file is UTF-16
	undecodedPending []byte
}

// Reset starts a new file, whose blocks have about blockSize bytes. A smaller
// file is a single block.
func (s *BlockSplitter) Reset(blockSize int) {
	*s = BlockSplitter{buffer: s.buffer[:0], blockSize: blockSize, targetSize: blockSize}
}

// InputBuffer returns the non-empty slice that receives the next bytes of the
// file. It invalidates the previous block.
func (s *BlockSplitter) InputBuffer() []byte {
	if s.emittedSize > 0 {
		s.buffer = s.buffer[:copy(s.buffer, s.buffer[s.emittedSize:])]
		s.targetSize = len(s.buffer) + s.blockSize
		s.emittedSize = 0
	}
	limit := s.targetSize
	if !s.isEncodingKnown {
		limit = max(min(headerSize, limit), len(byteOrderMarks[UTF8BOM]))
	}
	length := len(s.buffer)
	if length == cap(s.buffer) {
		s.buffer = slices.Grow(s.buffer, min(max(length, 64<<10), limit-length))
	}
	return s.buffer[length:min(cap(s.buffer), limit)]
}

// Advance consumes the first byteCount bytes of InputBuffer and returns the next
// block, if isComplete. When atEOF is set, the block is always complete and the
// last. A NUL anywhere is ErrBinary, which invalidates the earlier blocks too.
func (s *BlockSplitter) Advance(byteCount int, atEOF bool) (block Block, isComplete bool, err error) {
	inputStart := len(s.buffer)
	s.buffer = s.buffer[:inputStart+byteCount]
	if !s.isEncodingKnown {
		if len(s.buffer) < len(byteOrderMarks[UTF8BOM]) && !atEOF {
			return Block{}, false, nil
		}
		s.consumeByteOrderMark()
		inputStart = 0
	}
	if s.decoder != nil {
		s.decodeInput(inputStart, atEOF)
	}
	switch {
	case IsBinary(s.buffer[inputStart:]):
		return Block{}, false, ErrBinary
	case atEOF:
		return Block{Body: s.buffer, IsLast: true}, true, nil
	case len(s.buffer) < s.targetSize:
		return Block{}, false, nil
	}
	s.emittedSize = bytes.LastIndexByte(s.buffer, '\n') + 1
	if s.emittedSize > 0 {
		return Block{Body: s.buffer[:s.emittedSize]}, true, nil
	}
	if len(s.buffer) > MaxBytes {
		return Block{}, false, ErrLineTooLong
	}
	s.targetSize = min(2*len(s.buffer), MaxBytes+1)
	return Block{}, false, nil
}

func (s *BlockSplitter) consumeByteOrderMark() {
	fileEncoding := DetectEncoding(s.buffer)
	s.buffer = slices.Delete(s.buffer, 0, len(byteOrderMarks[fileEncoding]))
	if codec := fileEncoding.getCodec(); codec != nil {
		s.decoder = codec.NewDecoder()
	}
	s.isEncodingKnown = true
}

// decodeInput replaces the UTF-16 in buffer[inputStart:] with UTF-8. An
// incomplete final character stays in undecodedPending until the next call.
func (s *BlockSplitter) decodeInput(inputStart int, atEOF bool) {
	s.undecodedPending = append(s.undecodedPending, s.buffer[inputStart:]...)
	input := s.undecodedPending
	// A 2-byte code unit, or an odd final byte, decodes to at most 3 bytes.
	s.buffer = slices.Grow(s.buffer[:inputStart], 3*(len(input)/2+1))
	// The only possible error is transform.ErrShortSrc, for an incomplete character.
	outputSize, consumedSize, _ := s.decoder.Transform(s.buffer[inputStart:cap(s.buffer)], input, atEOF)
	s.buffer = s.buffer[:inputStart+outputSize]
	s.undecodedPending = slices.Delete(input, 0, consumedSize)
}
