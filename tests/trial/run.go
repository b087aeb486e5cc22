package main

import (
	"cmp"
	"context"
	"encoding/json/jsontext"
	"encoding/json/v2"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
)

// The arms of a trial.
const (
	shellArm    = "shell"
	parecodeArm = "parecode"
)

// toolCall is one call by the model, with its result.
type toolCall struct {
	Tool   string         `json:"tool"`
	Input  jsontext.Value `json:"input"`
	Result string         `json:"result"`
}

// transcript is the log of a run.
type transcript struct {
	Task string `json:"task"`
	Kind string `json:"kind"`
	Arm  string `json:"arm"`
	// Parecode is the path of the binary, and Preamble is what it adds to the
	// prompt: the hook's directive, the server's instructions and the tools. In
	// the shell arm, Preamble is empty or shellAdvice.
	Parecode string       `json:"parecode,omitempty"`
	Preamble string       `json:"preamble,omitempty"`
	Prompt   string       `json:"prompt"`
	Turns    [][]toolCall `json:"turns"`
	// Answer is the final message, and Failure the output of a failed check.
	Answer     string `json:"answer"`
	IsFinished bool   `json:"finished"`
	Failure    string `json:"failure,omitempty"`
}

// run is the directory with one run's repository and transcript.
type run struct{ directory string }

func (r run) getRepository() string     { return filepath.Join(r.directory, "repository") }
func (r run) getAnswerPath() string     { return filepath.Join(r.directory, "answer.txt") }
func (r run) getTranscriptPath() string { return filepath.Join(r.directory, "transcript.json") }

func (r run) readTranscript() (transcript, error) {
	var log transcript
	content, err := os.ReadFile(r.getTranscriptPath())
	if err != nil {
		return log, err
	}
	err = json.Unmarshal(content, &log)
	return log, err
}

func (r run) readUnfinishedTranscript() (transcript, error) {
	log, err := r.readTranscript()
	if err == nil && log.IsFinished {
		return log, fmt.Errorf("the run in %s is finished", r.directory)
	}
	return log, err
}

func (r run) writeTranscript(log transcript) error {
	content, err := json.Marshal(log, jsontext.AllowInvalidUTF8(true))
	if err != nil {
		return err
	}
	return os.WriteFile(r.getTranscriptPath(), content, 0o644)
}

func (r run) runWithAnswer(ctx context.Context, script string) error {
	return runScript(ctx, r.getRepository(), script, "ANSWER="+r.getAnswerPath())
}

type runArgument struct {
	Directory string `arg:"" type:"path" help:"The run's directory."`
}

func (a runArgument) getRun() run { return run{directory: a.Directory} }

type startCommand struct {
	runArgument
	Task     string `arg:"" help:"A name in tests/trial/tasks."`
	Parecode string `xor:"arm" type:"existingfile" help:"The parecode binary. Without it, the run is in the shell arm."`
	Advice   bool   `xor:"arm" help:"Give the shell arm advice like parecode's directive, to measure the tools apart from it."`
}

// shellAdvice asks for the same economy as parecode's directive, with the shell's tools.
const shellAdvice = `
Turns and lines read are the cost: aim for 3 turns and under 300 lines.
- First, one grep for a few specific patterns. Act on that if you can. Else read just the missing functions, never whole files or lines already shown.
- Send all edits in one turn, with short old_strings, and any check in the same turn. No diff or search after it.
`

func (c startCommand) Run(ctx context.Context) error {
	t, err := loadTask(c.Task)
	if err != nil {
		return fmt.Errorf("%w. The tasks are %s", err, strings.Join(listTaskNames(), ", "))
	}
	r := c.getRun()
	if err := t.prepareRepository(ctx, r.getRepository()); err != nil {
		return err
	}
	log := transcript{Task: c.Task, Kind: t.Kind, Arm: shellArm, Prompt: strings.TrimSpace(t.Prompt)}
	if c.Advice {
		log.Preamble = shellAdvice
	}
	if c.Parecode != "" {
		log.Arm = parecodeArm
		log.Parecode = c.Parecode
		log.Preamble, err = r.readPreamble(ctx, c.Parecode)
	}
	if err != nil {
		return err
	}
	return r.writeTranscript(log)
}

