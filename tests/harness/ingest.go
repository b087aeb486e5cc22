package harness

import (
	"bytes"
	"crypto/sha256"
	"fmt"
	"io"
	"net/http"
	"path/filepath"
	"sync/atomic"
	"testing"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/errgroup"

	"github.com/parecode/parecode/adapters/code/userdirs"
)

// DatabasePath is the path of the user's embedded tracker.
func (u User) DatabasePath() string {
	return filepath.Join(userdirs.GetDataDirectory(u.Home, "parsemend"), "tracker.db")
}

// GetEndpoint returns project's envelope URL, including its DSN key.
func (server TrackerServer) GetEndpoint(tb testing.TB, project string) string {
	tb.Helper()
	dsn := server.getDSN(tb, project)
	return "http://" + server.address + "/api" + dsn.Path + "/envelope/?sentry_key=" + dsn.User.Username()
}

// GenerateEventID returns the nth of a deterministic series of IDs that, like an
// SDK's, are unordered.
func GenerateEventID(n int) string { return fmt.Sprintf("%x", sha256.Sum256(fmt.Append(nil, n)))[:32] }

// Encodings are the values of Content-Encoding that SDKs send.
var Encodings = []string{"", "gzip", "deflate", "br", "zstd"}

// Compress joins parts and encodes them.
func Compress(encoding string, parts ...[]byte) []byte {
	var out bytes.Buffer
	var w io.WriteCloser
	switch encoding {
	case "gzip":
		w = gzip.NewWriter(&out)
	case "deflate":
		w = zlib.NewWriter(&out)
	case "br":
		w = brotli.NewWriterOptions(&out, brotli.WriterOptions{Quality: 2, LGWin: 22})
	case "zstd":
		w, _ = zstd.NewWriter(&out, zstd.WithEncoderConcurrency(1), zstd.WithEncoderLevel(zstd.SpeedFastest)) // The options are valid.
	default:
		return bytes.Join(parts, nil)
	}
	for _, part := range parts {
		_, _ = w.Write(part) // Writing to a bytes.Buffer cannot fail.
	}
	_ = w.Close()
	return out.Bytes()
}

// LoadGenerator posts RequestCount bodies to Endpoint over ConnectionCount
// connections.
type LoadGenerator struct {
	Endpoint, Encoding            string
	ConnectionCount, RequestCount int
	Body                          func(n int) []byte
}

// Run sends the requests and calls onResponse, concurrently, with each request's
// index and status. A sender stops when its connection fails.
func (g LoadGenerator) Run(onResponse func(n, status int)) error {
	client := &http.Client{Transport: &http.Transport{MaxIdleConnsPerHost: g.ConnectionCount}}
	defer client.CloseIdleConnections()
	var sent atomic.Int64
	var senders errgroup.Group
	for range g.ConnectionCount {
		senders.Go(func() error {
			for n := int(sent.Add(1) - 1); n < g.RequestCount; n = int(sent.Add(1) - 1) {
				request, err := http.NewRequest(http.MethodPost, g.Endpoint, bytes.NewReader(g.Body(n)))
				if err != nil {
					return err
				}
				request.Header.Set("Content-Encoding", g.Encoding)
				response, err := client.Do(request)
				if err != nil {
					return err
				}
				_, _ = io.Copy(io.Discard, response.Body) // Draining the body lets the connection be reused.
				response.Body.Close()
				onResponse(n, response.StatusCode)
			}
			return nil
		})
	}
	return senders.Wait()
}

// URL returns the server's base URL.
func (server TrackerServer) URL() string { return "http://" + server.address }
