package gotypes

import (
	"bytes"
	"go/types"
	"maps"
	"path/filepath"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
)

// relative is a declaration that has the queried name.
type relative struct {
	location symbol.Location
	*member
	// owners are the method's receiver type and the types that it is promoted to.
	owners []types.Type
	// verdict says whether it is in the family.
	verdict verdict
}

func (l *loader) findFamily(declaration symbol.Occurrence, namesakes []symbol.Occurrence) symbol.Family {
	locations := []symbol.Location{declaration.Location}
	for _, namesake := range namesakes {
		if isGoFile(namesake.Path) {
			locations = append(locations, namesake.Location)
		}
	}
	relatives := l.classifyRelatives(declaration.Name, locations, false)
	if slices.ContainsFunc(relatives, func(r *relative) bool { return r.verdict == undecided }) {
		relatives = l.classifyRelatives(declaration.Name, locations, true)
	}
	var family symbol.Family
	var methods []symbol.Location
	for _, r := range relatives {
		switch r.verdict {
		case match:
			family.Members = append(family.Members, r.location)
			if r.method != nil {
				methods = append(methods, r.location)
			}
		case undecided:
			family.PossibleMembers = append(family.PossibleMembers, r.location)
		}
	}
	if len(methods) > 0 {
		l.addExternalRequirements(&family, declaration.Name, methods)
	}
	return family
}

// loadRelatives omits the locations that declare no member.
func (l *loader) loadRelatives(locations []symbol.Location, loadsDependencies bool) []*relative {
	identifiers := l.analyzeLocations(locations, loadsDependencies)
	var relatives []*relative
	for _, location := range locations {
		found := &relative{location: location, member: identifiers[location].member}
		if found.member == nil {
			continue
		}
		if found.method != nil && found.method.Signature().Recv() != nil {
			found.owners = []types.Type{stripPointer(found.method.Signature().Recv().Type())}
		}
		relatives = append(relatives, found)
	}
	return relatives
}

// classifyRelatives sets the verdicts for the family of locations[0].
func (l *loader) classifyRelatives(name string, locations []symbol.Location, loadsDependencies bool) []*relative {
	relatives := l.loadRelatives(locations, loadsDependencies)
	if len(relatives) == 0 || relatives[0].location != locations[0] {
		return nil
	}
	relatives[0].verdict = match
	propagateVerdicts(relatives)
	// A type can get the rest of an interface from a type that embeds it.
	var incomplete []*relative
	for _, a := range relatives {
		if slices.ContainsFunc(relatives, func(b *relative) bool {
			return (a.verdict == match) != (b.verdict == match) && compareSignatures(a, b) != mismatch && isInterfaceMethod(b.method)
		}) {
			incomplete = append(incomplete, a)
		}
	}
	l.addEmbedders(name, incomplete, loadsDependencies)
	propagateVerdicts(relatives)
	return relatives
}

func propagateVerdicts(relatives []*relative) {
	pending := slices.DeleteFunc(slices.Clone(relatives), func(r *relative) bool { return r.verdict == mismatch })
	for ; len(pending) > 0; pending = pending[1:] {
		for _, other := range relatives {
			if other.verdict >= pending[0].verdict {
				continue
			}
			if result := min(pending[0].verdict, compareRelatives(pending[0], other)); result > other.verdict {
				other.verdict = result
				pending = append(pending, other)
			}
		}
	}
}

func compareSignatures(a, b *relative) verdict {
	if len(a.owners) == 0 || len(b.owners) == 0 {
		return mismatch
	}
	return compareTypes(a.method.Type(), b.method.Type())
}

// compareRelatives reports whether a and b are variants of one declaration for
// different builds, or one implements the other.
func compareRelatives(a, b *relative) verdict {
	isSameDirectory := filepath.Dir(a.location.Path) == filepath.Dir(b.location.Path)
	if a.qualifiedName != "" && a.qualifiedName == b.qualifiedName && isSameDirectory {
		return match
	}
	if compareSignatures(a, b) == mismatch {
		return mismatch
	}
	return max(a.checkImplements(b.owners[0]), b.checkImplements(a.owners[0]))
}

func (r *relative) checkImplements(required types.Type) verdict {
	result := mismatch
	for _, owner := range r.owners {
		result = max(result, checkImplements(owner, required))
	}
	return result
}

// addEmbedders extends the owners of relatives with the types to which their
// method, name, is promoted.
func (l *loader) addEmbedders(name string, relatives []*relative, loadsDependencies bool) {
	searched := map[string]bool{}
	for {
		typeNames := slices.DeleteFunc(listOwnerNames(relatives), func(typeName string) bool { return searched[typeName] })
		if len(typeNames) == 0 {
			return
		}
		for _, typeName := range typeNames {
			searched[typeName] = true
		}
		var locations []symbol.Location
		for _, word := range l.findWords(typeNames) {
			if mayBeEmbedded(word.File.Content, word.Start, word.End) {
				locations = append(locations, word.Location())
			}
		}
		for _, found := range l.analyzeLocations(locations, loadsDependencies) {
			if found.member == nil || found.member.embedder == nil {
				continue
			}
			for _, r := range relatives {
				promoted := findMethod(found.member.embedder, r.method.Pkg(), name)
				if promoted != nil && l.getObjectLocation(promoted) == r.location {
					r.owners = append(r.owners, found.member.embedder)
				}
			}
		}
	}
}

func listOwnerNames(relatives []*relative) []string {
	names := map[string]bool{}
	for _, r := range relatives {
		for _, owner := range r.owners {
			if named, ok := types.Unalias(owner).(*types.Named); ok {
				names[named.Obj().Name()] = true
			}
		}
	}
	return slices.Sorted(maps.Keys(names))
}

// findWords returns the identifiers of the workspace's Go files that are among names.
func (l *loader) findWords(names []string) []symbol.Reference {
	paths, _ := l.sources.FindFiles(l.ctx, names) // finishCall reports cancellation.
	var words []symbol.Reference
	for _, path := range paths {
		if !isGoFile(path) {
			continue
		}
		if file := l.readUntracked(path); file != nil {
			words = append(words, file.FindWords(names)...)
		}
	}
	return slices.DeleteFunc(words, func(word symbol.Reference) bool { return word.Class != outline.Code })
}

// mayBeEmbedded reports whether the word from start to end is alone in a field
// declaration, apart from a star, a qualifier, type arguments and a tag.
func mayBeEmbedded(content []byte, start, end int) bool {
	before := bytes.TrimSpace(content[bytes.LastIndexAny(content[:start], "\n{;")+1 : start])
	after := bytes.TrimLeft(content[end:], " \t")
	return !bytes.ContainsAny(before, " \t(&") && len(after) > 0 && bytes.ContainsAny(after[:1], "\r\n;}[/`\"")
}
