package outline

import (
	"bytes"
	"go/ast"
	"go/parser"
	"go/token"
	"slices"

	"github.com/parecode/parecode/domain/common/text"
)

// parseGo parses one top-level declaration at a time, so that a syntax error in
// one does not affect the others. If lines is not empty, it parses only the
// declarations that contain those lines.
func parseGo(body []byte, lines []int) (outline Outline) {
	linesAbove := 0
	isFiltered := len(lines) > 0
	splitGoDecls(body, func(chunk []byte) (more bool) {
		next := linesAbove + bytes.Count(chunk, []byte{'\n'})
		coveredCount, atEnd := slices.BinarySearch(lines, next+1)
		if !isFiltered || coveredCount > 0 || atEnd { // the last line may lack a newline
			outline = append(outline, parseGoDecls(chunk, linesAbove)...)
		}
		linesAbove = next
		lines = lines[coveredCount:]
		return !isFiltered || len(lines) > 0
	})
	setGoDocStarts(outline, body)
	return outline.sortAndSetDepths()
}

// setGoDocStarts sets each DocStart of outline, which is in source order.
func setGoDocStarts(outline Outline, body []byte) {
	if len(outline) == 0 {
		return
	}
	lang := detectLanguage(".go")
	lines := text.NewLines(body)
	var previous Decl
	for i, decl := range outline {
		switch {
		case decl.Start == previous.Start:
			decl.DocStart = previous.DocStart
		case decl.Start > previous.End:
			decl.DocStart = lang.findDocStart(lines, decl.Start, previous.End)
		default:
			decl.DocStart = lang.findDocStart(lines, decl.Start, previous.Start)
		}
		outline[i] = decl
		previous = decl
	}
}

// splitGoDecls splits body before each line that starts a top-level
// declaration, and yields each chunk. It drops comments and the contents of the
// outermost braces (other than an interface's), which are most of a file, but
// keeps every newline. A chunk is valid until yield returns.
func splitGoDecls(body []byte, yield func(chunk []byte) (more bool)) {
	var skeleton []byte
	l := lexer{language: detectLanguage(".go"), body: body}
	depth := 0
	keptDepth := 0 // 1 in the braces of an interface
	for l.offset < len(body) {
		start := l.offset
		keep := depth <= keptDepth
		switch body[start] {
		case '\n':
			l.offset++
			skeleton = append(skeleton, '\n')
			if l.opensGoDecl(depth) {
				if !yield(skeleton) {
					return
				}
				depth = 0
				skeleton = skeleton[:0]
			}
			continue
		case '{':
			if depth == 0 {
				keptDepth = 0
				if bytes.HasSuffix(bytes.TrimRight(skeleton, " \t"), []byte("interface")) {
					keptDepth = 1
				}
			}
			l.offset++
			depth++
		case '}':
			l.offset++
			keep = depth <= keptDepth+1
			depth = max(depth-1, 0)
		case '`':
			l.offset = l.findOffsetAfter(start+1, "`")
		case '"', '\'':
			l.skipGoQuoted()
		case '/':
			if l.skipComment() {
				skeleton = append(skeleton, ' ')
				keep = false
			} else {
				l.offset++
			}
		default:
			// A local variable stays in a register, unlike l.offset.
			end := start + 1
			for end < len(body) && !goDelimiters[body[end]] {
				end++
			}
			l.offset = end
			if !keep {
				continue
			}
		}
		if keep {
			skeleton = append(skeleton, body[start:l.offset]...)
			continue
		}
		for range bytes.Count(body[start:l.offset], []byte{'\n'}) {
			skeleton = append(skeleton, '\n')
		}
	}
	yield(skeleton)
}

var goDelimiters = [256]bool{'\n': true, '{': true, '}': true, '`': true, '"': true, '\'': true, '/': true}

// skipGoQuoted skips the string or rune at l.offset, or the rest of the line if
// it is unclosed. It is several times faster than scanQuoted.
func (l *lexer) skipGoQuoted() {
	body := l.body
	quote := body[l.offset]
	end := l.offset + 1
	for end < len(body) && body[end] != quote && body[end] != '\n' {
		if body[end] == '\\' && end+1 < len(body) && body[end+1] != '\n' {
			end++
		}
		end++
	}
	if end < len(body) && body[end] == quote {
		end++
	}
	l.offset = end
}

