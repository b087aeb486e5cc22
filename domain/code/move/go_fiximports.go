package move

import (
	"go/ast"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/code/workspace"
)

// standardPackages omits the names that several packages have, such as rand and template.
var standardPackages = strings.Fields(`archive/tar archive/zip bufio bytes cmp compress/bzip2 compress/flate compress/gzip compress/lzw
	compress/zlib container/heap container/list container/ring context crypto crypto/aes crypto/cipher crypto/ecdh crypto/ecdsa
	crypto/ed25519 crypto/elliptic crypto/hkdf crypto/hmac crypto/md5 crypto/pbkdf2 crypto/rsa crypto/sha1 crypto/sha256 crypto/sha3
	crypto/sha512 crypto/subtle crypto/tls crypto/x509 crypto/x509/pkix database/sql database/sql/driver embed encoding encoding/asn1
	encoding/base32 encoding/base64 encoding/binary encoding/csv encoding/gob encoding/hex encoding/json encoding/json/jsontext
	encoding/pem encoding/xml errors expvar flag fmt go/ast go/build go/constant go/format go/parser go/printer go/token go/types hash
	hash/adler32 hash/crc32 hash/crc64 hash/fnv hash/maphash html image image/color image/draw image/gif image/jpeg image/png io io/fs
	iter log log/slog maps math math/big math/bits math/cmplx mime mime/multipart net net/http net/http/cookiejar net/http/httptest
	net/http/httptrace net/http/httputil net/mail net/netip net/rpc net/smtp net/textproto net/url os os/exec os/signal os/user path
	path/filepath reflect regexp runtime runtime/debug slices sort strconv strings sync sync/atomic syscall testing testing/fstest
	testing/iotest testing/quick testing/synctest text/tabwriter time unicode unicode/utf16 unicode/utf8 unique unsafe weak`)

// GoImportFix is the imports that an edit of one Go file has made unused or missing.
type GoImportFix struct {
	file *symbol.File
	// dropped has the qualifiers that the edit removed, and missing the names that
	// are selected from each one that it introduced.
	dropped map[string]bool
	missing map[string][]string
}

// NewGoImportFix compares a file before and after an edit. ok is false if there
// is nothing to fix, or if either does not parse.
func NewGoImportFix(before, after *symbol.File) (_ GoImportFix, ok bool) {
	previous := listSelections(before)
	current := listSelections(after)
	if previous == nil || current == nil {
		return GoImportFix{}, false
	}
	fix := GoImportFix{file: after, dropped: map[string]bool{}, missing: current}
	for name := range previous {
		if current[name] == nil {
			fix.dropped[name] = true
		}
	}
	// A qualifier that had no import by its name is declared in some other way.
	oldNames := listImportNames(before)
	newNames := listImportNames(after)
	maps.DeleteFunc(fix.missing, func(name string, _ []string) bool {
		return newNames[name] || (previous[name] != nil && !oldNames[name])
	})
	return fix, len(fix.dropped)+len(fix.missing) > 0
}

// listImportNames returns the qualifiers that the imports of file conventionally give it.
func listImportNames(file *symbol.File) map[string]bool {
	names := map[string]bool{}
	for _, imported := range newGoPlanner(Request{}, []*symbol.File{file}).files[0].imports {
		names[imported.name] = true
	}
	return names
}

// listSelections maps each x of "x.Name" that file does not declare to its names.
// It returns nil if file does not parse.
func listSelections(file *symbol.File) map[string][]string {
	syntax, err := parseGo(file, 0)
	if err != nil {
		return nil
	}
	selections := map[string][]string{}
	for node := range ast.Preorder(syntax) {
		selector, ok := node.(*ast.SelectorExpr)
		if !ok || !selector.Sel.IsExported() {
			continue
		}
		if name, ok := selector.X.(*ast.Ident); ok && name.Obj == nil {
			selections[name.Name] = appendUnique(selections[name.Name], selector.Sel.Name)
		}
	}
	return selections
}

