package ingesthttp

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net/http"
	"strings"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zlib"
	"github.com/klauspost/compress/zstd"
	"golang.org/x/sync/semaphore"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/sizelimit"
)

// Limits on a request's body, in bytes.
const (
	maxRequestBytes      = 100 << 20
	maxDecompressedBytes = 200 << 20
)

const (
	// A body is small if it is below this size both before and after decompression.
	maxSmallBodyBytes = 64 << 10
	// smallBodyMemoryBytes is the memory budget shared by all small bodies in progress.
	smallBodyMemoryBytes = 16 << 20
	// Decompressing any body, or processing a large one, may take about 20 MiB, so each
	// slot pool admits only this many such requests concurrently.
	slotsPerPool = 2
	// maxZstdWindowBytes is the largest window that RFC 9659 allows over HTTP.
	maxZstdWindowBytes = 8 << 20
)

var errBusy = fault.Unavailable.Errorf("The server is too busy to take more requests.")

// openBody returns the decompressed body, and a function that releases its resources.
// It calls onReceived as soon as a small body has been received in full.
func (h *handler) openBody(ctx context.Context, r *http.Request, onReceived func()) (body io.Reader, release func(), err error) {
	rawBody := sizelimit.NewReader(r.Body, "The request", maxRequestBytes)
	if r.ContentLength > maxRequestBytes {
		return nil, nil, sizelimit.NewError("The request", maxRequestBytes)
	}
	prefix, err := readPrefix(rawBody)
	if err != nil {
		return nil, nil, err
	}
	encoding := strings.ToLower(strings.TrimSpace(r.Header.Get("Content-Encoding")))
	if len(prefix) < maxSmallBodyBytes {
		onReceived()
		if encoding == "" {
			return h.openSmallBody(ctx, prefix)
		}
		return h.decompressBody(ctx, h.smallBodySlots, encoding, bytes.NewReader(prefix))
	}
	// A large body takes a slot only once it is complete, so a stalled upload blocks no other.
	spool, err := h.spoolBody(io.MultiReader(bytes.NewReader(prefix), rawBody))
	if err != nil {
		return nil, nil, err
	}
	body, releaseBody, err := h.decompressBody(ctx, h.largeBodySlots, encoding, spool.file)
	if err != nil {
		spool.discard()
		return nil, nil, err
	}
	return body, func() {
		releaseBody()
		spool.discard()
	}, nil
}

// decompressBody is openBody for a complete body, which needs one of slots.
func (h *handler) decompressBody(ctx context.Context, slots *semaphore.Weighted, encoding string, received io.Reader) (body io.Reader, release func(), err error) {
	if err := slots.Acquire(ctx, 1); err != nil {
		return nil, nil, errBusy
	}
	decompressor, err := newDecompressor(encoding, received)
	if err != nil {
		slots.Release(1)
		return nil, nil, err
	}
	release = func() {
		decompressor.Close()
		slots.Release(1)
	}
	decompressed := sizelimit.NewReader(decompressor, "The decompressed request", maxDecompressedBytes)
	prefix, err := readPrefix(decompressed)
	if err == nil && len(prefix) == maxSmallBodyBytes {
		return io.MultiReader(bytes.NewReader(prefix), decompressed), release, nil
	}
	release()
	if err != nil {
		return nil, nil, err
	}
	return h.openSmallBody(ctx, prefix)
}

// openSmallBody waits until the memory budget allows body to be processed. The cost
// depends more on the number of JSON objects than on the size.
func (h *handler) openSmallBody(ctx context.Context, body []byte) (io.Reader, func(), error) {
	const perByte, perObject = 8, 600
	cost := int64(min(perByte*len(body)+perObject*bytes.Count(body, []byte("{")), smallBodyMemoryBytes))
	if err := h.smallBodyMemory.Acquire(ctx, cost); err != nil {
		return nil, nil, errBusy
	}
	return bytes.NewReader(body), func() { h.smallBodyMemory.Release(cost) }, nil
}

// readPrefix returns the first maxSmallBodyBytes of a body, or all of a small one.
func readPrefix(r io.Reader) ([]byte, error) {
	prefix, err := io.ReadAll(io.LimitReader(r, maxSmallBodyBytes))
	if err != nil {
		return nil, wrapReadError(err)
	}
	return prefix, nil
}

func newDecompressor(encoding string, body io.Reader) (r io.ReadCloser, err error) {
	switch encoding {
	case "", "identity":
		r = io.NopCloser(body)
	case "gzip", "x-gzip":
		r, err = gzip.NewReader(body)
	case "deflate":
		r, err = zlib.NewReader(body)
	case "br":
		r = io.NopCloser(brotli.NewReader(body))
	case "zstd":
		var decoder *zstd.Decoder
		if decoder, err = zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxMemory(maxZstdWindowBytes)); err == nil {
			r = decoder.IOReadCloser()
		}
	default:
		return nil, fault.Invalid.Errorf("The Content-Encoding must be gzip, deflate, br or zstd.")
	}
	if err != nil {
		return nil, wrapReadError(err)
	}
	return r, nil
}

func wrapReadError(err error) error {
	if errors.Is(err, zstd.ErrDecoderSizeExceeded) || errors.Is(err, zstd.ErrWindowSizeExceeded) {
		return fault.TooLarge.Errorf("The zstd window is over %d MiB.", maxZstdWindowBytes>>20)
	}
	return fault.Invalid.Errorf("The body is truncated, or does not match its Content-Encoding: %w.", err)
}
