package usage

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/parecode/parecode/domain/client/transcript"
	"github.com/parecode/parecode/domain/common/text"
)

const (
	chartDays  = 31
	chartWidth = 40
)

// RenderText formats the report for a terminal.
func (r Report) RenderText(p Period) string {
	var b strings.Builder
	writeHeadline(&b, p.Label, r.Sessions, r.Calls, r.CallsBatched, r.TokensSaved)
	if r.Calls == 0 {
		b.WriteString("\nNo calls are recorded. `parecode doctor` checks the set-up.\n")
	} else {
		const columns = "%-15s %7s %7s %12s %12s %12s\n"
		fmt.Fprintf(&b, "\n"+columns, "Tool", "Calls", "Failed", "Returned", "Baseline", "Saved (est)")
		for _, t := range r.ByTool {
			fmt.Fprintf(&b, columns, t.Name, formatThousands(t.Calls), formatThousands(t.Failed), formatThousands(t.Tokens), formatThousands(t.BaselineTokens), formatThousands(t.TokensSaved))
		}
		writeChart(&b, r.ByDay)
		b.WriteString("\n* Savings are estimated, not measured: the tokens that the native tools would\n  have returned, less those that Parecode returned.\n")
	}
	if r.MalformedLines > 0 {
		fmt.Fprintf(&b, "Skipped %s of the ledger.\n", text.FormatCount(r.MalformedLines, "malformed line"))
	}
	return b.String()
}

// RenderScan formats a transcript scan for a terminal.
func RenderScan(s transcript.Summary, p Period) string {
	var b strings.Builder
	writeHeadline(&b, p.Label+" (retroactive scan)", s.Sessions, s.ToolCalls, s.CallsBatched, s.TokensSaved)
	fmt.Fprintf(&b, "\nRead %s. Skipped %s, %s of other types and %s.\n", text.FormatCount(s.Files, "transcript"),
		text.FormatCount(s.MalformedLines, "malformed line"), text.FormatCount(s.OtherLines, "line"), text.FormatCount(s.UnreadableFiles, "unreadable file"))
	if s.Files == 0 {
		b.WriteString("Transcripts are looked for in ~/.claude/projects, or below CLAUDE_CONFIG_DIR if that is set.\n")
	}
	b.WriteString("* Retroactive savings are estimated, not measured.\n")
	if s.IncludeContent {
		b.WriteString("* Tool inputs and outputs were read (--include-content).\n")
	}
	return b.String()
}

func writeHeadline(b *strings.Builder, title string, sessions, calls, batched, saved int) {
	const rowFormat = "%-21s %13s\n"
	fmt.Fprintf(b, "Parecode — %s\n%s\n", title, strings.Repeat("─", 35))
	fmt.Fprintf(b, rowFormat, "Sessions:", formatThousands(sessions))
	fmt.Fprintf(b, rowFormat, "Tool calls:", formatThousands(calls))
	fmt.Fprintf(b, rowFormat, "Calls batched (est):", formatThousands(batched))
	fmt.Fprintf(b, rowFormat, "Tokens saved (est):", formatThousands(saved))
}

// writeChart draws a saving as a solid bar and a loss as a shaded one.
func writeChart(b *strings.Builder, days []Row) {
	b.WriteString("\nTokens saved by day (est)")
	if len(days) > chartDays {
		days = days[len(days)-chartDays:]
		fmt.Fprintf(b, ", the latest %d days with calls", chartDays)
	}
	b.WriteString("\n")
	maxMagnitude := 1
	for _, day := range days {
		maxMagnitude = max(maxMagnitude, day.TokensSaved, -day.TokensSaved)
	}
	for _, day := range days {
		cell := "█"
		size := day.TokensSaved
		if size < 0 {
			cell = "░"
			size = -size
		}
		bar := strings.Repeat(cell, (size*chartWidth+maxMagnitude-1)/maxMagnitude)
		b.WriteString(strings.TrimSpace(fmt.Sprintf("%s %12s %s", day.Name, formatThousands(day.TokensSaved), bar)) + "\n")
	}
}

// formatThousands inserts thousands separators. It avoids go-humanize, whose
// package initialisation would slow every start, including the hook's.
func formatThousands(count int) string {
	s := strconv.Itoa(count)
	for offset := len(s) - 3; offset > 0 && s[offset-1] != '-'; offset -= 3 {
		s = s[:offset] + "," + s[offset:]
	}
	return s
}
