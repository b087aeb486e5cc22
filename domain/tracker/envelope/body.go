package envelope

import (
	"bytes"
	"compress/zlib"
	"encoding/base64"
	"errors"
	"io"

	"github.com/parecode/parecode/domain/common/sizelimit"
	"github.com/parecode/parecode/domain/tracker/event"
)

// ReadEvent reads a body that is one event, with no envelope around it. The event may be
// a base64-encoded zlib stream, as legacy SDKs send it.
func ReadEvent(body io.Reader) (event.Batch, error) {
	raw, err := io.ReadAll(sizelimit.NewReader(body, "The event", MaxItemBytes))
	if err == nil && bytes.HasPrefix(raw, []byte("e")) { // the start of a zlib header in base64
		raw, err = decodeLegacyBody(raw)
	}
	if err != nil {
		return event.Batch{}, wrapReadError(err)
	}
	var r Reader
	err = r.addItem("event", string(raw))
	return r.batch, err
}

func decodeLegacyBody(encoded []byte) ([]byte, error) {
	decoded, err := base64.StdEncoding.AppendDecode(nil, encoded)
	if err != nil || bytes.HasPrefix(decoded, []byte("{")) {
		return decoded, err
	}
	inflated, err := zlib.NewReader(bytes.NewReader(decoded))
	if err != nil {
		return nil, err
	}
	return io.ReadAll(sizelimit.NewReader(inflated, "The event", MaxItemBytes))
}

// monitoredReader records whether a read failed, which distinguishes a truncated or
// oversized request from malformed framing.
type monitoredReader struct {
	reader    io.Reader
	hasFailed bool
}

func (r *monitoredReader) Read(buffer []byte) (int, error) {
	n, err := r.reader.Read(buffer)
	r.hasFailed = r.hasFailed || (err != nil && !errors.Is(err, io.EOF))
	return n, err
}
