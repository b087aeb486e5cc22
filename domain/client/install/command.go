package install

import (
	"path"
	"strings"
	"unicode"
)

// Server is the command and environment with which a client starts an MCP server.
type Server struct {
	Command string            `json:"command" toml:"command"`
	Args    []string          `json:"args"    toml:"args"`
	Env     map[string]string `json:"env"     toml:"env"`
}

// HasParecodeArgs reports whether Args starts with "mcp". Parecode for Node
// registers under the same name, with other arguments.
func (s Server) HasParecodeArgs() bool { return len(s.Args) > 0 && s.Args[0] == "mcp" }

func (s Server) String() string { return FormatCommandLine(s.Command, s.Args...) }

const serverArgs = `["mcp"]`

// FormatCommandLine quotes program and args for a POSIX shell.
func FormatCommandLine(program string, args ...string) string {
	words := []string{quoteShellWord(program)}
	for _, arg := range args {
		words = append(words, quoteShellWord(arg))
	}
	return strings.Join(words, " ")
}

func quoteShellWord(s string) string {
	needsQuoting := func(r rune) bool {
		return !unicode.IsLetter(r) && !unicode.IsDigit(r) && !strings.ContainsRune("/._-+:@", r)
	}
	if s != "" && !strings.ContainsFunc(s, needsQuoting) {
		return s
	}
	return "'" + strings.ReplaceAll(s, "'", `'\''`) + "'"
}

// IsGoRunBinary reports whether program is a temporary binary built by "go run".
func IsGoRunBinary(program string) bool {
	directory := path.Dir(program)
	hash, cached := strings.CutSuffix(path.Base(directory), "-d")
	inBuildCache := cached && len(hash) == 64
	inWorkDirectory := strings.Contains(directory, "/go-build") && path.Base(directory) == "exe"
	return inBuildCache || inWorkDirectory
}
