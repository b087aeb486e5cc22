package move

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/text"
)

// binding is a top-level name of a module.
type binding struct {
	module *Module
	name   string
}

// movedBlock is whole lines that go to another module.
type movedBlock struct {
	source, destination *Module
	span                text.Span
}

// declarationPlanner moves the declarations of JavaScript and TypeScript, or of Python.
type declarationPlanner struct {
	*editor
	modules []*Module
	byPath  map[string]*Module
	layout  pythonLayout
	blocks  []movedBlock
	// destinations has the destination of each binding that moves.
	destinations map[binding]*Module
	// models has, for each new module, the source whose style it takes.
	models         map[*Module]*Module
	needs          map[*Module][]*need
	removedClauses map[clause]bool
	exported       map[binding]bool
	// conditionalCopies has the statements that each destination gains.
	conditionalCopies map[*Module][]*conditionalImport
	// trailingNeeds has the re-exports that go at the end of a Python package's __init__.py.
	trailingNeeds map[*Module][]*need
}

// PlanDeclarations plans request.Declarations, which are all in the language of
// modules: JavaScript and TypeScript, or Python.
func PlanDeclarations(request Request, modules []*Module) Plan {
	p := &declarationPlanner{
		editor: newEditor(request), modules: slices.Clone(modules), byPath: map[string]*Module{}, destinations: map[binding]*Module{}, models: map[*Module]*Module{},
		needs: map[*Module][]*need{}, removedClauses: map[clause]bool{}, exported: map[binding]bool{}, conditionalCopies: map[*Module][]*conditionalImport{},
		trailingNeeds: map[*Module][]*need{},
	}
	for _, m := range modules {
		p.byPath[m.Path] = m
	}
	p.layout = newPythonLayout(slices.Collect(maps.Keys(p.byPath)))
	for _, declaration := range request.Declarations {
		p.assignDeclaration(declaration)
	}
	if len(p.plan.Conflicts) > 0 {
		return p.plan
	}
	slices.SortStableFunc(p.blocks, func(a, b movedBlock) int {
		return cmp.Or(cmp.Compare(a.source.Path, b.source.Path), a.span.Start-b.span.Start)
	})
	for _, m := range modules {
		if p.isSource(m) {
			p.routeUses(m)
			p.removeUnusedImports(m)
		}
	}
	for _, m := range modules {
		p.redirectImports(m)
	}
	for _, m := range p.modules {
		p.mergeNeeds(m)
	}
	p.preservePublicNames()
	p.breakCycles()
	for _, m := range p.modules {
		p.checkNames(m)
	}
	p.checkSubmoduleNames()
	p.checkCycles()
	p.restorePlainImports()
	for _, m := range modules {
		p.writeImports(m)
	}
	for _, m := range p.modules {
		p.writeBlocks(m)
		p.writeTrailingImports(m)
	}
	return p.buildPlan()
}

func (p *declarationPlanner) isSource(m *Module) bool {
	return slices.ContainsFunc(p.blocks, func(b movedBlock) bool { return b.source == m })
}

// findOwner returns the module that will contain the code at offset in m.
func (p *declarationPlanner) findOwner(m *Module, offset int) *Module {
	if i := slices.IndexFunc(p.blocks, func(b movedBlock) bool { return b.source == m && containsOffset(b.span, offset) }); i >= 0 {
		return p.blocks[i].destination
	}
	return m
}

func (p *declarationPlanner) getFinalModule(b binding) *Module {
	return cmp.Or(p.destinations[b], b.module)
}

func (p *declarationPlanner) getNewName(b binding) string {
	offset := b.module.loadScopes().graph.Scope.Names[b.name][0].Offset
	return p.renderSpan(b.module.File, text.Span{Start: offset, End: offset + len(b.name)})
}

// acceptsDeclarations rejects components, whose templates are not analysed, and CommonJS.
func (m *Module) acceptsDeclarations() bool {
	isModule := slices.ContainsFunc(m.loadScopes().statementStarts, func(i int) bool { return m.tokens.IsWord(i, "import", "export") })
	isCommonJS := !m.isPython() && !isModule && (len(m.graph.Exports) > 0 || m.usesBareName("require"))
	return !isCommonJS && !slices.Contains([]string{".vue", ".svelte", ".astro", ".cjs"}, path.Ext(m.Path))
}

// assignDeclaration moves every top-level declaration of the name, such as overloads.
func (p *declarationPlanner) assignDeclaration(declaration Declaration) {
	source := p.byPath[declaration.File.Path]
	destination := p.byPath[declaration.Destination]
	if destination == nil && source != nil {
		destination = &Module{File: symbol.NewFile(p.formatPath(declaration.Destination), declaration.Destination, nil)}
		p.byPath[destination.Path] = destination
		p.modules = append(p.modules, destination)
		p.models[destination] = source
		p.addPackageFiles(p.layout, p.layout, source, destination.Path)
	}
	if source == nil || !source.acceptsDeclarations() || !destination.acceptsDeclarations() {
		p.addConflict("a declaration moves only between ES modules or Python modules. Use delete and create")
		return
	}
	_, licenceEnd := findLicenceHeader(source.File)
	for _, decl := range source.Outline() {
		span := refactor.Block{File: source.File, Decl: decl}.GetSpan()
		// A licence header directly above the first declaration is not its doc comment.
		span.Start = max(span.Start, licenceEnd)
		isIndented := strings.ContainsAny(string(source.Lines().Text(decl.Start)[:1]), " \t")
		if decl.Name == declaration.Name && decl.Depth == 0 && !isIndented && p.findOwner(source, span.Start) == source {
			p.blocks = append(p.blocks, movedBlock{source: source, destination: destination, span: span})
		}
	}
	for name, decls := range source.graph.Scope.Names {
		for _, decl := range decls {
			if owner := p.findOwner(source, decl.Offset); owner != source {
				p.destinations[binding{source, name}] = owner
			}
		}
	}
	isMoved := p.destinations[binding{source, declaration.Name}] == destination
	for _, decl := range source.graph.Scope.Names[declaration.Name] {
		isMoved = isMoved && p.findOwner(source, decl.Offset) == destination
	}
	if !isMoved {
		p.addConflict("%s is nested or conditional, or has two destinations. Move a top-level declaration", declaration.Name)
	}
}