type promptCommand struct{ runArgument }

const promptTemplate = `You are a coding agent working in a repository. Paths are relative to its root.

Each turn is one command, with a JSON list of tool calls. The calls of a turn run in order:

%[1]s turn %[2]s <<'END'
[{"tool": "NAME", "input": {...}}, ...]
END

When the task is done, send your final message to the user, briefly:

%[1]s finish %[2]s <<'END'
...
END

# Tools
%[3]s%[4]s
# Task
%[5]s
`

func (c promptCommand) Run(s streams) error {
	log, err := c.getRun().readUnfinishedTranscript()
	if err != nil {
		return err
	}
	_, err = fmt.Fprintf(s.output, promptTemplate, os.Args[0], c.Directory, nativeToolDescriptions, log.Preamble, log.Prompt)
	return err
}

type turnCommand struct{ runArgument }

func (c turnCommand) Run(ctx context.Context, s streams) error {
	r := c.getRun()
	log, err := r.readUnfinishedTranscript()
	if err != nil {
		return err
	}
	// A client's API guarantees well-formed calls, so malformed JSON costs nothing.
	var calls []toolCall
	if err := json.UnmarshalRead(s.input, &calls); err != nil || len(calls) == 0 {
		return errors.Join(errors.New(`send a JSON list of {"tool", "input"}; nothing was executed`), err)
	}
	var results strings.Builder
	for i := range calls {
		call := &calls[i]
		_ = call.Input.Compact() // It was just parsed.
		if log.Arm == parecodeArm && strings.HasPrefix(call.Tool, "Parecode") {
			call.Result, err = r.callParecode(ctx, *call)
		} else {
			call.Result = callNativeTool(ctx, r.getRepository(), *call)
		}
		if err != nil {
			return err
		}
		fmt.Fprintf(&results, "--- %s\n%s\n", call.Tool, call.Result)
	}
	log.Turns = append(log.Turns, calls)
	if err := r.writeTranscript(log); err != nil {
		return err
	}
	return r.printPage(s.output, results.String())
}

// maxPageBytes keeps a turn's results under the limit of the shell tool through
// which the model runs this program. A real client has no limit on a whole turn.
const maxPageBytes = 28_000

func (r run) getUnreadPath() string { return filepath.Join(r.directory, "unread.txt") }

// printPage prints the first page of results, and stores the rest for moreCommand.
func (r run) printPage(output io.Writer, results string) error {
	end := len(results)
	if end > maxPageBytes {
		end = cmp.Or(strings.LastIndexByte(results[:maxPageBytes], '\n')+1, maxPageBytes)
	}
	fmt.Fprint(output, results[:end])
	if end < len(results) {
		fmt.Fprintf(output, "[These results continue. Run: %s more %s]\n", os.Args[0], r.directory)
	}
	return os.WriteFile(r.getUnreadPath(), []byte(results[end:]), 0o644)
}

type moreCommand struct{ runArgument }

func (c moreCommand) Run(s streams) error {
	unread, err := os.ReadFile(c.getRun().getUnreadPath())
	if err != nil {
		return err
	}
	return c.getRun().printPage(s.output, string(unread))
}

type finishCommand struct{ runArgument }

func (c finishCommand) Run(ctx context.Context, s streams) error {
	r := c.getRun()
	log, err := r.readUnfinishedTranscript()
	if err != nil {
		return err
	}
	t, err := loadTask(log.Task)
	if err != nil {
		return err
	}
	answer, err := io.ReadAll(s.input)
	if err != nil {
		return err
	}
	if err := os.WriteFile(r.getAnswerPath(), answer, 0o644); err != nil {
		return err
	}
	r.stopServer(ctx)
	log.Answer = string(answer)
	log.IsFinished = true
	if err := r.runWithAnswer(ctx, t.Check); err != nil {
		log.Failure = err.Error()
	}
	fmt.Fprintln(s.output, "Recorded.")
	return r.writeTranscript(log)
}
