package commonport

import (
	"bytes"
	"io"
)

// BinaryOpener opens a binary file as text, in which each NUL is a line end.
type BinaryOpener struct{ Opener FileOpener }

// OpenFile implements FileOpener.
func (o BinaryOpener) OpenFile(path string) (io.ReadCloser, error) {
	file, err := o.Opener.OpenFile(path)
	return nulReplacer{file}, err
}

type nulReplacer struct{ io.ReadCloser }

func (r nulReplacer) Read(buffer []byte) (int, error) {
	byteCount, err := r.ReadCloser.Read(buffer)
	for rest := buffer[:byteCount]; ; {
		index := bytes.IndexByte(rest, 0)
		if index < 0 {
			break
		}
		for ; index < len(rest) && rest[index] == 0; index++ {
			rest[index] = '\n'
		}
		rest = rest[index:]
	}
	return byteCount, err
}
