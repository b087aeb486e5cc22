package findsymbols

import (
	"context"
	"regexp"
	"slices"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/pattern"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
)

// maxNearNameFiles bounds the files that are outlined to suggest near names.
const maxNearNameFiles = 300

func (x *index) FindDeclaration(ctx context.Context, selector string) (symbol.Declaration, error) {
	symbols, err := x.findSymbols(ctx, selector, isAnyFile)
	if err != nil {
		return symbol.Declaration{}, err
	}
	if len(symbols) > 1 {
		return symbol.Declaration{}, symbol.NewAmbiguityError(selector, symbols)
	}
	return symbols[0], nil
}

// findSymbols returns one declaration of each family that input selects, or
// fault.NotFound if there is none. If isPreferred accepts the file of any, it
// leaves out the others.
func (x *index) findSymbols(ctx context.Context, input string, isPreferred func(*symbol.File) bool) ([]symbol.Declaration, error) {
	selector, err := symbol.ParseSelector(input)
	if err != nil {
		return nil, err
	}
	wordsByFile, err := x.findSelectedWords(ctx, selector)
	if err != nil {
		return nil, err
	}
	declarations := selectOutlined(selector, wordsByFile)
	if len(declarations) == 0 {
		declarations, err = x.selectMembers(ctx, selector, wordsByFile)
	}
	if err != nil {
		return nil, err
	}
	if len(declarations) == 0 {
		return nil, symbol.NewUndeclaredError(selector, x.findNearDeclarations(ctx, selector))
	}
	preferred := slices.DeleteFunc(slices.Clone(declarations), func(d symbol.Declaration) bool { return !isPreferred(d.File) })
	if len(preferred) > 0 {
		declarations = preferred
	}
	symbol.SortDeclarations(declarations)
	return x.mergeFamilies(ctx, declarations)
}

// findSelectedWords returns the appearances of the selector's word in each
// source file under its path. Without a name, it returns every identifier.
func (x *index) findSelectedWords(ctx context.Context, selector symbol.Selector) ([][]symbol.Reference, error) {
	var names []string
	if selector.Name != "" {
		names = []string{selector.Word()}
	}
	if path, err := x.Workspace().ResolvePath(selector.Path, workspace.Read); selector.Path != "" && err == nil && path.Kind != workspace.Directory {
		file, err := x.ReadFile(path.Real)
		if err == nil {
			return splitByFile(file.FindWords(names)), nil
		}
		if path.Kind == workspace.File {
			return nil, err
		}
	}
	list, err := x.findWords(ctx, selector.Word())
	if err != nil {
		return nil, err
	}
	if selector.Path != "" {
		contains, err := x.selectPaths(ctx, []string{selector.Path})
		if err != nil {
			return nil, err
		}
		list.words = slices.DeleteFunc(list.words, func(word symbol.Reference) bool { return !contains(word.File) })
	}
	return splitByFile(list.words), nil
}

// selectPaths returns the test for whether targets, which are paths, globs and
// exclusions, cover a file.
func (x *index) selectPaths(ctx context.Context, targets []string) (func(*symbol.File) bool, error) {
	if len(targets) == 0 {
		return isAnyFile, nil
	}
	paths, err := x.disk.findPaths(ctx, targets, nil)
	return func(file *symbol.File) bool {
		_, isFound := slices.BinarySearch(paths, file.Path)
		return isFound
	}, err
}

// splitByFile groups the code among words, which are sorted by file.
func splitByFile(words []symbol.Reference) [][]symbol.Reference {
	var groups [][]symbol.Reference
	for _, word := range words {
		if !word.CanDeclare() {
			continue
		}
		if len(groups) == 0 || groups[len(groups)-1][0].File != word.File {
			groups = append(groups, nil)
		}
		groups[len(groups)-1] = append(groups[len(groups)-1], word)
	}
	return groups
}

