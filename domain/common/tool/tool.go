// Package tool describes the tools that a model can call, independently of the
// protocol.
package tool

import "encoding/json"

// The names of parecode's tools. Settings and the ledger store them.
const (
	Search = "ParecodeSearch"
	Expand = "ParecodeExpand"
	Edit   = "ParecodeEdit"
)

// Spec is the definition of a tool that is sent to a model. It costs tokens in
// every conversation.
type Spec struct {
	Name        string
	Description string
	// Schema is the JSON Schema of the arguments.
	Schema json.RawMessage
	// ReadOnly is true if the tool modifies nothing.
	ReadOnly bool
	// OpenWorld is true if the tool may connect to another host.
	OpenWorld bool
}

// Call is one invocation of a tool.
type Call struct {
	// Arguments is the JSON object as the model wrote it.
	Arguments json.RawMessage
	// Roots are the client's current root directories, as absolute paths. It is
	// empty if the client reports none.
	Roots []string
	// ReportProgress sends a progress message to the caller. It is never nil.
	ReportProgress func(message string)
}
