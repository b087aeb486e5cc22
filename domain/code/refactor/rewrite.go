// Package refactor turns an edit of a declaration into replacements of byte
// ranges: a rename, a change of signature, new content or a deletion. It takes
// references that are already resolved, and rejects what it cannot do exactly.
package refactor

import (
	"bytes"
	"cmp"
	"slices"
	"sort"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/diff"
	"github.com/parecode/parecode/domain/common/text"
)

// Part is a piece of a replacement: Text, followed by a copy of Source in File.
// The copy includes the call's other derived rewrites within Source, so that
// nested calls, renames and moves compose.
type Part struct {
	Text   string
	File   *symbol.File
	Source text.Span
}

// Rewrite replaces a span of a file, as it was before the call, with Parts.
type Rewrite struct {
	File *symbol.File
	text.Span
	Parts      []Part
	Precedence edit.Precedence
	// IsStandalone marks an insertion that precedes a rewrite at its offset, instead of being part of it.
	IsStandalone bool
}

// NewRewrite returns the replacement of span with a literal text.
func NewRewrite(file *symbol.File, span text.Span, replacement string, precedence edit.Precedence) Rewrite {
	return Rewrite{File: file, Span: span, Parts: []Part{{Text: replacement}}, Precedence: precedence}
}

func containsSpan(outer, inner text.Span) bool {
	return outer.Start <= inner.Start && inner.End <= outer.End
}

// RewriteSet is the rewrites of all edits of a call.
type RewriteSet struct {
	editCount int
	paths     []string
	// byPath is sorted by start, outer before inner.
	byPath map[string][]ownedRewrite
}

type ownedRewrite struct {
	Rewrite
	editIndex int
}

// NewRewriteSet returns the set in which rewritesByEdit[i] belongs to edit i.
func NewRewriteSet(rewritesByEdit [][]Rewrite) RewriteSet {
	set := RewriteSet{editCount: len(rewritesByEdit), byPath: map[string][]ownedRewrite{}}
	for i, rewrites := range rewritesByEdit {
		for _, rewrite := range rewrites {
			path := rewrite.File.Path
			if set.byPath[path] == nil {
				set.paths = append(set.paths, path)
			}
			set.byPath[path] = append(set.byPath[path], ownedRewrite{rewrite, i})
		}
	}
	for _, rewrites := range set.byPath {
		slices.SortStableFunc(rewrites, func(a, b ownedRewrite) int { return cmp.Or(a.Start-b.Start, b.End-a.End) })
	}
	return set
}

// RenderParts returns the text of parts.
func (s RewriteSet) RenderParts(parts []Part) string {
	var output strings.Builder
	s.writeParts(&output, parts)
	return output.String()
}

func (s RewriteSet) writeParts(output *strings.Builder, parts []Part) {
	for _, part := range parts {
		output.WriteString(part.Text)
		if part.File == nil {
			continue
		}
		rewrites := s.byPath[part.File.Path]
		offset := part.Source.Start
		first := sort.Search(len(rewrites), func(i int) bool { return rewrites[i].Start >= offset })
		for _, nested := range rewrites[first:] {
			if nested.Start >= part.Source.End {
				break
			}
			if nested.Precedence != edit.Explicit && !nested.IsStandalone && nested.Start >= offset && nested.End <= part.Source.End {
				output.Write(part.File.Content[offset:nested.Start])
				s.writeParts(output, nested.Parts)
				offset = nested.End
			}
		}
		output.Write(part.File.Content[offset:part.Source.End])
	}
}

// BuildPatches returns the patch of each edit. A derived rewrite inside another
// takes effect only through the copies of that one.
func (s RewriteSet) BuildPatches() []edit.Patch {
	patches := make([]edit.Patch, s.editCount)
	for _, path := range s.paths {
		var derived, deleted text.Span
		for _, rewrite := range s.byPath[path] {
			hunk := edit.Hunk{Span: rewrite.Span, Text: s.RenderParts(rewrite.Parts), Precedence: rewrite.Precedence}
			switch {
			case rewrite.IsStandalone:
			case rewrite.Precedence != edit.Explicit:
				if derived != rewrite.Span && rewrite.Start < derived.End && containsSpan(derived, rewrite.Span) {
					continue
				}
				derived = rewrite.Span
			case hunk.Text == "":
				// Adjacent deletions may both claim the blank lines between them.
				if hunk.Start < deleted.End && deleted.End < hunk.End && len(bytes.TrimSpace(rewrite.File.Content[hunk.Start:deleted.End])) == 0 {
					hunk.Start = deleted.End
				}
				hunk.Span = s.excludeInsertions(rewrite.File, hunk.Span)
				deleted = hunk.Span
			}
			patch := &patches[rewrite.editIndex]
			if len(patch.Files) == 0 || patch.Files[len(patch.Files)-1].Path != path {
				patch.Files = append(patch.Files, edit.FilePatch{Path: path, Base: rewrite.File.Content})
			}
			file := &patch.Files[len(patch.Files)-1]
			file.Hunks = append(file.Hunks, hunk)
		}
	}
	return patches
}

// excludeInsertions shortens a deletion by the blank lines beyond an insertion.
func (s RewriteSet) excludeInsertions(file *symbol.File, deletion text.Span) text.Span {
	for _, other := range s.byPath[file.Path] {
		switch {
		case other.Start != other.End || other.Precedence != edit.Explicit || !containsSpan(deletion, other.Span):
		case len(bytes.TrimSpace(file.Content[deletion.Start:other.Start])) == 0:
			deletion.Start = other.Start
		case len(bytes.TrimSpace(file.Content[other.Start:deletion.End])) == 0:
			deletion.End = other.Start
		}
	}
	return deletion
}

// BuildPreview applies the outermost rewrites of each file.
func (s RewriteSet) BuildPreview() Preview {
	var revisions []edit.Revision
	for _, path := range s.paths {
		revision := edit.Revision{Path: path, NewPath: path, Content: []byte{}}
		content := s.byPath[path][0].File.Content
		offset := 0
		for _, rewrite := range s.byPath[path] {
			if rewrite.Start < offset {
				continue
			}
			replacement := s.RenderParts(rewrite.Parts)
			revision.Edits = append(revision.Edits, diff.Edit{Span: rewrite.Span, Text: replacement})
			revision.Content = append(revision.Content, content[offset:rewrite.Start]...)
			revision.Content = append(revision.Content, replacement...)
			offset = rewrite.End
		}
		revision.Content = append(revision.Content, content[offset:]...)
		revisions = append(revisions, revision)
	}
	return NewPreview(revisions)
}