func selectOutlined(selector symbol.Selector, wordsByFile [][]symbol.Reference) []symbol.Declaration {
	var declarations []symbol.Declaration
	for _, words := range wordsByFile {
		file := words[0].File
		for _, decl := range selector.SelectDecls(file.Name, file.Outline()) {
			if declaration, ok := symbol.LocateDecl(decl, words); ok {
				declarations = append(declarations, declaration)
			}
		}
	}
	return declarations
}

// selectMembers finds the declarations that outlines omit, such as fields.
func (x *index) selectMembers(ctx context.Context, selector symbol.Selector, wordsByFile [][]symbol.Reference) ([]symbol.Declaration, error) {
	words := slices.Concat(wordsByFile...)
	if err := x.bindWords(ctx, words, isAnyFile); err != nil {
		return nil, err
	}
	var declarations []symbol.Declaration
	for _, word := range words {
		if !word.IsSelfBound() {
			continue
		}
		member := symbol.NewDeclaration(word)
		if len(selector.SelectDecls(word.File.Name, outline.Outline{member.Decl})) > 0 {
			declarations = append(declarations, member)
		}
	}
	return declarations, nil
}

// findAliasedDeclarations returns the declarations that an import or an export
// renames to the selector input. After an error it returns none.
func (x *index) findAliasedDeclarations(ctx context.Context, input string) []symbol.Declaration {
	selector, err := symbol.ParseSelector(input)
	if err != nil || selector.Name != selector.Word() {
		return nil
	}
	wordsByFile, err := x.findSelectedWords(ctx, selector)
	words := slices.Concat(wordsByFile...)
	if err != nil || x.bindWords(ctx, words, isAnyFile) != nil {
		return nil
	}
	var declarations []symbol.Declaration
	for _, word := range words {
		if word.Binding.Kind != symbol.Workspace || word.Text() != selector.Name {
			continue
		}
		name, ok := x.findWordAt(word.Binding.Declarations[0])
		if ok && name.Text() != selector.Name && !slices.ContainsFunc(declarations, func(d symbol.Declaration) bool { return d.Location() == name.Location() }) {
			declarations = append(declarations, symbol.NewDeclaration(name))
		}
	}
	return declarations
}

// mergeFamilies keeps the first declaration of each family.
func (x *index) mergeFamilies(ctx context.Context, declarations []symbol.Declaration) ([]symbol.Declaration, error) {
	for i := 0; i < len(declarations)-1 && i < maxSymbolsPerName; i++ {
		family, _, err := x.findFamily(ctx, declarations[i])
		if err != nil {
			return nil, err
		}
		rest := slices.DeleteFunc(declarations[i+1:], func(d symbol.Declaration) bool { return family.IsMember(d.Location()) })
		declarations = declarations[:i+1+len(rest)]
	}
	return declarations, nil
}

// findNearDeclarations returns the declarations of the files that contain the
// first or the second half of the selector's word, in any letter case. One
// typing error leaves one half intact.
func (x *index) findNearDeclarations(ctx context.Context, selector symbol.Selector) []symbol.Declaration {
	word := []rune(selector.Word())
	firstHalf := regexp.QuoteMeta(string(word[:(len(word)+1)/2]))
	secondHalf := regexp.QuoteMeta(string(word[len(word)/2:]))
	halves, err := pattern.Compile("(?i)"+firstHalf+"|"+secondHalf, pattern.Regex)
	if err != nil {
		return nil
	}
	exactPaths, _ := x.FindFiles(ctx, []string{selector.Word()}) // Suggestions are optional.
	nearPaths, _ := x.disk.findPaths(ctx, nil, halves)
	paths := slices.DeleteFunc(slices.Concat(exactPaths, nearPaths), func(path string) bool { return !outline.SupportsDeclarations(path) })
	var declarations []symbol.Declaration
	for _, path := range paths[:min(len(paths), maxNearNameFiles)] {
		file, err := x.ReadFile(path)
		if err != nil {
			continue
		}
		for _, decl := range file.Outline() {
			declarations = append(declarations, symbol.Declaration{File: file, Decl: decl})
		}
	}
	return declarations
}
