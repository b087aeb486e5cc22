package codecli

import (
	"cmp"
	"context"
	"fmt"
	"strings"
	"time"

	"github.com/parecode/parecode/domain/code/change"
	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/text"
)

type undoCmd struct {
	ID string `arg:"" optional:"" default:"last" help:"The id in an edit's receipt (default: this workspace's last edit)."`

	List bool `short:"l" help:"List this workspace's recent edits, and undo nothing."`
	jsonFlag
	workspaceFlag
}

func (c undoCmd) Run(ctx context.Context, env *Env) error {
	switch {
	case c.ID == "":
		return fault.Invalid.Errorf("the id is empty. Give the one on a receipt, or none for the last edit")
	case !c.List:
		return applyEdit(ctx, env, c.workspaceFlag, c.jsonFlag, edit.Request{Undo: c.ID})
	case c.ID != change.LastID:
		return fault.Invalid.Errorf("--list takes no id. Leave out one of the two")
	}
	useCases, ws, err := c.openWorkspace(ctx, env)
	if err != nil {
		return err
	}
	records, err := useCases.Editor.ListHistory(ctx, ws, maxListedEdits)
	if err != nil && len(records) == 0 {
		return err
	}
	recent := history{}
	for _, record := range records {
		entry := historyEntry{ID: record.ID, Time: record.Time, Undoes: record.Undoes, Undone: record.Undone}
		for _, path := range record.Paths {
			entry.Files = append(entry.Files, ws.FormatPath(path))
		}
		recent = append(recent, entry)
	}
	return cmp.Or(c.printResult(env.Stdout, recent), err)
}

const maxListedEdits = 50

type history []historyEntry

type historyEntry struct {
	ID     string    `json:"id"`
	Time   time.Time `json:"time"`
	Files  []string  `json:"files"`
	Undoes string    `json:"undoes,omitempty"`
	Undone bool      `json:"undone,omitempty"`
}

func (h history) RenderText() string {
	if len(h) == 0 {
		return "No edits in this workspace."
	}
	var b strings.Builder
	for _, entry := range h {
		fmt.Fprintf(&b, "%s  %s  %s: %s", entry.ID, entry.Time.Local().Format(time.DateTime),
			text.FormatCount(len(entry.Files), "file"), reply.QuotePath(text.Clip(strings.Join(entry.Files, ", "), 60)))
		if entry.Undoes != "" {
			b.WriteString("  (undoes " + entry.Undoes + ")")
		}
		if entry.Undone {
			b.WriteString("  (undone)")
		}
		b.WriteByte('\n')
	}
	return b.String()
}
