package move

import (
	"bytes"
	"go/parser"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// Display limits of FormatImportChanges.
const (
	maxReportedImports = 120
	maxFilesPerChange  = 4
)

// FileChange is one file before and after a call. Before is nil for a new file.
type FileChange struct{ Before, After *symbol.File }

// importEntry is one name that a file imports, or a whole module if name is empty.
type importEntry struct {
	// context is what precedes module in the report, such as "try: " or "export from ".
	context, module, name string
}

// importChange is an entry that a file gains, with the sign "+", or loses, with "-".
type importChange struct {
	importEntry
	sign string
}

// FormatImportChanges returns a receipt line for each file of changes, with the names
// that it gains from and loses from each module: "./a -f; ./b +f +g". A module that is
// imported whole has the sign itself: "+os". Files with equal changes share a line.
func FormatImportChanges(changes []FileChange) []string {
	var differences [][]importChange
	namesByDifference := map[string][]string{}
	for _, change := range changes {
		difference := diffImports(listImportEntries(change.Before), listImportEntries(change.After))
		if len(difference) == 0 {
			continue
		}
		name := reply.QuotePath(change.After.Name)
		if change.Before == nil {
			name += " (new)"
		}
		key := formatDifference(difference)
		if namesByDifference[key] == nil {
			differences = append(differences, difference)
		}
		namesByDifference[key] = append(namesByDifference[key], name)
	}
	var report []string
	reportedCount := 0
	omittedCount := 0
	for _, difference := range differences {
		shown := difference[:min(len(difference), maxReportedImports-reportedCount)]
		reportedCount += len(shown)
		omittedCount += len(difference) - len(shown)
		if len(shown) == 0 {
			continue
		}
		line := "Imports of " + text.FormatList(namesByDifference[formatDifference(difference)], maxFilesPerChange) + ": " + formatDifference(shown)
		if len(shown) < len(difference) {
			line += " …"
		}
		report = append(report, line)
	}
	if omittedCount > 0 {
		report = append(report, "Not shown: "+text.FormatCount(omittedCount, "more import change")+".")
	}
	return report
}

// diffImports returns the entries that only before or only after has, grouped by module.
func diffImports(before, after []importEntry) []importChange {
	var keys []importEntry
	changesByKey := map[importEntry][]importChange{}
	addChanges := func(sign string, entries []importEntry) {
		for _, entry := range entries {
			key := importEntry{context: entry.context, module: entry.module}
			keys = appendUnique(keys, key)
			changesByKey[key] = append(changesByKey[key], importChange{entry, sign})
		}
	}
	addChanges("-", subtractEntries(before, after))
	addChanges("+", subtractEntries(after, before))
	var changes []importChange
	for _, key := range keys {
		changes = append(changes, changesByKey[key]...)
	}
	return changes
}

// subtractEntries removes from entries one occurrence of each of others.
func subtractEntries(entries, others []importEntry) []importEntry {
	counts := map[importEntry]int{}
	for _, entry := range others {
		counts[entry]++
	}
	return slices.DeleteFunc(slices.Clone(entries), func(entry importEntry) bool {
		counts[entry]--
		return counts[entry] >= 0
	})
}

func formatDifference(changes []importChange) string {
	var groups []string
	var previous importChange
	for _, change := range changes {
		switch {
		case change.name == "":
			groups = append(groups, change.context+change.sign+change.module)
		case previous.name != "" && previous.context == change.context && previous.module == change.module:
			groups[len(groups)-1] += " " + change.sign + change.name
		default:
			groups = append(groups, change.context+change.module+" "+change.sign+change.name)
		}
		previous = change
	}
	return strings.Join(groups, "; ")
}

// listImportEntries returns the imports of file, which may be nil.
func listImportEntries(file *symbol.File) []importEntry {
	if file == nil || !IsSupported(file.Name) {
		return nil
	}
	if symbol.DetectLanguage(file.Name) == symbol.Go {
		return listGoImportEntries(file)
	}
	m := ParseModule(file)
	var entries []importEntry
	for _, statement := range m.Imports {
		entry := importEntry{context: m.getCondition(statement), module: statement.Specifier}
		switch statement.Kind {
		case imports.Reexport:
			entry.context = "export from "
		case imports.Call:
			callee, _, _ := strings.Cut(m.getText(statement.Span), "(")
			entry.module = strings.TrimSpace(callee) + "(" + entry.module + ")"
		case imports.ModuleImport:
			entry.module = strings.Join(strings.Fields(m.getText(statement.Names[0].Span)), " ")
		case imports.Import:
		}
		if len(statement.Names) == 0 || statement.Kind == imports.ModuleImport {
			entries = append(entries, entry)
			continue
		}
		for _, name := range statement.Names {
			entry.name = name.Imported
			if name.Local != "" && name.LocalSpan != name.ImportedSpan {
				entry.name += " as " + name.Local
			}
			if statement.IsTypeOnly || name.IsTypeOnly {
				entry.name = "type " + entry.name
			}
			entries = append(entries, entry)
		}
	}
	return entries
}

// getCondition returns the top-level clause, such as "try: ", that has a Python import in its suite.
func (m *Module) getCondition(statement *Import) string {
	if !m.isPython() || m.isTopLevel(statement) {
		return ""
	}
	for number := m.Lines().FindLineNumber(statement.Start); number > 0; number-- {
		line := m.Lines().Text(number)
		if len(line) == 0 || bytes.ContainsAny(line[:1], " \t#") {
			continue
		}
		header, _, _ := strings.Cut(string(line), ":")
		if keyword, _, _ := strings.Cut(header, " "); slices.Contains([]string{"if", "elif", "else", "try", "except"}, keyword) {
			return header + ": "
		}
		break
	}
	return ""
}

// listGoImportEntries returns the package clause and the imports of file.
func listGoImportEntries(file *symbol.File) []importEntry {
	syntax, err := parseGo(file, parser.ImportsOnly)
	if err != nil {
		return nil
	}
	entries := []importEntry{{module: "package", name: syntax.Name.Name}}
	for _, spec := range syntax.Imports {
		entry := importEntry{module: strings.Trim(spec.Path.Value, "\"`")}
		if spec.Name != nil {
			entry.module += " as " + spec.Name.Name
		}
		entries = append(entries, entry)
	}
	return entries
}
