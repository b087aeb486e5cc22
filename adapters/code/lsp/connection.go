package lsp

import (
	"bufio"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/textproto"
	"os/exec"
	"strconv"
	"sync"
	"time"
)

// maxMessageBytes bounds one message from a server.
const maxMessageBytes = 64 << 20

var errClosed = errors.New("the language server has exited")

type message struct {
	Version string          `json:"jsonrpc"`
	ID      json.RawMessage `json:"id,omitempty"`
	Method  string          `json:"method,omitempty"`
	Params  json.RawMessage `json:"params,omitempty"`
	Result  json.RawMessage `json:"result,omitempty"`
	Error   json.RawMessage `json:"error,omitempty"`
}

// Connection is JSON-RPC over the standard streams of a language server. It is
// safe for concurrent use. The server exits when its input closes, so it does not
// outlive this process.
type Connection struct {
	command *exec.Cmd
	input   io.WriteCloser
	// settings answers each item of workspace/configuration.
	settings json.RawMessage
	done     chan struct{}

	writeMutex sync.Mutex
	mutex      sync.Mutex
	lastID     int
	pending    map[string]chan message
}

// Connect starts command and initializes it for the directory root. settings is
// a JSON object, which serves as its initialization options and its configuration.
func Connect(ctx context.Context, command *exec.Cmd, root string, settings json.RawMessage) (*Connection, error) {
	input, inputError := command.StdinPipe()
	output, outputError := command.StdoutPipe()
	if err := errors.Join(inputError, outputError); err != nil {
		return nil, err
	}
	command.WaitDelay = time.Second
	if err := command.Start(); err != nil {
		return nil, err
	}
	c := &Connection{command: command, input: input, settings: settings, done: make(chan struct{}), pending: map[string]chan message{}}
	go c.readMessages(output)
	if _, err := c.Call(ctx, "initialize", newInitializeParams(root, settings)); err != nil {
		c.Close()
		return nil, err
	}
	c.Notify("initialized", struct{}{})
	return c, nil
}

// Close ends the server, and unblocks every call.
func (c *Connection) Close() {
	// Both fail if the server has already exited.
	_ = c.input.Close()
	_ = c.command.Process.Kill()
}

// IsClosed reports whether the server's output has ended.
func (c *Connection) IsClosed() bool {
	select {
	case <-c.done:
		return true
	default:
		return false
	}
}

// Call sends a request and returns its result.
func (c *Connection) Call(ctx context.Context, method string, params any) (json.RawMessage, error) {
	responses := make(chan message, 1)
	c.mutex.Lock()
	c.lastID++
	id := strconv.Itoa(c.lastID)
	c.pending[id] = responses
	c.mutex.Unlock()
	c.sendMessage(message{ID: json.RawMessage(id), Method: method, Params: encodeJSON(params)})
	select {
	case <-ctx.Done():
		return nil, ctx.Err()
	case <-c.done:
		return nil, errClosed
	case response := <-responses:
		if response.Error != nil {
			return nil, fmt.Errorf("%s: %s", method, response.Error)
		}
		return response.Result, nil
	}
}

// Notify sends a notification.
func (c *Connection) Notify(method string, params any) {
	c.sendMessage(message{Method: method, Params: encodeJSON(params)})
}

func encodeJSON(value any) json.RawMessage {
	encoded, _ := json.Marshal(value) // The protocol's types always encode.
	return encoded
}

func (c *Connection) sendMessage(m message) {
	m.Version = "2.0"
	body := encodeJSON(m)
	c.writeMutex.Lock()
	defer c.writeMutex.Unlock()
	if _, err := fmt.Fprintf(c.input, "Content-Length: %d\r\n\r\n%s", len(body), body); err != nil {
		c.Close()
	}
}

func (c *Connection) readMessages(output io.Reader) {
	reader := bufio.NewReader(output)
	for {
		m, err := readMessage(reader)
		if err != nil {
			break
		}
		if m.Method == "" {
			c.deliverResponse(m)
		} else if m.ID != nil {
			// Writing here could deadlock with a server that is writing too.
			go c.answerRequest(m)
		}
	}
	close(c.done)
	c.Close()
	_ = c.command.Wait() // The exit status changes nothing.
}

func readMessage(reader *bufio.Reader) (message, error) {
	header, err := textproto.NewReader(reader).ReadMIMEHeader()
	if err != nil {
		return message{}, err
	}
	length, err := strconv.Atoi(header.Get("Content-Length"))
	if err != nil || length < 0 || length > maxMessageBytes {
		return message{}, fmt.Errorf("invalid Content-Length %q", header.Get("Content-Length"))
	}
	body, err := io.ReadAll(io.LimitReader(reader, int64(length)))
	if err != nil {
		return message{}, err
	}
	var m message
	err = json.Unmarshal(body, &m)
	return m, err
}

func (c *Connection) deliverResponse(response message) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if responses, ok := c.pending[string(response.ID)]; ok {
		delete(c.pending, string(response.ID))
		responses <- response
	}
}

// answerRequest gives the configuration, and null for any other request.
func (c *Connection) answerRequest(request message) {
	result := json.RawMessage("null")
	var params struct{ Items []struct{} }
	if request.Method == "workspace/configuration" && json.Unmarshal(request.Params, &params) == nil {
		sections := make([]json.RawMessage, len(params.Items))
		for i := range sections {
			sections[i] = c.settings
		}
		result = encodeJSON(sections)
	}
	c.sendMessage(message{ID: request.ID, Result: result})
}
