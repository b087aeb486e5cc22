package scopegraph

import (
	"github.com/parecode/parecode/domain/code/imports"
	"github.com/parecode/parecode/domain/code/outline"
)

// declareImports consumes an import or re-export statement.
func (p *scriptParser) declareImports(statement imports.Statement) {
	module := p.newModuleExpr(statement.Specifier)
	isExport := statement.Kind == imports.Reexport
	for _, name := range statement.Names {
		if name.Local == "" {
			p.module.Wildcards = append(p.module.Wildcards, module)
			continue
		}
		decl := p.newImport(module, name, isExport)
		if isExport {
			p.addExport(name.Local, decl)
		} else {
			p.scope.addDecl(decl)
		}
		if name.Imported == imports.Default {
			p.module.DefaultImports = append(p.module.DefaultImports, decl)
		}
	}
	p.skipTo(statement.End)
}

// newImport returns the declaration that one clause of an import makes.
func (p *parser) newImport(module *Expr, name imports.Name, isExported bool) *Decl {
	target := module
	if name.Imported != imports.Namespace {
		target = &Expr{Kind: MemberExpr, Name: name.Imported, Operand: module}
	}
	if name.ImportedSpan.End > 0 && name.ImportedSpan != name.LocalSpan {
		p.module.Uses[name.ImportedSpan.Start] = target
		p.addAlias(name.ImportedSpan.Start, name.Local, isExported)
	}
	return p.newForward(name.Local, name.LocalSpan.Start, target)
}

func (p *scriptParser) addExport(name string, decl *Decl) {
	switch {
	case p.namespace != nil:
		decl.IsStatic = true
		p.namespace.addMember(decl)
	case !p.scope.IsAmbient:
		p.module.Exports[name] = append(p.module.Exports[name], decl)
	}
}

// parseExport parses what follows "export", other than a re-export.
func (p *scriptParser) parseExport() {
	if p.peekWord() == "type" && p.HasKind(p.index+1, "{") {
		p.recordUse(external)
	}
	switch {
	case p.peekKind() == '{':
		for _, name := range imports.ParseNameList(p.TokenList, p.index) {
			local := &Expr{Kind: NameExpr, Name: name.Imported, Offset: name.ImportedSpan.Start, Scope: p.scope}
			p.module.Uses[local.Offset] = local
			p.addAlias(local.Offset, name.Local, true)
			p.addExport(name.Local, p.newForward(name.Local, name.LocalSpan.Start, local))
		}
		p.index = p.Skip(p.index)
	case p.acceptKind("="):
		p.exportValue(WholeExport, p.parseExpression(nothing))
	case p.peekWord() == imports.Default:
		p.parseDefaultExport()
	default:
		for _, decl := range p.parseStatement() {
			p.addExport(decl.Name, decl)
			if decl.Kind == Forward {
				p.addAlias(decl.Offset, decl.Name, true)
			}
		}
	}
}

func (p *scriptParser) parseDefaultExport() {
	keywordOffset := p.getOffset()
	p.recordUse(external)
	p.parseDecorators()
	decls, ok := p.parseDeclaration()
	value := unknown
	if !ok {
		value = p.parseExpression(nothing)
	}
	if value.IsReference() {
		p.exportValue(imports.Default, value)
	} else if len(decls) == 0 {
		// The keyword stands for the name of an anonymous export.
		decl := &Decl{Name: imports.Default, Offset: keywordOffset, Kind: Variable, Scope: p.scope, Values: []*Expr{value}}
		p.module.Uses[keywordOffset] = &Expr{Kind: DeclExpr, Decl: decl, Offset: keywordOffset, Scope: p.scope}
		decls = []*Decl{decl}
	}
	for _, decl := range decls {
		p.addAlias(decl.Offset, imports.Default, true)
		p.addExport(imports.Default, decl)
	}
}

// exportValue exports the value of an expression as the default or whole export.
func (p *scriptParser) exportValue(name string, value *Expr) {
	if value.Kind == NameExpr || value.Kind == MemberExpr || value.Kind == DeclExpr {
		value.Meaning = 0
		p.addAlias(value.Offset, imports.Default, true)
	}
	if value.Kind == ObjectExpr && value.Class.IsLiteral {
		value.Class.IsExports = name == WholeExport
	}
	p.addExport(name, p.newForward(name, -1, value))
}