// opensGoDecl reports whether the line at l.offset starts a top-level
// declaration. A named function does so even at depth > 0, where it implies an
// unclosed brace.
func (l *lexer) opensGoDecl(depth int) bool {
	if l.peekByte(0) == '\t' {
		return false
	}
	if depth > 0 {
		return l.hasPrefix("func ") && (wordBytes[l.peekByte(5)] || (l.peekByte(5) == '(' && l.isMethod()))
	}
	return l.hasPrefix("func ") || l.hasPrefix("type ") || l.hasPrefix("var ") || l.hasPrefix("const ")
}

// isMethod distinguishes "func (r T) name(" from a function literal.
func (l *lexer) isMethod() bool {
	_, rest, _ := bytes.Cut(l.body[l.offset:l.findLineEnd(l.offset)], []byte(") "))
	name, _, found := bytes.Cut(rest, []byte("("))
	return found && len(name) > 0 && string(name) != "func" && !bytes.ContainsAny(name, " {")
}

// parseGoDecls returns the declarations in src, with linesAbove added to each
// line number, or nil if src has a syntax error.
func parseGoDecls(src []byte, linesAbove int) (outline Outline) {
	if !bytes.HasPrefix(bytes.TrimSpace(src), []byte("package")) {
		src = append([]byte("package p;"), src...)
	}
	files := token.NewFileSet()
	file, err := parser.ParseFile(files, "", src, parser.SkipObjectResolution)
	if err != nil {
		return nil
	}
	lines := files.File(file.Pos())
	addDecl := func(prefix string, name *ast.Ident, extent ast.Node) {
		if name.Name != "_" {
			outline = append(outline, Decl{
				Name:     prefix + name.Name,
				Start:    linesAbove + lines.Line(extent.Pos()),
				End:      linesAbove + lines.Line(extent.End()-1),
				NameLine: linesAbove + lines.Line(name.Pos()),
			})
		}
	}
	for _, decl := range file.Decls {
		switch decl := decl.(type) {
		case *ast.FuncDecl:
			addDecl(getReceiverPrefix(decl), decl.Name, decl)
		case *ast.GenDecl:
			for _, spec := range decl.Specs {
				switch spec := spec.(type) {
				case *ast.TypeSpec:
					addDecl("", spec.Name, spec)
					for _, method := range listInterfaceMethods(spec, lines) {
						addDecl(spec.Name.Name+".", method.Names[0], method)
					}
				case *ast.ValueSpec:
					for _, name := range spec.Names {
						addDecl("", name, spec)
					}
				}
			}
		}
	}
	return outline
}

// listInterfaceMethods returns the methods that spec declares, if it is an
// interface. It omits one that shares a line with a brace of the interface.
func listInterfaceMethods(spec *ast.TypeSpec, lines *token.File) (methods []*ast.Field) {
	interfaceType, ok := spec.Type.(*ast.InterfaceType)
	if !ok {
		return nil
	}
	fields := interfaceType.Methods
	for _, field := range fields.List {
		hasOwnLines := lines.Line(fields.Opening) < lines.Line(field.Pos()) && lines.Line(field.End()-1) < lines.Line(fields.Closing)
		if len(field.Names) > 0 && hasOwnLines {
			methods = append(methods, field)
		}
	}
	return methods
}

// GetReceiverName returns "T" for a Go method of T, *T or T[K], and "" for a function.
func GetReceiverName(decl *ast.FuncDecl) string {
	if decl.Recv.NumFields() > 0 {
		for node := range ast.Preorder(decl.Recv.List[0].Type) {
			if name, ok := node.(*ast.Ident); ok {
				return name.Name
			}
		}
	}
	return ""
}

// getReceiverPrefix returns "T." for a method of T, and "" for a function.
func getReceiverPrefix(decl *ast.FuncDecl) string {
	if name := GetReceiverName(decl); name != "" {
		return name + "."
	}
	return ""
}
