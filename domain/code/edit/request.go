// Package edit turns the arguments of an edit call into file changes, and
// formats the result or the validation error. Every edit is located in the
// files as they were before the call.
//
// The steps are ParseRequest, NewPlan, Document.ApplyEdits for each document,
// Plan.AddSyntaxError for each file that does not parse, and Plan.BuildOutcome.
package edit

import (
	"github.com/parecode/parecode/domain/code/fuzzy"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/workspace"
	"github.com/parecode/parecode/domain/common/text"
)

// Request is one call: a list of edits, or an undo.
type Request struct {
	Edits []Edit
	// DryRun requests the diff instead of writing the files.
	DryRun bool
	// Force skips the syntax check.
	Force bool
	// Goimports fixes the imports and the format of every edited Go file, as is
	// otherwise done only for an edit of a declaration.
	Goimports bool
	// Undo is a Result.UndoID, or change.LastID.
	Undo string
}

// Edit is one operation on File, which is a file, a directory, a glob or a
// declaration.
type Edit struct {
	File      string
	Operation Operation
	// ParentNumber is the 1-based number of the request's edit that this one was derived
	// from, or 0 if it is in the request.
	ParentNumber int
}

// MayBeGlob reports whether File contains a wildcard. A path that exists is
// never treated as a glob.
func (e Edit) MayBeGlob() bool { return workspace.HasWildcard(e.File) }

// Operation is one of Replace, ReplaceLines, Insert, Create, Delete, Move and
// Malformed, or a Refactor or SetContent, which must be expanded to a Patch.
type Operation interface{ isOperation() }

// Replace replaces OldString with NewString. OldString must match exactly once
// unless All is set.
type Replace struct {
	OldString, NewString string
	Tolerance            fuzzy.Tolerance
	Mode                 pattern.Mode
	// Pattern is OldString compiled as for a search, and Template is NewString
	// parsed for it. Both are set only if All is set or Mode is pattern.Regex.
	Pattern  *pattern.Pattern
	Template pattern.Template
	All      bool
	// Count is the required total number of matches, or 0 for any number.
	Count int
	// Within, unless it is zero, is the only part of the decoded file that can match.
	Within text.Span
}

func (r Replace) isScoped() bool { return r.Within != text.Span{} }

func (r Replace) coversSpan(span text.Span) bool {
	return !r.isScoped() || (r.Within.Start <= span.Start && span.End <= r.Within.End)
}

// CompileLoosePattern returns a pattern that finds the files in which OldString
// may match when whitespace is ignored, or nil if r cannot ignore whitespace.
func (r Replace) CompileLoosePattern() *pattern.Pattern {
	expression, ok := fuzzy.BuildLooseRegex(r.OldString)
	if !ok || r.Mode != pattern.Literal || r.Tolerance < fuzzy.Whitespace {
		return nil
	}
	loose, _ := pattern.Compile(expression, pattern.Regex) // nil if the expression is too long
	return loose
}

// ReplaceLines replaces FirstLine to LastLine, 1-based and inclusive, with
// Content. Expect is the current text of those lines.
type ReplaceLines struct {
	FirstLine, LastLine int
	Content, Expect     string
}

// Insert adds Content after line AfterLine, whose current text is Expect, or at
// the start of the file if AfterLine is 0.
type Insert struct {
	AfterLine       int
	Content, Expect string
}

// Create creates a file.
type Create struct{ Content string }

// Delete removes a file or a symlink.
type Delete struct{}

// Move renames a file or a symlink.
type Move struct {
	To string
	// Rename and Unresolved are those of Refactor, for a declaration that moves.
	Rename     string
	Unresolved UnresolvedPolicy
	// Directory is set if the file moves as part of one.
	Directory DirectoryMove
}

// DirectoryMove has the display paths of a directory that moves.
type DirectoryMove struct{ From, To string }

// Malformed is an edit with invalid arguments. It stays in the request so that
// one ValidationError reports every failure of the call.
type Malformed struct{ Err error }

func (Replace) isOperation()      {}
func (ReplaceLines) isOperation() {}
func (Insert) isOperation()       {}
func (Create) isOperation()       {}
func (Delete) isOperation()       {}
func (Move) isOperation()         {}
func (Malformed) isOperation()    {}

// RemovesPath reports whether operation is a Delete or a Move. These act on a
// symlink itself; the other operations follow it.
func RemovesPath(operation Operation) bool {
	switch operation.(type) {
	case Delete, Move:
		return true
	default:
		return false
	}
}
