package symbol

import (
	"slices"

	"github.com/parecode/parecode/domain/code/notebook"
	"github.com/parecode/parecode/domain/code/outline"
)

// Reference is one appearance of a symbol's name, or of an alias, in a file.
type Reference struct {
	File *File
	outline.Word
	// Binding is zero until a resolver has been asked.
	Binding Binding
}

// Text returns the identifier as it is written.
func (r Reference) Text() string { return string(r.File.Content[r.Start:r.End]) }

// Location returns the position of the identifier.
func (r Reference) Location() Location { return Location{Path: r.File.Path, Offset: r.Start} }

// Occurrence returns the identifier as a resolver takes it.
func (r Reference) Occurrence() Occurrence { return Occurrence{Location: r.Location(), Name: r.Text()} }

// Line returns the 1-based line number of the identifier.
func (r Reference) Line() int { return r.File.Lines().FindLineNumber(r.Start) }

// Declaration is the declared name of a symbol.
type Declaration struct {
	Reference
	// Decl has the qualified name and the line range. For a member that the
	// outline omits, such as a field, the range is the line of its name.
	Decl outline.Decl
}

// Selector returns the file#name form that selects the declaration.
func (d Declaration) Selector() string { return d.File.Name + "#" + d.Decl.Name }

// References classifies every appearance of a symbol's name in the workspace.
// Each list is sorted by file name and offset.
type References struct {
	// Target is the declaration that was asked for.
	Target Declaration
	// Declarations is the family, with Target.
	Declarations []Declaration
	// Resolved refer to the family, by its name or by an alias. They do not
	// include Declarations.
	Resolved []Reference
	// Indirect refer to the method of one of Interfaces, which are external and
	// which the family implements. An edit cannot change them.
	Indirect   []Reference
	Interfaces []string
	// Unresolved may or may not refer to the family.
	Unresolved []Reference
	// Mentions are in comments, in strings, or in files of another language.
	Mentions []Reference
	// OtherSymbolCount is the number of occurrences that refer to other symbols.
	OtherSymbolCount int
	// RequiredBy is Family.RequiredBy.
	RequiredBy string
	// Unexamined names the files that contain the name but could not be read.
	Unexamined []string
	// HasHiddenFiles is set if a Read rule hides source files from the search.
	HasHiddenFiles bool
}

// CanDeclare reports whether the word can be the name of a declaration. The words
// of a notebook are Template, since its code and its prose are not told apart.
func (r Reference) CanDeclare() bool {
	return r.Class == outline.Code || notebook.HasExtension(r.File.Name)
}

// HasReceiver reports whether the identifier is accessed as a member.
func (r Reference) HasReceiver() bool { return r.Receiver.End > r.Receiver.Start }

// IsSelfBound reports whether the identifier declares a top-level name or a member.
func (r Reference) IsSelfBound() bool {
	return r.Binding.Kind == Workspace && slices.Contains(r.Binding.Declarations, r.Location())
}
