package trackercli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode"
	"unicode/utf16"

	"golang.org/x/term"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/domain/tracker/secret"
)

// Console holds a command's standard streams. Out receives results, and Err receives
// prompts and notes.
type Console struct {
	In       io.Reader
	Out, Err io.Writer
}

func (c Console) printOutput(output string) error {
	_, err := io.WriteString(c.Out, output)
	return err
}

func (c Console) printNotef(format string, args ...any) { fmt.Fprintf(c.Err, format+"\n", args...) }

// printJSON prints value as indented JSON. It also escapes the non-graphic characters
// that JSON permits but a terminal would interpret.
func (c Console) printJSON(value any) error {
	data, err := json.MarshalIndent(value, "", "  ")
	if err != nil {
		return err
	}
	var out strings.Builder
	for _, r := range string(data) {
		if r == '\n' || unicode.IsGraphic(r) {
			out.WriteRune(r)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, r) {
			fmt.Fprintf(&out, `\u%04x`, unit)
		}
	}
	return c.printOutput(out.String() + "\n")
}

const maxSecretBytes = 8 << 10

// readSecret reads a token from a pipe, or prompts for it without echo. secretName
// appears in the prompt and in errors.
func (c Console) readSecret(ctx context.Context, secretName string) (string, error) {
	read := func() ([]byte, error) { return io.ReadAll(io.LimitReader(c.In, maxSecretBytes+1)) }
	if file, ok := c.In.(*os.File); ok {
		fd := int(file.Fd())
		if state, err := term.GetState(fd); err == nil {
			fmt.Fprintf(c.Err, "Paste the %s: ", secretName)
			defer c.printNotef("")
			defer term.Restore(fd, state) //nolint:errcheck // only matters after an interrupt
			read = func() ([]byte, error) { return term.ReadPassword(fd) }
		}
	}
	raw, err := parallel.AwaitResult(ctx, read)
	switch {
	case errors.Is(err, context.Canceled):
		return "", fmt.Errorf("Interrupted. No %s was stored.", secretName)
	case err != nil:
		return "", fmt.Errorf("Cannot read the %s: %w", secretName, err)
	}
	body, _ := text.Decode(raw)
	token := strings.TrimSpace(string(body))
	if len(raw) > maxSecretBytes || !secret.IsToken(token) {
		return "", fault.Invalid.Errorf("That is no %s, so nothing was stored. Give just the %[1]s, at the prompt or on standard input.", secretName)
	}
	return token, nil
}
