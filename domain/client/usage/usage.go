// Package usage defines the ledger's call record, the baselines for estimating
// savings, and the aggregated reports.
package usage

import (
	"maps"
	"slices"
	"time"
)

// Call is the stored record of one tool call. It has counts and times, and never a
// path, a pattern or other text.
type Call struct {
	Time time.Time `json:"time"`
	// Session is random, and the same for every call of one server.
	Session        string `json:"session,omitempty"`
	Tool           string `json:"tool"`
	DurationMillis int64  `json:"ms"`
	Failed         bool   `json:"failed,omitempty"`
	// Tokens estimates the size of the reply.
	Tokens   int      `json:"tokens"`
	Baseline Baseline `json:"baseline"`
}

// Totals is the sum over a set of calls. All fields but Calls and Failed are
// estimates.
type Totals struct {
	Calls          int `json:"toolCalls"`
	Failed         int `json:"failedCalls"`
	CallsBatched   int `json:"callsBatched"`
	Tokens         int `json:"tokensReturned"`
	BaselineTokens int `json:"baselineTokens"`
	// TokensSaved is negative where the replies were larger than the baseline.
	TokensSaved int `json:"tokensSaved"`
}

func (t *Totals) addCall(c Call) {
	t.Calls++
	if c.Failed {
		t.Failed++
	}
	t.CallsBatched += max(c.Baseline.Calls-1, 0)
	t.Tokens += c.Tokens
	t.BaselineTokens += c.Baseline.Tokens
	t.TokensSaved = t.BaselineTokens - t.Tokens
}

// Row is the totals of one tool or one day.
type Row struct {
	Name string `json:"name"`
	Totals
}

// Report is the aggregated ledger. Its rows are sorted by name.
type Report struct {
	Sessions int `json:"sessions"`
	Totals
	ByTool         []Row `json:"byTool"`
	ByDay          []Row `json:"byDay"`
	MalformedLines int   `json:"tornLines"`
}

// Aggregator builds a Report from calls in any order.
type Aggregator struct {
	zone          *time.Location
	all           Totals
	sessions      map[string]bool
	byTool, byDay map[string]*Row
}

// NewAggregator groups calls by calendar day in zone.
func NewAggregator(zone *time.Location) *Aggregator {
	return &Aggregator{zone: zone, sessions: map[string]bool{}, byTool: map[string]*Row{}, byDay: map[string]*Row{}}
}

// AddCall counts one call.
func (t *Aggregator) AddCall(c Call) {
	t.all.addCall(c)
	if c.Session != "" {
		t.sessions[c.Session] = true
	}
	addToRow(t.byTool, c.Tool, c)
	addToRow(t.byDay, c.Time.In(t.zone).Format(time.DateOnly), c)
}

// BuildReport returns the totals so far.
func (t *Aggregator) BuildReport() Report {
	return Report{Sessions: len(t.sessions), Totals: t.all, ByTool: sortRows(t.byTool), ByDay: sortRows(t.byDay)}
}

func addToRow(rows map[string]*Row, name string, c Call) {
	row := rows[name]
	if row == nil {
		row = &Row{Name: name}
		rows[name] = row
	}
	row.addCall(c)
}

func sortRows(rows map[string]*Row) []Row {
	list := []Row{}
	for _, name := range slices.Sorted(maps.Keys(rows)) {
		list = append(list, *rows[name])
	}
	return list
}