// recordCommonJSExport reports whether target is module.exports or a member of it.
func (p *scriptParser) recordCommonJSExport(target, value *Expr) bool {
	isExports := func(e *Expr) bool {
		return e.Name == "exports" && (e.Kind == NameExpr || (e.Kind == MemberExpr && e.Operand.Name == "module"))
	}
	switch {
	case target.Kind != MemberExpr:
		return false
	case isExports(target):
		p.exportValue(WholeExport, value)
	case !isExports(target.Operand):
		return false
	case value.Kind == NameExpr && value.Name == target.Name:
		p.addExport(target.Name, p.newForward(target.Name, target.Offset, value))
	case value.Kind == DeclExpr && value.Decl.Name == target.Name:
		p.addExport(target.Name, p.newForward(target.Name, target.Offset, value))
	default:
		decl := &Decl{Name: target.Name, Offset: target.Offset, Scope: p.module.Scope, Values: []*Expr{value}}
		p.module.Uses[target.Offset] = &Expr{Kind: DeclExpr, Decl: decl}
		p.addExport(target.Name, decl)
	}
	return true
}

// parseModuleCall parses require("m") or import("m"), or returns nil.
func (p *scriptParser) parseModuleCall() *Expr {
	statement, ok := p.imports[p.getOffset()]
	if !ok || statement.Kind != imports.Call {
		return nil
	}
	module := p.newModuleExpr(statement.Specifier)
	if p.peekWord() == "require" {
		module = &Expr{Kind: MemberExpr, Name: WholeExport, Operand: module}
	}
	p.skipTo(statement.End)
	return module
}

func isModuleValue(value *Expr) bool {
	if value.Kind == AwaitExpr {
		return value.Operand.Kind == ModuleExpr
	}
	return value.Kind == MemberExpr && value.Name == WholeExport
}

// forwardRequiredNames turns variables into imports if value, which source
// stands for, is a module or one of its exports.
func (p *scriptParser) forwardRequiredNames(decls []*Decl, source, value *Expr) {
	isExport := value.Kind == MemberExpr && isModuleValue(value.Operand)
	if !isExport && !isModuleValue(value) {
		return
	}
	for _, decl := range decls {
		target := decl.Values[0]
		if target == source {
			target = value
		} else if isExport || target.Kind != MemberExpr || target.Operand != source {
			continue
		}
		*decl = *p.newForward(decl.Name, decl.Offset, target)
		if target.Name == WholeExport || target.Name == imports.Default {
			p.module.DefaultImports = append(p.module.DefaultImports, decl)
		} else if target.Kind == MemberExpr && target.Name != decl.Name {
			p.addAlias(target.Offset, decl.Name, false)
		}
	}
}

func (p *scriptParser) parseNamespace() *Decl {
	p.recordUse(external)
	decl := p.declareName(TypeDecl, 0)
	decl.Class = &Class{Name: decl.Name, Scope: p.scope}
	innermost := decl.Class
	for p.acceptKind(".") && p.peekKind() == outline.WordToken {
		member := p.parseDecl(TypeDecl, 0)
		member.Class = &Class{Name: member.Name, Scope: p.scope}
		member.IsStatic = true
		innermost.addMember(member)
		innermost = member.Class
	}
	p.parseNamespaceBody(innermost, false)
	return decl
}

func (p *scriptParser) parseAmbientBlock() {
	p.recordUse(external)
	p.acceptKind("l")
	p.parseNamespaceBody(nil, true)
}

func (p *scriptParser) parseNamespaceBody(namespace *Class, isAmbient bool) {
	if p.peekKind() != '{' {
		return
	}
	outer := p.namespace
	p.namespace = namespace
	scope := p.openScope()
	scope.IsLocal = false
	scope.isFunction = true
	scope.IsAmbient = scope.IsAmbient || isAmbient
	p.parseBlock()
	p.closeScope()
	p.namespace = outer
}
