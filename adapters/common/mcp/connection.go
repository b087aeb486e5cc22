package mcp

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"regexp"
	"sync"
	"time"

	"github.com/modelcontextprotocol/go-sdk/jsonrpc"
	sdk "github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/rs/zerolog"
)

const (
	maxMessageBytes = 64 << 20
	// drainTimeout is how long pending calls may run after the client closes its
	// output.
	drainTimeout = 5 * time.Second
)

// connection is a transport with one JSON-RPC message per line. The SDK's
// transport stops the server at the first malformed line and drops pending
// replies at EOF. This one replies to the line with an error, and waits for
// pending replies.
type connection struct {
	in        *bufio.Reader
	log       zerolog.Logger
	incoming  chan jsonrpc.Message
	closed    chan struct{}
	closeOnce sync.Once

	mu       sync.Mutex // guards out and pending
	out      io.Writer
	pending  map[jsonrpc.ID]bool
	answered chan struct{}
}

func newConnection(in io.Reader, out io.Writer, log zerolog.Logger) *connection {
	return &connection{
		in: bufio.NewReaderSize(in, 64<<10), out: out, log: log, pending: map[jsonrpc.ID]bool{},
		incoming: make(chan jsonrpc.Message), closed: make(chan struct{}), answered: make(chan struct{}, 1),
	}
}

func (c *connection) Connect(context.Context) (sdk.Connection, error) {
	go c.receiveMessages()
	return c, nil
}

func (c *connection) receiveMessages() {
	defer close(c.incoming)
	defer c.waitForPendingCalls()
	for more := true; more; {
		var line []byte
		line, more = c.readLine()
		if len(bytes.TrimSpace(line)) == 0 {
			continue
		}
		if len(line) > maxMessageBytes {
			c.writeParseError(line, fmt.Sprintf("the message is over the limit of %d MiB; split the call", maxMessageBytes>>20))
			continue
		}
		message, err := jsonrpc.DecodeMessage(line)
		if err != nil {
			c.writeParseError(line, "the line is not one JSON-RPC message")
			continue
		}
		if req, ok := message.(*jsonrpc.Request); ok && req.IsCall() && req.Method != "subscriptions/listen" {
			c.mu.Lock()
			c.pending[req.ID] = true
			c.mu.Unlock()
		}
		select {
		case c.incoming <- message:
		case <-c.closed:
			return
		}
	}
}

// readLine returns the next line; more is false at the end of input. It
// truncates an oversized line to just over maxMessageBytes.
func (c *connection) readLine() (line []byte, more bool) {
	for {
		part, err := c.in.ReadSlice('\n')
		if len(line) <= maxMessageBytes {
			line = append(line, part...)
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return line, err == nil
		}
	}
}

// writeParseError replies to line with a parse error. It uses the request's id
// if that is in the first 200 bytes, and null otherwise.
func (c *connection) writeParseError(line []byte, reason string) {
	c.log.Warn().Msg(reason)
	id := []byte("null")
	leadingID := regexp.MustCompile(`^\s*\{[^{]*"id"\s*:\s*(\d+|"[\w-]*")`)
	if found := leadingID.FindSubmatch(line[:min(len(line), 200)]); found != nil {
		id = found[1]
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	// Ignore a write error: a client that stops reading also closes the input.
	_, _ = fmt.Fprintf(c.out, `{"jsonrpc":"2.0","id":%s,"error":{"code":%d,"message":%q}}`+"\n", id, jsonrpc.CodeParseError, "Error: "+reason)
}

func (c *connection) waitForPendingCalls() {
	for deadline := time.After(drainTimeout); ; {
		c.mu.Lock()
		pendingCount := len(c.pending)
		c.mu.Unlock()
		if pendingCount == 0 {
			return
		}
		select {
		case <-c.answered:
		case <-deadline:
			return
		}
	}
}

func (c *connection) Read(ctx context.Context) (jsonrpc.Message, error) {
	select {
	case message, ok := <-c.incoming:
		if ok {
			return message, nil
		}
	case <-c.closed:
	case <-ctx.Done():
		return nil, ctx.Err()
	}
	return nil, io.EOF
}

func (c *connection) Write(_ context.Context, message jsonrpc.Message) error {
	data, err := jsonrpc.EncodeMessage(message)
	if err != nil {
		return err
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	_, err = c.out.Write(append(data, '\n'))
	if response, ok := message.(*jsonrpc.Response); ok {
		delete(c.pending, response.ID)
		select {
		case c.answered <- struct{}{}:
		default:
		}
	}
	return err
}

func (c *connection) Close() error {
	c.closeOnce.Do(func() { close(c.closed) })
	return nil
}

func (*connection) SessionID() string { return "" }