// ListQualifiers returns the names whose packages PlanAmendment needs.
func (x GoImportFix) ListQualifiers() []string {
	return slices.AppendSeq(slices.Collect(maps.Keys(x.missing)), maps.Keys(x.dropped))
}

// PlanAmendment returns the amendment of the edited file, and a note for the receipt unless
// it is empty. others are the go.mod files, and the other Go files that contain one
// of ListQualifiers. A name that could mean several packages gets no import.
func (x GoImportFix) PlanAmendment(others []*symbol.File) (_ edit.FilePatch, note string) {
	p := newGoPlanner(Request{}, append([]*symbol.File{x.file}, others...))
	f := p.files[0]
	var changes []string
	for _, imported := range f.imports {
		imported.wasUsed = x.dropped[imported.name] && imported.path != "C"
		if imported.wasUsed {
			changes = append(changes, "-"+imported.path)
		}
	}
	for _, name := range slices.Sorted(maps.Keys(x.missing)) {
		if slices.ContainsFunc(f.imports, func(i *goImport) bool { return i.name == name }) {
			continue
		}
		if found := p.findImport(f, name, x.missing[name]); found != nil {
			f.imports = append(f.imports, &goImport{path: found.path, target: found.target, name: name, hasAlias: found.hasAlias})
			changes = append(changes, "+"+found.path)
		}
	}
	if len(changes) == 0 {
		return edit.FilePatch{}, ""
	}
	p.writeImports(f)
	patch := refactor.NewRewriteSet([][]refactor.Rewrite{p.buildPlan().Rewrites}).BuildPatches()[0]
	if len(patch.Files) == 0 {
		return edit.FilePatch{}, ""
	}
	return patch.Files[0], "Imports of " + f.Name + ": " + strings.Join(changes, " ") + "."
}

// findImport returns the import that gives f the qualifier name with members, or
// nil. It prefers an import that the module already uses for all of members.
func (p *goPlanner) findImport(f *goFile, name string, members []string) *goImport {
	if p.isDeclaredInPackage(f, name) {
		return nil
	}
	candidates := map[string]*goImport{}
	usedMembers := map[string][]string{}
	for _, other := range p.files {
		index := slices.IndexFunc(other.imports, func(i *goImport) bool { return i.name == name && i.target != f.oldPackage })
		if index >= 0 && p.findModule(other) == p.findModule(f) {
			imported := other.imports[index]
			candidates[imported.path] = imported
			usedMembers[imported.path] = append(usedMembers[imported.path], listSelections(other.File)[name]...)
		}
	}
	if index := slices.IndexFunc(standardPackages, func(importPath string) bool { return path.Base(importPath) == name }); index >= 0 && len(candidates) == 0 {
		return &goImport{path: standardPackages[index]}
	}
	// math/rand must not stand in for crypto/rand, nor text/template for html/template.
	if len(candidates) > 1 || name == "rand" || name == "template" {
		maps.DeleteFunc(candidates, func(importPath string, _ *goImport) bool {
			return slices.ContainsFunc(members, func(member string) bool { return !slices.Contains(usedMembers[importPath], member) })
		})
	}
	if len(candidates) != 1 {
		return nil
	}
	return slices.Collect(maps.Values(candidates))[0]
}

func (p *goPlanner) isDeclaredInPackage(f *goFile, name string) bool {
	return slices.ContainsFunc(f.oldPackage.files, func(other *goFile) bool {
		syntax, err := parseGo(other.File, 0)
		return err == nil && syntax.Scope.Lookup(name) != nil
	})
}

// findModule returns the directory of the go.mod of f, or "".
func (p *goPlanner) findModule(f *goFile) string {
	for directory := range workspace.WalkAncestors(path.Dir(f.path)) {
		if _, ok := p.oldModules[directory]; ok {
			return directory
		}
	}
	return ""
}
