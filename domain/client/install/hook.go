package install

import (
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/client/settings"
)

// HookArgs are the arguments of the hook command.
const HookArgs = "hook session-start"

const hookArgsJSON = `["hook","session-start"]`

// Hook is a command hook in Claude Code's settings. With Args, the client runs
// Command directly. Without, Command is a shell command line, which is the form
// that version 0.1 wrote.
type Hook struct {
	Command string   `json:"command"`
	Args    []string `json:"args"`
}

// NeedsShell reports whether the client passes h.Command to a shell.
func (h Hook) NeedsShell() bool { return h.Args == nil }

func (h Hook) String() string {
	if h.NeedsShell() {
		return h.Command
	}
	return FormatCommandLine(h.Command, h.Args...)
}

// ParseProgram returns the program of a hook that init wrote, in either form. It
// returns false for other arguments or any other shell syntax.
func (h Hook) ParseProgram() (string, bool) {
	if !h.NeedsShell() {
		return h.Command, slices.Equal(h.Args, strings.Fields(HookArgs))
	}
	program := strings.TrimSuffix(h.Command, " "+HookArgs)
	if len(program) > 1 && program[0] == '\'' {
		program = strings.ReplaceAll(program[1:len(program)-1], `'\''`, "'")
	}
	return program, quoteShellWord(program)+" "+HookArgs == h.Command
}

// runsParecode reports whether h runs the hook of program, or of a parecode binary
// at any path. It rejects another tool's hook with the same arguments, and
// compound commands.
func (h Hook) runsParecode(program string) bool {
	word, ok := strings.CutSuffix(strings.TrimSpace(h.String()), " "+HookArgs)
	if parsedProgram, isParsed := h.ParseProgram(); isParsed {
		word = parsedProgram
	} else if !ok || strings.ContainsAny(word, ";&|\n") {
		return false
	}
	return word == program || strings.Contains(path.Base(strings.ReplaceAll(word, `\`, "/")), Name)
}

// NewHookEntry returns the SessionStart hook that runs program without a shell.
func NewHookEntry(program string) Entry {
	groups := settings.Path{"hooks", "SessionStart"}
	command := settings.QuoteString(program)
	return jsonEntry{
		name:       "SessionStart hook",
		insertPath: groups.Join(settings.AppendSegment),
		value:      `{"hooks":[{"type":"command","command":` + command + `,"args":` + hookArgsJSON + `,"timeout":5}]}`,
		find: func(document *settings.JSON) settings.Path {
			for i := range document.CountItems(groups) {
				hooks := groups.Join(strconv.Itoa(i), "hooks")
				for j := range document.CountItems(hooks) {
					path := hooks.Join(strconv.Itoa(j))
					if found, _ := settings.DecodeValue[Hook](document, path); found.runsParecode(program) {
						return path
					}
				}
			}
			return nil
		},
		update: func(document *settings.JSON, path settings.Path) error {
			if found, _ := settings.DecodeValue[Hook](document, path); !slices.Equal(found.Args, strings.Fields(HookArgs)) {
				if err := document.SetValue(path.Join("args"), hookArgsJSON); err != nil {
					return err
				}
			}
			return document.SetValue(path.Join("command"), command)
		},
		getDeletePath: func(document *settings.JSON, path settings.Path) settings.Path {
			// A group with a matcher but no hooks is invalid.
			if document.CountItems(path[:len(path)-1]) == 1 {
				return path[:len(path)-2]
			}
			return path
		},
	}
}
