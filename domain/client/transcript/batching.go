package transcript

import (
	"strings"

	"github.com/parecode/parecode/domain/client/jsonline"
	"github.com/parecode/parecode/domain/code/reply"
)

const (
	// cacheDiscount is the price of an input token divided by that of a prompt cache
	// read.
	cacheDiscount = 10
	// bytesPerToken is above the ratio of source code, so that output tokens are not
	// overestimated.
	bytesPerToken = 4
)

// toolKind is the Parecode tool that could replace a native call.
type toolKind int

const (
	otherKind toolKind = iota
	searchKind
	readKind
	editKind
	kindCount
)

// batchTracker finds the calls in one conversation that could have shared a
// Parecode call: calls of one kind within a turn, and edits in consecutive turns.
// A search or read in a later turn never counts, since it may depend on an earlier
// result.
type batchTracker struct {
	turn turn
	// afterEditOnlyTurn is true if the previous turn made only edits, and all
	// succeeded.
	afterEditOnlyTurn bool
}

// turn is one assistant message, with the results of its calls.
type turn struct {
	contextTokens int
	callCounts    [kindCount]int
	interrupted   bool
	// searchIDs is the set of search calls whose output size may be measured.
	searchIDs map[string]bool
}

// addCall counts toolUse, and reports whether it could be batched with an earlier
// call.
func (b *batchTracker) addCall(toolUse contentBlock, includeContent bool) bool {
	kind := classifyCall(toolUse, includeContent)
	b.turn.callCounts[kind]++
	if kind == searchKind && includeContent {
		if b.turn.searchIDs == nil {
			b.turn.searchIDs = map[string]bool{}
		}
		b.turn.searchIDs[toolUse.ID] = true
	}
	isRepeatInTurn := kind != otherKind && b.turn.callCounts[kind] > 1
	continuesEdits := kind == editKind && b.afterEditOnlyTurn
	return isRepeatInTurn || continuesEdits
}

// addResult returns the tokens by which a search's output exceeds the default
// reply budget.
func (b *batchTracker) addResult(r contentBlock) int {
	if r.Failed {
		b.interruptTurn()
	}
	if !b.turn.searchIDs[r.CallID] {
		return 0
	}
	delete(b.turn.searchIDs, r.CallID)
	return max(len(r.Output)/bytesPerToken-reply.DefaultTokens, 0)
}

// interruptTurn prevents the next turn from being batched with this one.
func (b *batchTracker) interruptTurn() { b.turn.interrupted = true }

// endTurn starts a new turn. It returns the token cost of the finished turn if
// batching would eliminate it, and otherwise 0.
func (b *batchTracker) endTurn() (saved int) {
	edits := b.turn.callCounts[editKind]
	onlyEdits := edits > 0 && b.turn.callCounts == [kindCount]int{editKind: edits}
	if onlyEdits && b.afterEditOnlyTurn {
		saved = b.turn.contextTokens / cacheDiscount
	}
	*b = batchTracker{afterEditOnlyTurn: onlyEdits && !b.turn.interrupted}
	return saved
}

func classifyCall(toolUse contentBlock, includeContent bool) toolKind {
	switch toolUse.Name {
	case "Grep", "Glob":
		return searchKind
	case "Read":
		return readKind
	case "Edit", "MultiEdit":
		return editKind
	case "Bash":
		var input struct {
			Command string `json:"command"`
		}
		if includeContent && jsonline.Decode(toolUse.Input, &input) == nil {
			return classifyCommand(input.Command)
		}
	}
	return otherKind
}

// classifyCommand recognises a shell command that starts with a search or a read,
// and has no redirection, command list or xargs.
func classifyCommand(command string) toolKind {
	command = strings.ReplaceAll(command, "2>/dev/null", "")
	words := strings.Fields(command)
	if len(words) < 2 || strings.ContainsAny(command, ";&>\n") || strings.Contains(command, "xargs") {
		return otherKind
	}
	switch program := words[0]; {
	case program == "grep", program == "rg", program == "git" && words[1] == "grep":
		return searchKind
	case program == "cat", program == "head", program == "sed" && words[1] == "-n":
		return readKind
	}
	return otherKind
}