// findOrigin follows re-exports to the declaration that m provides as name.
func (p *declarationPlanner) findOrigin(m *Module, name string, isVisited map[binding]bool) (binding, bool) {
	if m == nil || isVisited[binding{m, name}] {
		return binding{}, false
	}
	isVisited[binding{m, name}] = true
	if decls := m.loadScopes().graph.Exports[name]; len(decls) > 0 {
		if local := m.graph.Scope.Names[decls[0].Name]; len(local) > 0 {
			decls = local
		}
		if c, isImported := m.findClause(decls[0].Offset); isImported {
			return p.findOrigin(p.byPath[c.statement.Path], c.Imported, isVisited)
		}
		return binding{m, decls[0].Name}, len(m.graph.Scope.Names[decls[0].Name]) > 0
	}
	for _, statement := range m.Imports {
		if statement.isWildcard() {
			if origin, ok := p.findOrigin(p.byPath[statement.Path], name, isVisited); ok {
				return origin, true
			}
		}
	}
	return binding{}, false
}

func (p *declarationPlanner) findClauseOrigin(c clause) (binding, bool) {
	if c.Imported == imports.Namespace {
		return binding{}, false
	}
	return p.findOrigin(p.byPath[c.statement.Path], c.Imported, map[binding]bool{})
}

func (i *Import) isWildcard() bool { return len(i.Names) == 1 && i.Names[0].Local == "" }

// listBindingClauses returns the imports that bind the top-level name in m, unless
// one is conditional. Python's "import a.b" and "import a.c" bind the same name.
func (m *Module) listBindingClauses(name string) []clause {
	var clauses []clause
	for _, decl := range m.loadScopes().graph.Scope.Names[name] {
		c, isImported := m.findClause(decl.Offset)
		if !isImported || (m.isPython() && !m.isTopLevel(c.statement) && !m.isTypeChecking(c.Start)) {
			return nil
		}
		clauses = append(clauses, c)
	}
	return clauses
}

// writeBlocks adds the moved code to m, before the first code that needs it on load.
func (p *declarationPlanner) writeBlocks(m *Module) {
	var blocks []string
	var sources []*symbol.File
	for _, block := range p.blocks {
		if block.destination == m {
			blocks = append(blocks, p.extractLines(block.source.File, block.span))
			sources = append(sources, block.source.File)
		}
	}
	separator := "\n"
	if m.isPython() {
		separator = "\n\n"
	}
	if model := p.models[m]; model != nil {
		header := p.formatHeader(m, p.needs[m])
		header = p.copyLicenceHeaders(m.Path, sources) + header
		if header != "" {
			blocks = slices.Insert(blocks, 0, strings.TrimRight(header, "\n")+"\n")
		}
		p.createFile(m.Path, strings.Join(blocks, separator), model.File)
	} else if len(blocks) == 0 {
		return
	} else if offset := p.findInsertionOffset(m); offset < len(m.Content) {
		p.insertLines(m.File, offset, strings.Join(blocks, separator)+separator)
	} else {
		p.appendBlocks(m.File, blocks, separator)
	}
}

// findInsertionOffset returns the start of the first statement of m that runs a name
// which moves there, or the end of m.
func (p *declarationPlanner) findInsertionOffset(m *Module) int {
	first := slices.IndexFunc(m.uses, func(use nameUse) bool {
		if !use.isEager || p.findOwner(m, use.Start) != m {
			return false
		}
		c, isImported := m.findClause(use.declarationOffset)
		if !isImported {
			return use.name == "__name__" && m.tokens.IsWord(m.findStatement(use.Start), "if")
		}
		origin, _ := p.findClauseOrigin(c)
		return p.destinations[origin] == m
	})
	if first < 0 {
		return len(m.Content)
	}
	line := m.Lines().FindLineNumber(m.tokens.SpanAt(m.findStatement(m.uses[first].Start)).Start)
	for _, decl := range m.Outline() {
		if decl.Start <= line && line <= decl.End {
			line = decl.DocStart
		}
	}
	_, licenceEnd := findLicenceHeader(m.File)
	offset := max(m.Lines().Span(line).Start, licenceEnd)
	for _, block := range p.blocks {
		for _, use := range block.source.uses {
			c, isImported := block.source.findClause(use.declarationOffset)
			if block.destination != m || !isImported || !use.isEager || !containsOffset(block.span, use.Start) {
				continue
			}
			if origin, _ := p.findClauseOrigin(c); origin.module == m && m.graph.Scope.Names[origin.name][0].Offset > offset {
				p.addConflict("%s:%d needs the moved code on load, before %s is defined. Reorder them first", m.Name, line, origin.name)
			}
		}
	}
	return offset
}
