package event

import "time"

// Batch is the content of one envelope.
type Batch struct {
	Events []Event
	Spans  []Span
	Logs   []Log
}

// GroupedBatch is a Batch whose events have been assigned to issues.
type GroupedBatch struct {
	Events []GroupedEvent
	Spans  []Span
	Logs   []Log
}

// GroupedEvent is an event with the result of grouping it.
type GroupedEvent struct {
	Event Event
	// GroupKey is equal for all events of one issue within a project.
	GroupKey string
	// Culprit is the function or transaction in which the event occurred.
	Culprit string
}

// ShiftTimes adds offset to every time in b that is not zero.
func (b Batch) ShiftTimes(offset time.Duration) {
	shift := func(t *time.Time) {
		if !t.IsZero() {
			*t = t.Add(offset)
		}
	}
	for i := range b.Events {
		shift(&b.Events[i].Time)
		for j := range b.Events[i].Breadcrumbs {
			shift(&b.Events[i].Breadcrumbs[j].Time)
		}
	}
	for i := range b.Spans {
		shift(&b.Spans[i].Start)
		shift(&b.Spans[i].End)
	}
	for i := range b.Logs {
		shift(&b.Logs[i].Time)
	}
}
