// Package transcript reads Claude Code's session transcripts, a line at a
// time, and estimates what Parecode's tools would have saved in them.
package transcript

import (
	"bytes"
	"errors"
	"hash/maphash"
	"time"

	"github.com/parecode/parecode/domain/client/jsonline"
)

// MaxLineBytes is the length limit of a line. Longer lines count as malformed.
const MaxLineBytes = 16 << 20

// Summary is the result of a scan. Subagents count towards their session.
type Summary struct {
	Sessions  int `json:"sessions"`
	ToolCalls int `json:"toolCalls"`
	// CallsBatched and TokensSaved are estimates; see batching.go.
	CallsBatched int `json:"callsBatched"`
	TokensSaved  int `json:"tokensSaved"`

	ToolCallsByName   map[string]int `json:"toolCallsByName"`
	SubagentToolCalls int            `json:"subagentToolCalls"`
	ToolErrors        int            `json:"toolErrors"`
	APIMessages       int            `json:"apiMessages"`
	InputTokens       int            `json:"inputTokens"`
	OutputTokens      int            `json:"outputTokens"`

	Files           int `json:"files"`
	UnreadableFiles int `json:"unreadableFiles"`
	// MalformedLines are not valid JSON. OtherLines contain no user or assistant message.
	MalformedLines int  `json:"tornLines"`
	OtherLines     int  `json:"otherLines"`
	IncludeContent bool `json:"includeContent"`
}

// Scan aggregates transcripts. It counts each message and call once, even if
// several files repeat it, and stores only a 64-bit hash of each ID.
type Scan struct {
	summary Summary
	since   time.Time
	seed    maphash.Seed
	// sessionByID maps the hash of each ID to the index of the first session that
	// contained it.
	sessionByID map[uint64]int32
	sessions    map[string]int32
	// parents is a union-find forest over session indexes, which joins sessions that
	// share history.
	parents []int32
}

// NewScan returns a scan that ignores messages before since. It inspects tool
// inputs and outputs only if includeContent is true.
func NewScan(since time.Time, includeContent bool) *Scan {
	return &Scan{
		summary:     Summary{ToolCallsByName: map[string]int{}, IncludeContent: includeContent},
		since:       since,
		seed:        maphash.MakeSeed(),
		sessionByID: map[uint64]int32{},
		sessions:    map[string]int32{},
	}
}

// Summary returns the totals so far.
func (s *Scan) Summary() Summary { return s.summary }

// AddUnreadableFile counts a file that could not be read to its end.
func (s *Scan) AddUnreadableFile() { s.summary.UnreadableFiles++ }

// FileScan is one conversation within a scan.
type FileScan struct {
	scan       *Scan
	isSubagent bool
	batch      batchTracker
}

// BeginFile starts a conversation. Call AddLine for each line in order, then
// Close.
func (s *Scan) BeginFile(isSubagent bool) *FileScan {
	s.summary.Files++
	return &FileScan{scan: s, isSubagent: isSubagent}
}

// AddLine parses line, and does not retain it.
func (f *FileScan) AddLine(line []byte) {
	if len(line) > MaxLineBytes {
		f.scan.summary.MalformedLines++
	} else if err := f.parseLine(line); errors.Is(err, jsonline.ErrMalformed) {
		f.scan.summary.MalformedLines++
	} else if err != nil {
		f.scan.summary.OtherLines++
	}
}

var errNoMessage = errors.New("line contains no user or assistant message")

func (f *FileScan) parseLine(line []byte) error {
	if len(bytes.TrimSpace(line)) == 0 {
		return nil
	}
	var entry record
	if err := jsonline.Decode(line, &entry); err != nil {
		return err
	}
	if entry.Type != "assistant" && entry.Type != "user" {
		return errNoMessage
	}
	if timestamp, err := time.Parse(time.RFC3339, entry.Timestamp); err == nil && timestamp.Before(f.scan.since) {
		return nil
	}
	blocks, err := entry.decodeBlocks()
	if err != nil {
		return err
	}
	if entry.Type == "assistant" {
		f.addAssistantMessage(&entry, blocks)
	} else {
		f.addUserMessage(&entry, blocks)
	}
	return nil
}

// Close ends the conversation.
func (f *FileScan) Close() { f.scan.summary.TokensSaved += f.batch.endTurn() }

func (f *FileScan) addAssistantMessage(entry *record, blocks []contentBlock) {
	s := f.scan
	summary := &f.scan.summary
	session := s.getSessionIndex(entry.Session)
	if s.markSeen(messageID, entry.Message.ID, session) {
		summary.APIMessages++
		summary.InputTokens += int(entry.Message.Usage.Input)
		summary.OutputTokens += int(entry.Message.Usage.Output)
		summary.TokensSaved += f.batch.endTurn()
		f.batch.turn.contextTokens = entry.Message.Usage.sumContextTokens()
	}
	for _, b := range blocks {
		if b.Type != "tool_use" || !s.markSeen(callID, b.ID, session) {
			continue
		}
		summary.ToolCalls++
		summary.ToolCallsByName[b.Name]++
		if f.isSubagent {
			summary.SubagentToolCalls++
		}
		if f.batch.addCall(b, summary.IncludeContent) {
			summary.CallsBatched++
		}
	}
}

func (f *FileScan) addUserMessage(entry *record, blocks []contentBlock) {
	s := f.scan
	for _, b := range blocks {
		switch b.Type {
		case "text": // a user prompt
			f.batch.interruptTurn()
		case "tool_result":
			s.summary.TokensSaved += f.batch.addResult(b)
			if b.Failed && s.markSeen(failureID, b.CallID, s.getSessionIndex(entry.Session)) {
				s.summary.ToolErrors++
			}
		}
	}
}

func (s *Scan) getSessionIndex(id string) int32 {
	index, ok := s.sessions[id]
	if !ok {
		index = int32(len(s.parents))
		s.sessions[id] = index
		s.parents = append(s.parents, index)
		s.summary.Sessions++
	}
	return index
}

// The ID namespaces. A failed result has the same ID as its call.
const (
	messageID = iota
	callID
	failureID
)

// markSeen records id and reports whether it is new. A repeat in another session
// merges the two sessions, so the count is independent of file order.
func (s *Scan) markSeen(namespace uint64, id string, session int32) bool {
	if id == "" {
		return true
	}
	key := maphash.String(s.seed, id) + namespace
	previousSession, repeated := s.sessionByID[key]
	if !repeated {
		s.sessionByID[key] = session
		return true
	}
	previousRoot := s.findRootSession(previousSession)
	currentRoot := s.findRootSession(session)
	if previousRoot != currentRoot {
		s.parents[currentRoot] = previousRoot
		s.summary.Sessions--
	}
	return false
}

func (s *Scan) findRootSession(session int32) int32 {
	for s.parents[session] != session {
		s.parents[session] = s.parents[s.parents[session]]
		session = s.parents[session]
	}
	return session
}
