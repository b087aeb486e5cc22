package findsymbols

import (
	"cmp"
	"context"
	"maps"
	"slices"

	"github.com/parecode/parecode/domain/code/symbol"
)

func (x *index) FindReferences(ctx context.Context, target symbol.Declaration) (symbol.References, error) {
	classifier, list, err := x.findFamily(ctx, target)
	if err != nil {
		return symbol.References{}, err
	}
	classifier.AddWords(list.words)
	if err := x.followAliases(ctx, classifier); err != nil {
		return symbol.References{}, err
	}
	references := classifier.GetReferences()
	references.Unexamined = slices.Concat(list.unexamined, x.disk.listUnreadableNames())
	references.HasHiddenFiles, err = x.disk.hasDeniedSourceFiles(ctx)
	return references, err
}

// findUses is FindReferences for a search. A constructor's references include the
// calls of its class, which do not spell its name.
func (x *index) findUses(ctx context.Context, target symbol.Declaration) (symbol.References, error) {
	references, err := x.FindReferences(ctx, target)
	if err != nil || !target.IsConstructor() {
		return references, err
	}
	owner, ok := target.FindOwner()
	if !ok {
		return references, nil
	}
	visited := map[symbol.Location]bool{}
	for pending := []symbol.Declaration{owner}; len(pending) > 0; pending = pending[1:] {
		if visited[pending[0].Location()] {
			continue
		}
		visited[pending[0].Location()] = true
		class, err := x.FindReferences(ctx, pending[0])
		if err != nil {
			return symbol.References{}, err
		}
		pending = append(pending, references.AddConstructorCalls(class)...)
	}
	return references, nil
}

// findFamily binds the appearances of the target's name, and returns them with
// a classifier that knows the target's family.
func (x *index) findFamily(ctx context.Context, target symbol.Declaration) (*symbol.Classifier, wordList, error) {
	list, err := x.findWords(ctx, target.Text())
	if err != nil {
		return nil, list, err
	}
	// A file that the selector names is read even if a search would ignore it.
	if !slices.ContainsFunc(list.words, func(word symbol.Reference) bool { return word.File.Path == target.File.Path }) {
		list.words = append(list.words, target.File.FindWords([]string{target.Text()})...)
	}
	if err := x.bindWords(ctx, list.words, target.IsVisibleIn); err != nil {
		return nil, list, err
	}
	var sameNameDeclarations []symbol.Declaration
	var occurrences []symbol.Occurrence
	for _, word := range list.words {
		if word.Location() == target.Location() {
			target.Binding = word.Binding
		} else if word.IsSelfBound() {
			sameNameDeclarations = append(sameNameDeclarations, symbol.NewDeclaration(word))
			occurrences = append(occurrences, word.Occurrence())
		}
	}
	family := symbol.Family{ExternalInterfaces: map[symbol.Location]string{}}
	for _, resolver := range x.resolvers {
		found, err := resolver.FindFamily(ctx, x.Sources, target.Occurrence(), occurrences)
		if err != nil {
			return nil, list, err
		}
		family.Members = append(family.Members, found.Members...)
		family.PossibleMembers = append(family.PossibleMembers, found.PossibleMembers...)
		maps.Copy(family.ExternalInterfaces, found.ExternalInterfaces)
		family.RequiredBy = cmp.Or(family.RequiredBy, found.RequiredBy)
		family.MayOverrideExternal = family.MayOverrideExternal || found.MayOverrideExternal
	}
	return symbol.NewClassifier(target, family, sameNameDeclarations), list, nil
}

// followAliases adds the references that use another name, until no new alias appears.
func (x *index) followAliases(ctx context.Context, classifier *symbol.Classifier) error {
	references := classifier.GetReferences()
	pending := references.Resolved
	for _, declaration := range references.Declarations {
		pending = append(pending, declaration.Reference)
	}
	seen := map[symbol.Alias]bool{}
	for len(pending) > 0 {
		aliases, err := x.findAliases(ctx, pending)
		if err != nil {
			return err
		}
		pending = nil
		for _, alias := range aliases {
			if seen[alias] || alias.Name == references.Target.Text() {
				continue
			}
			seen[alias] = true
			words, err := x.findAliasWords(ctx, alias)
			if err != nil {
				return err
			}
			if err := x.bindWords(ctx, words, references.Target.IsVisibleIn); err != nil {
				return err
			}
			pending = append(pending, classifier.AddAliasWords(words)...)
		}
	}
	return nil
}

func (x *index) findAliases(ctx context.Context, references []symbol.Reference) ([]symbol.Alias, error) {
	occurrences := make([]symbol.Occurrence, len(references))
	for i, reference := range references {
		occurrences[i] = reference.Occurrence()
	}
	var aliases []symbol.Alias
	for _, resolver := range x.resolvers {
		found, err := resolver.FindAliases(ctx, x.Sources, occurrences)
		if err != nil {
			return nil, err
		}
		aliases = append(aliases, found...)
	}
	return aliases, nil
}

func (x *index) findAliasWords(ctx context.Context, alias symbol.Alias) ([]symbol.Reference, error) {
	if alias.Path == "" {
		list, err := x.findWords(ctx, alias.Name)
		return list.words, err
	}
	file, err := x.ReadFile(alias.Path)
	if err != nil {
		return nil, err
	}
	// A member access never refers to a file's own import.
	return slices.DeleteFunc(file.FindWords([]string{alias.Name}), symbol.Reference.HasReceiver), nil
}
