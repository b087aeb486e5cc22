package bench

import (
	"fmt"
	"math/rand/v2"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
)

// importAllScript prints, in the format of ty, each module of the top-level
// packages that fails to import.
const importAllScript = `
import importlib, os, pathlib, sys
sys.dont_write_bytecode = True
root = pathlib.Path("src" if os.path.isdir("src") else ".")
sys.path.insert(0, str(root))
for package in root.glob("*/__init__.py"):
    for file in sorted(package.parent.rglob("*.py")) if package.parent.name != "tests" else []:
        try:
            if file.stem != "__main__":
                importlib.import_module(".".join(file.relative_to(root).with_suffix("").parts).removesuffix(".__init__"))
        except Exception as error:
            print(f"{file}:1:1: error[import-fails] {error}")
`

// isMovable selects the source files that the type checker covers.
func isMovable(file *symbol.File) bool {
	isScript := symbol.DetectLanguage(file.Name) == symbol.JavaScript
	isChecked := !isScript || (strings.Contains("/"+file.Name, "/src/") && strings.Contains(path.Ext(file.Name), "ts") && !strings.HasSuffix(file.Name, ".d.ts"))
	return isChecked && workspace.ClassifyPath(file.Name) == workspace.Source && !strings.HasPrefix(path.Base(file.Name), "__")
}

// listDeclarationMoves moves top-level declarations to a new or an existing file,
// by turns: in their own directory, or else in another.
func listDeclarationMoves(r repository, changesDirectory bool) []sampledEdit {
	random := rand.New(rand.NewPCG(5, 6))
	var edits []sampledEdit
	for _, declaration := range r.shuffleDeclarations() {
		source := declaration.File
		isIndented := strings.ContainsAny(string(source.Lines().Text(declaration.Decl.Start)[:1]), " \t")
		if !isMovable(source) || isIndented || strings.Contains(declaration.Decl.Name, ".") {
			continue
		}
		directory := path.Dir(source.Name)
		others := slices.DeleteFunc(slices.Clone(r.files), func(other *symbol.File) bool {
			return other == source || !isMovable(other) || (path.Dir(other.Name) != directory) != changesDirectory
		})
		if changesDirectory {
			directory = path.Join(directory, fmt.Sprintf("moved%d", len(edits)))
		}
		destination := path.Join(directory, fmt.Sprintf("added%d%s", len(edits), path.Ext(source.Name)))
		if len(edits)%2 == 1 && len(others) > 0 {
			destination = others[random.IntN(len(others))].Name
		}
		edits = append(edits, newSampledEdit(declaration, map[string]any{"moveTo": destination}))
	}
	return edits
}

// listFileMoves renames files, or moves them to a new directory. A small repository
// has each file several times.
func listFileMoves(r repository, changesDirectory bool) []sampledEdit {
	files := slices.DeleteFunc(slices.Clone(r.files), func(file *symbol.File) bool { return !isMovable(file) })
	rand.New(rand.NewPCG(7, 8)).Shuffle(len(files), func(i, j int) { files[i], files[j] = files[j], files[i] })
	var edits []sampledEdit
	for i := range editsPerCheck {
		name := files[i%len(files)].Name
		directory := path.Dir(name)
		if changesDirectory {
			directory = path.Join(directory, fmt.Sprintf("moved%d", i))
		}
		destination := path.Join(directory, fmt.Sprintf("renamed%d%s", i, path.Base(name)))
		edits = append(edits, sampledEdit{arguments: map[string]any{"file": name, "moveTo": destination}, subject: name})
	}
	return edits
}
