package setupcli

import (
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"strconv"
	"strings"

	"github.com/alecthomas/kong"
	"golang.org/x/term"

	"github.com/parecode/parecode/domain/client/transcript"
	"github.com/parecode/parecode/domain/client/usage"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

const contentNotice = `WARNING: --include-content is on. This scan reads the commands and tool output in your
transcripts, which can hold source code and secrets. Nothing is stored, printed or sent.
`

type statsCmd struct {
	Since          string `placeholder:"AGE" help:"Cover only the last 12h, 30d or 2w, or from a date such as 2027-01-31."`
	JSON           bool   `help:"Print JSON."`
	Retroactive    bool   `help:"Estimate from Claude Code's transcripts what past sessions would have saved."`
	IncludeContent bool   `help:"Let --retroactive read tool inputs and outputs, to recognise searches made through Bash."`
}

// reportHeader is the leading fields of both JSON reports.
type reportHeader struct {
	Period    string `json:"period"`
	Estimated bool   `json:"estimated"`
}

func (c statsCmd) Run(ctx context.Context, env *Env, out *kong.Context) error {
	if c.IncludeContent && !c.Retroactive {
		return fault.Invalid.Errorf("--include-content needs --retroactive: the ledger stores no content.")
	}
	period, err := usage.ParsePeriod(c.Since, env.Now())
	if err != nil {
		return err
	}
	if !c.Retroactive {
		report, err := env.Stats.BuildReport(ctx, period.Start)
		if err != nil {
			return err
		}
		return c.printReport(out, report.RenderText(period), struct {
			reportHeader
			usage.Report
		}{reportHeader{period.Label, true}, report})
	}

	if c.IncludeContent {
		fmt.Fprint(out.Stderr, contentNotice)
	}
	meter := newProgressMeter(out.Stderr)
	summary, err := env.Stats.ScanTranscripts(ctx, period.Start, c.IncludeContent, meter.showProgress)
	meter.eraseLine()
	if err != nil {
		return err
	}
	return c.printReport(out, usage.RenderScan(summary, period), struct {
		reportHeader
		transcript.Summary
	}{reportHeader{period.Label, true}, summary})
}

func (c statsCmd) printReport(out *kong.Context, rendered string, fields any) error {
	if !c.JSON {
		return writeOutput(out, rendered)
	}
	encoder := json.NewEncoder(out.Stdout)
	encoder.SetIndent("", "  ")
	return encoder.Encode(fields)
}

// progressMeter redraws one line on a terminal. It writes nothing to any other
// output.
type progressMeter struct {
	out  io.Writer
	line string
}

func newProgressMeter(out io.Writer) *progressMeter {
	if file, ok := out.(*os.File); ok && term.IsTerminal(int(file.Fd())) {
		return &progressMeter{out: out}
	}
	return &progressMeter{out: io.Discard}
}

func (m *progressMeter) showProgress(done, total int64) {
	if line := fmt.Sprintf("Scanning transcripts: %d%% of %.1f MB", done*100/max(total, 1), float64(total)/1e6); line != m.line {
		m.line = line
		fmt.Fprint(m.out, "\r", line)
	}
}

func (m *progressMeter) eraseLine() { fmt.Fprintf(m.out, "\r%*s\r", len(m.line), "") }

type pruneCmd struct {
	Days string `arg:"" help:"Keep the calls and undo copies of this many days; 0 deletes them all."`
}

func (c pruneCmd) Run(ctx context.Context, env *Env, out *kong.Context) error {
	// Not a kong number, which would read 030 as octal.
	days, err := strconv.Atoi(strings.TrimSuffix(c.Days, "d"))
	if err != nil || days < 0 {
		return fault.Invalid.Errorf("%q is not a number of days. Write it like: parecode prune 30", c.Days)
	}
	cutoff := usage.SubtractUnits(env.Now(), days, usage.Day)
	callCount, err := env.Stats.PruneLedger(ctx, cutoff)
	if err != nil {
		return err
	}
	editCount, err := env.History.ExpireHistory(ctx, cutoff)
	if err != nil {
		return err
	}
	summary := fmt.Sprintf("Deleted %s older than %s.\n", text.FormatCount(callCount, "call"), text.FormatCount(days, "day"))
	if editCount > 0 {
		summary += fmt.Sprintf("Deleted the undo copies of %s.\n", text.FormatCount(editCount, "edit"))
	}
	return writeOutput(out, summary)
}
