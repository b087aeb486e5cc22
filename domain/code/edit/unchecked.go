package edit

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/reply"
	"github.com/parecode/parecode/domain/common/text"
)

// otherSourceExtensions are programming languages that may have no outline.
const otherSourceExtensions = ".astro .clj .cljs .dart .el .elm .erl .ex .exs .f90 .fs .gradle .groovy .hs .jl .lisp .lua .m .ml .mm .nim .nix " +
	".pl .pm .proto .ps1 .r .scala .sol .sql .svelte .tf .vb .vue .zig"

// IsSourceCode reports whether the file is in a programming language.
func (f PendingFile) IsSourceCode() bool {
	extension := strings.ToLower(filepath.Ext(f.Path))
	return outline.SupportsLanguage(f.Path) || slices.Contains(strings.Fields(otherSourceExtensions), extension)
}

var (
	// templateMarker identifies a Unity, Helm, cookiecutter or Jinja file wherever it occurs.
	templateMarker = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`(?m)^%TAG !u!|^--- !u!|\{\{-?\s*(cookiecutter\.|\.(Values|Release|Chart)\b)|^\s*\{%-?\s*(if|for|raw|set|block|extends)\b`)
	})
	// placeholder matches @name@, {{ name }}, {% tag %} and <% tag %>, but not JSX's ={{ name }}.
	placeholder = sync.OnceValue(func() *regexp.Regexp {
		return regexp.MustCompile(`@[A-Za-z_][\w.-]*@|(^|[^=])\{\{-?\s*[.$A-Za-z_][^{}:,]*\}\}|\{%.*%\}|<%.*%>`)
	})
)

// IsTemplate reports whether syntaxError in f.After is explained by template syntax.
func (f PendingFile) IsTemplate(syntaxError *SyntaxError) bool {
	if strings.Contains(f.Path, "{{") || templateMarker().Match(f.After) {
		return true
	}
	lines := text.NewLines(f.After)
	return syntaxError.Line >= 1 && syntaxError.Line <= lines.Count() && placeholder().Match(lines.Text(syntaxError.Line))
}

// AddUncheckedFile makes the result say that the syntax of file was not checked.
// file must come from p.ListPendingFiles.
func (p *Plan) AddUncheckedFile(file PendingFile) {
	switch {
	case file.IsNew:
		p.uncheckedNames = append(p.uncheckedNames, reply.QuotePath(p.targets[file.editIndex].NewPath.Name))
	case file.document.isModified():
		p.uncheckedNames = append(p.uncheckedNames, reply.QuotePath(file.document.edits[0].fileName))
	}
}
