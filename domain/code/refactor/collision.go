package refactor

import (
	"bytes"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
)

// CollisionCheck compares the bindings after a rename with those before it.
type CollisionCheck struct {
	renaming *Renaming
	// own maps the new location of each identifier that refers to the symbol to
	// the identifier before the rename.
	own map[symbol.Location]symbol.Reference
	// Target is the new location of the declaration.
	Target symbol.Location
}

// NewCollisionCheck locates the renamed identifiers in preview.
func (r *Renaming) NewCollisionCheck(preview Preview) CollisionCheck {
	check := CollisionCheck{renaming: r, own: map[symbol.Location]symbol.Reference{}}
	for _, site := range r.sites {
		location, replacement := preview.mapOffset(site.File, site.Start)
		if replacement == nil || replacement.Span != site.Span {
			continue
		}
		location.Offset += len(site.prefix)
		check.own[location] = site.Reference
		if site.Location() == r.usage.Target.Location() {
			check.Target = location
		}
	}
	// An alias may have the new name already.
	for _, alias := range r.usage.Resolved {
		if location, ok := preview.FindNewLocation(alias); ok && alias.Text() == r.NewName {
			check.own[location] = alias
		}
	}
	return check
}

// IsNeeded reports whether any of words, the identifiers that have the new name
// in the preview, is not a result of the rename.
func (c CollisionCheck) IsNeeded(words []symbol.Reference) bool {
	return slices.ContainsFunc(words, func(word symbol.Reference) bool { return !c.isOwn(word.Location()) })
}

func (c CollisionCheck) isOwn(location symbol.Location) bool {
	_, isOwn := c.own[location]
	return isOwn
}

// FindConflicts returns fault.Conflict if the new name is declared twice in a
// scope, or if an identifier changes its meaning. words have their bindings in
// the preview, and family is the declaration's family there.
func (c CollisionCheck) FindConflicts(words []symbol.Reference, family []symbol.Declaration) error {
	var declarations []symbol.Declaration
	bindsAtTopLevel := map[*symbol.File]bool{}
	sources := sourceCache{}
	for _, word := range words {
		before, isOwn := c.own[word.Location()]
		if !isOwn {
			continue
		}
		if slices.ContainsFunc(c.renaming.usage.Declarations, func(d symbol.Declaration) bool { return d.Location() == before.Location() }) {
			declarations = append(declarations, symbol.NewDeclaration(word))
			bindsAtTopLevel[word.File] = bindsAtTopLevel[word.File] || !c.renaming.usage.isMember
		}
		bindsAtTopLevel[word.File] = bindsAtTopLevel[word.File] || sources.isImportedName(word)
	}

	var conflicts, captured []symbol.Reference
	for _, word := range words {
		isBoundToSymbol := slices.ContainsFunc(word.Binding.Declarations, c.isOwn)
		if before, isOwn := c.own[word.Location()]; isOwn {
			wasBound := before.Binding.Kind == symbol.Workspace && before.Class == outline.Code
			if wasBound && word.Binding.Kind != symbol.Unresolved && !isBoundToSymbol {
				captured = append(captured, word)
			}
			continue
		}
		joinsFamily := slices.ContainsFunc(family, func(d symbol.Declaration) bool { return d.Location() == word.Location() })
		isRedeclared := slices.ContainsFunc(declarations, func(d symbol.Declaration) bool { return isRedeclaration(word, d) })
		isRebound := bindsAtTopLevel[word.File] && (sources.isImportedName(word) || (isDeclared(word) && symbol.NewDeclaration(word).Decl.Name == word.Text()))
		if isBoundToSymbol || joinsFamily || isRedeclared || isRebound {
			conflicts = append(conflicts, word)
		}
	}
	switch newName := c.renaming.NewName; {
	case len(conflicts) > 0:
		return fault.Conflict.Errorf("%s collides with an existing name. Choose another:%s", newName, QuoteReferences(conflicts))
	case len(captured) > 0:
		return fault.Conflict.Errorf("another declaration of %s would capture these references. Choose another name:%s", newName, QuoteReferences(captured))
	}
	return nil
}

// isImportedName reports whether an import statement binds word in its file.
func (c sourceCache) isImportedName(word symbol.Reference) bool {
	if !word.IsImport {
		return false
	}
	s, i := c.findToken(word)
	isModuleName := s.hasText(i+1, "import") && !s.StartsLine(i+1)
	return !isModuleName && !s.hasText(i+1, "as", ".") && !s.hasText(s.findStatementStart(i), "export")
}

// isDeclared reports whether word declares a top-level name or a member.
func isDeclared(word symbol.Reference) bool {
	return word.IsSelfBound() || slices.ContainsFunc(word.File.Outline(), func(decl outline.Decl) bool {
		if decl.NameLine != word.Line() {
			return false
		}
		declaration, ok := symbol.LocateDecl(decl, word.File.FindWords([]string{word.Text()}))
		return ok && declaration.Start == word.Start
	})
}

// isRedeclaration reports whether word declares a name in the scope of declaration.
func isRedeclaration(word symbol.Reference, declaration symbol.Declaration) bool {
	isGo := symbol.DetectLanguage(word.File.Name) == symbol.Go
	if word.File != declaration.File && (!isGo || !isSameGoPackage(word.File, declaration.File)) {
		return false
	}
	isGoImport := isGo && word.Binding.Kind == symbol.External && !word.HasReceiver() && bytes.HasPrefix(word.File.Content[word.End:], []byte("."))
	if isGoImport {
		return !strings.Contains(declaration.Decl.Name, ".")
	}
	return isDeclared(word) && symbol.NewDeclaration(word).Decl.Name == declaration.Decl.Name
}
