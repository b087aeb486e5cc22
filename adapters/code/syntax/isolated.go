package syntax

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"runtime/debug"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/common/fault"
)

// WorkerCommand is the command-line argument for which a program must call RunWorker.
const WorkerCommand = "syntax-worker"

const (
	checkTimeout  = 5 * time.Second
	maxStackBytes = 64 << 20 // tens of thousands of nesting levels
	// exitTimeout is the worker's exit code when a check times out.
	exitTimeout = 124
)

// workerRequest asks the worker to check one file.
type workerRequest struct {
	Path    string
	Content []byte
}

// workerResponse answers a workerRequest. It is the zero value if the file parses.
type workerResponse struct {
	SyntaxError *edit.SyntaxError
	// TooDeep is set if the file exceeds the parser's own nesting limit.
	TooDeep bool
}

// RunWorker serves the requests of an IsolatedChecker from input until EOF. The
// process exits if a check exceeds checkTimeout or maxStackBytes.
func RunWorker(input io.Reader, output io.Writer) { runWorkerWithTimeout(checkTimeout, input, output) }

func runWorkerWithTimeout(timeout time.Duration, input io.Reader, output io.Writer) {
	debug.SetMaxStack(maxStackBytes)
	requests := json.NewDecoder(input)
	responses := json.NewEncoder(output)
	// The first response answers no request: it signals that the worker is ready.
	var response workerResponse
	for responses.Encode(response) == nil {
		var request workerRequest
		if requests.Decode(&request) != nil {
			return
		}
		timer := time.AfterFunc(timeout, func() { os.Exit(exitTimeout) })
		err := selectParser(request.Path, request.Content).check(request.Content)
		timer.Stop()
		response.SyntaxError, _ = errors.AsType[*edit.SyntaxError](err)
		response.TooDeep = errors.Is(err, fault.TooLarge)
	}
}

// IsolatedChecker implements codeport.SyntaxChecker for untrusted files. A few
// hundred bytes can take a parser exponential time, and a few hundred thousand
// can overflow its stack. Go can neither cancel the first nor recover from the
// second, so such parsers run in a worker process.
//
// The worker is this executable, started on first use with WorkerCommand. It
// exits when this process does. The zero value is ready for concurrent use.
type IsolatedChecker struct {
	mu     sync.Mutex
	worker *workerProcess
}

// CheckSyntax is like InProcessChecker.CheckSyntax, but returns fault.Timeout if
// the parser exceeds checkTimeout and fault.Unavailable if it crashes.
func (c *IsolatedChecker) CheckSyntax(ctx context.Context, path string, content []byte) error {
	if err := ctx.Err(); err != nil {
		return err
	}
	parser := selectParser(path, content)
	if !parser.needsIsolation {
		return parser.check(content)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	if err := ctx.Err(); err != nil { // the wait for the lock can be long
		return err
	}
	request := workerRequest{Path: path, Content: content}
	sent := c.sendRequest(request)
	if !sent { // an idle worker may have been killed
		sent = c.sendRequest(request)
	}
	if !sent { // no worker starts; a small risk is better than no check
		return parser.check(content)
	}
	var response workerResponse
	if c.worker.responses.Decode(&response) != nil {
		if c.stopWorker() == exitTimeout {
			return fault.Timeout.Errorf("the syntax check of %s exceeded the timeout of %s", path, checkTimeout)
		}
		return fault.Unavailable.Errorf("the syntax worker exited while parsing %s", path)
	}
	if response.TooDeep {
		return fault.TooLarge.Errorf("%s exceeds the parser's nesting limit", path)
	}
	if response.SyntaxError != nil {
		return response.SyntaxError
	}
	return nil
}

// sendRequest starts a worker if there is none, and reports whether request was written to it.
func (c *IsolatedChecker) sendRequest(request workerRequest) bool {
	var err error
	if c.worker == nil {
		c.worker, err = startWorker()
		if err != nil {
			return false
		}
		err = c.worker.responses.Decode(new(workerResponse))
	}
	if err != nil || c.worker.requests.Encode(request) != nil {
		c.stopWorker()
		return false
	}
	return true
}

// stopWorker kills the worker, waits for it and returns its exit code.
func (c *IsolatedChecker) stopWorker() int {
	cmd := c.worker.cmd
	c.worker = nil
	_ = cmd.Process.Kill() // it has most likely exited already
	_ = cmd.Wait()
	return cmd.ProcessState.ExitCode()
}

type workerProcess struct {
	cmd       *exec.Cmd
	requests  *json.Encoder
	responses *json.Decoder
}

func startWorker() (*workerProcess, error) {
	executable, err := os.Executable()
	if err != nil {
		return nil, err
	}
	cmd := exec.Command(executable, WorkerCommand)
	stdin, stdinErr := cmd.StdinPipe()
	stdout, stdoutErr := cmd.StdoutPipe()
	if err := errors.Join(stdinErr, stdoutErr, cmd.Start()); err != nil {
		return nil, err
	}
	return &workerProcess{cmd: cmd, requests: json.NewEncoder(stdin), responses: json.NewDecoder(stdout)}, nil
}
