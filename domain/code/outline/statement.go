package outline

import (
	"bytes"
	"slices"

	"github.com/parecode/parecode/domain/common/text"
)

// parseContext is the kind of block that contains a statement.
type parseContext uint8

const (
	topLevel       parseContext = iota // a file or a namespace
	inType                             // among members
	inCode                             // in a function, a control block or an object literal
	inArguments                        // in parentheses or square brackets
	unknownContext                     // on an indented line that is parsed in isolation
)

// block is the state shared by the statements of one block.
type block struct {
	context parseContext
	prefix  string // qualifies their names
	indent  int16  // of the enclosing declaration; a nested one must have more
	depth   int
}

// statement is the token range [start, end). head is the first token that is
// not part of an attribute.
type statement struct {
	start, head, end int
	isEndCertain     bool // false if an invalid token or the indentation makes end unreliable
}

type outliner struct {
	*tokenStream
	lines text.Lines
	decls Outline
}

func (l *lexer) buildOutline() Outline {
	l.isUnbalanced = l.isUnbalanced || len(l.openBrackets) > 0
	o := outliner{tokenStream: &l.tokenStream, lines: text.NewLines(l.body)}
	o.walkStatements(0, len(l.tokens), block{indent: -1})
	for _, m := range l.macros {
		o.addDecl(string(l.body[m.name.Start:m.name.End]), m.name.Start, m.extent)
	}
	return o.decls.sortAndSetDepths()
}

func (o *outliner) addDecl(name string, nameOffset int, extent text.Span) {
	lastCodeLine := 0
	tokensBefore, _ := slices.BinarySearchFunc(o.tokens, extent.Start, func(t lexeme, offset int) int { return int(t.start) - offset })
	if tokensBefore > 0 {
		lastCodeLine = o.lines.FindLineNumber(int(o.tokens[tokensBefore-1].end) - 1)
	}
	start := o.lines.FindLineNumber(extent.Start)
	o.decls = append(o.decls, Decl{
		Name:     name,
		Start:    start,
		End:      o.lines.FindLineNumber(extent.End - 1),
		DocStart: o.findDocStart(o.lines, start, lastCodeLine),
		NameLine: o.lines.FindLineNumber(nameOffset),
	})
}

// walkStatements adds the declarations in the token range [from, limit).
func (o *outliner) walkStatements(from, limit int, b block) {
	for from < limit && b.depth < maxDepth && len(b.prefix) <= maxNameBytes {
		st := o.scanStatement(from, limit)
		indent := o.tokens[st.start].indent
		h := o.parseHeader(st, b.context)
		inner := block{context: h.bodyContext, prefix: b.prefix, indent: b.indent, depth: b.depth + 1}
		if h.name != "" {
			inner.prefix = b.prefix + h.name + "."
			inner.indent = indent
		}
		if h.isDeclaration && indent > b.indent && o.isCompleteDeclaration(st, h) {
			extent := text.Span{Start: int(o.tokens[st.start].start), End: int(o.tokens[st.end-1].end)}
			if h.tagIndex != 0 {
				o.addDecl(b.prefix+string(o.getText(h.tagIndex)), int(o.tokens[h.tagIndex].start), extent)
			}
			o.addDecl(b.prefix+h.name, h.nameSpan.Start, extent)
		}
		o.walkNestedBlocks(st, inner)
		// Skip the lines indented under a statement with an uncertain end: they may belong to it.
		for from = st.end; !st.isEndCertain && from < limit && (!o.tokens[from].isLineStart || o.tokens[from].indent > indent); {
			from = o.skipToken(from)
		}
	}
}

// walkNestedBlocks calls walkStatements for each block in st.
func (o *outliner) walkNestedBlocks(st statement, b block) {
	for i := st.head; i < st.end; i = o.skipToken(i) {
		if o.usesIndentation() && i > st.head && o.tokens[i].isLineStart {
			o.walkStatements(i, st.end, b)
			return
		}
		if !isOpener(o.getKind(i)) || !o.spansLines(i, o.skipToken(i)-1) {
			continue
		}
		inner := b
		if o.getKind(i) != '{' || o.usesIndentation() {
			inner.context = inArguments
		}
		o.walkStatements(i+1, o.skipToken(i)-1, inner)
	}
}

// isCompleteDeclaration reports whether st is a whole declaration that shares
// no line with another statement, so that a line number identifies it.
func (s *tokenStream) isCompleteDeclaration(st statement, h header) bool {
	last := st.end - 1
	if !st.isEndCertain || !s.tokens[st.start].isLineStart || (!s.startsLine(st.end) && !s.hasKind(st.end, ")]};,")) {
		return false
	}
	switch {
	case s.family == rubyLike && h.bodyContext != inArguments:
		return s.isClosedByEnd(st) || h.isEndless
	case s.requiresSemicolons:
		return s.hasKind(last, "};,")
	}
	return true
}

// isClosedByEnd reports whether the last line of st has the indentation of its
// first line, and starts or ends with "end".
func (s *tokenStream) isClosedByEnd(st statement) bool {
	last := st.end - 1
	first := st.end - 1
	for first > st.start && !s.tokens[first].isLineStart {
		first--
	}
	return (s.isWord(last, "end") || s.isWord(first, "end")) && s.tokens[last].indent == s.tokens[st.start].indent
}

// scanStatement finds the end of the statement that starts at token start.
func (s *tokenStream) scanStatement(start, limit int) statement {
	st := statement{start: start, head: start, isEndCertain: true}
	for next := s.skipAttribute(start); next > st.head && next < limit; next = s.skipAttribute(next) {
		st.head = next
	}
	indent := s.tokens[start].indent
	angleDepth := 0
	assigned := false
	for i := st.head; ; i = st.end {
		st.end = s.skipToken(i)
		switch s.getKind(i) {
		case invalidToken:
			st.isEndCertain = false
		case '{':
			st.isEndCertain = st.isEndCertain && (s.usesIndentation() || s.isBracePairReliable(i, indent))
		case '<':
			angleDepth++
		case '>':
			angleDepth--
		case '=':
			assigned = assigned || angleDepth == 0
		case ';':
			if !s.usesIndentation() {
				return st
			}
		case ',':
			if s.family == scriptLike && (assigned || s.getKind(i-1) == '}') && angleDepth <= 0 { // var a = 1, b = 2
				return st
			}
		case ':':
			isLabel := s.family == cLike && (s.getRole(i-1) == labelRole || i == st.head+1)
			opensBlock := s.startsInMarkup && s.getRole(st.head) == controlRole && i == s.skipToken(st.head+1) // if (a): ... endif;
			if isLabel || opensBlock {
				return st
			}
		}
		if s.family == keywordLed && st.end < limit && s.isWord(i, "class") {
			st.end = s.skipClassName(i, limit)
		}
		if st.end >= limit || !s.continuesStatement(st, indent) {
			return st
		}
		if s.family == rubyLike && s.isLoneEnd(i, indent) {
			st.isEndCertain = false // it continues past its "end", so the indentation is inconsistent
		}
	}
}

// isLoneEnd reports whether token i is an "end" at indent that is alone on its
// line and has no method called on it.
func (s *tokenStream) isLoneEnd(i int, indent int16) bool {
	return s.isWord(i, "end") && s.tokens[i].isLineStart && s.tokens[i].indent == indent && s.startsLine(i+1) && s.getKind(i+1) != '.'
}

// skipClassName returns the index after Kotlin's "class A<T> @B private
// constructor", which may span lines at any indentation. Without such a
// constructor it returns keyword+1.
func (s *tokenStream) skipClassName(keyword, limit int) int {
	r := headerParser{tokenStream: s, end: min(keyword+maxHeaderParts, limit)}
	i := r.parseQualifiedName(keyword + 1).next
	for i < r.end && (s.getKind(i) == '@' || s.getRole(i) == modifierRole) {
		i = max(s.skipAttribute(i), i+1)
	}
	if i < limit && s.getRole(i) == specialMethodRole {
		return i + 1
	}
	return keyword + 1
}

// isBracePairReliable reports whether the brace at i is matched correctly. If
// the file has an unmatched bracket, the indentation of the pair must agree.
func (s *tokenStream) isBracePairReliable(i int, indent int16) bool {
	closer := s.tokens[s.tokens[i].pairIndex]
	aligned := closer.isLineStart && (closer.indent == indent || closer.indent == s.tokens[i].indent)
	return !s.isUnbalanced || aligned || !s.spansLines(i, s.skipToken(i)-1)
}

// continuesStatement reports whether the token at st.end belongs to st.
func (s *tokenStream) continuesStatement(st statement, indent int16) bool {
	last := st.end - 1
	next := st.end
	isIndented := s.tokens[next].indent > indent
	isContinuation := (s.getRole(next) == continuationRole && !s.hasKind(next+1, "(:=")) || s.isWord(next, "noexcept")
	switch {
	case !s.tokens[next].isLineStart:
		return s.getKind(last) != '}' || s.getKind(next) != wordToken || isContinuation || s.family == cLike || s.usesIndentation()
	case s.family == pythonLike:
		return isIndented
	case s.family == rubyLike:
		opensSection := s.getRole(next) == continuationRole || (s.getRole(next) == labelRole && s.getRole(st.head) == classRole)
		return isIndented || s.getKind(next) == '.' || s.hasKind(last, ",.+") || (opensSection && s.tokens[next].indent == indent && !s.isClosedByEnd(st))
	case s.family == shellLike:
		return s.getKind(next) == '{' && s.getKind(last) != '}'
	case s.hasKind(next, "{,"): // "a{1}" may end a line of a C++ initialiser list
		return s.getKind(last) != '}' || s.family == cLike
	case s.getKind(next) == ';':
		return s.startsLine(next+1) && (s.getKind(last) != '}' || s.family == cLike)
	case s.getKind(next) == '.' && s.getKind(next+1) == '.': // a spread
		return isIndented
	case s.hasKind(next, ".?:|&=>ar") || isContinuation || (s.getKind(next) == invalidToken && isCloser(s.getText(next)[0])):
		return true
	case s.getKind(last) == '}':
		isStructName := s.family == cLike && s.getKind(next) == wordToken && s.getKind(next+1) == ';'
		return isStructName || (isIndented && (s.getKind(next) == '+' || (s.family == keywordLed && !s.requiresSemicolons)))
	case isIndented || s.hasKind(last, ".|&=<ac") || (s.getKind(last) == '+' && s.getKind(last-1) != '+'): // the line ends in a binary operator
		return true
	case !s.requiresSemicolons || s.getRole(next) == labelRole || s.getKind(st.head) == '#':
		return false
	case s.isWord(st.head, "template"):
		return true
	}
	// The line before a function's name may be its return type, or a macro without a semicolon.
	mayBeReturnType := s.hasKind(last, "w*>]") || (s.getKind(last) == ')' && s.family == cLike && s.hasKind(next+1, "(c") && !s.isMacro(next))
	return mayBeReturnType && bytes.Count(s.body[s.tokens[last].end:s.tokens[next].start], []byte{'\n'}) == 1
}

// skipAttribute returns the index after the attribute at i, or i if no
// attribute starts there.
func (s *tokenStream) skipAttribute(i int) int {
	switch {
	case s.attributePrefix == "" || s.getKind(i) != s.attributePrefix[0]:
		return i
	case s.getKind(i) == '[':
		return s.skipToken(i)
	case s.getKind(i) == '#':
		if s.getKind(i+1) == '[' {
			return s.skipToken(i + 1)
		}
		return i
	case s.family == pythonLike:
		for i++; !s.startsLine(i); {
			i = s.skipToken(i)
		}
		return i
	case s.isWord(i+1, "interface"):
		return i + 1
	}
	for i = s.skipToken(i + 1); s.hasKind(i, ".:") && s.getKind(i+1) == wordToken; {
		i += 2
	}
	if s.getKind(i) == '(' && !s.startsLine(i) {
		return s.skipToken(i)
	}
	return i
}

// spansLines reports whether tokens i and j start on different lines.
func (s *tokenStream) spansLines(i, j int) bool {
	return bytes.IndexByte(s.body[s.tokens[i].start:s.tokens[j].start], '\n') >= 0
}

// isMacro reports whether token i is a C or C++ word without a lower-case
// letter.
func (s *tokenStream) isMacro(i int) bool {
	return s.family == cLike && s.getKind(i) == wordToken && !bytes.ContainsFunc(s.getText(i), func(r rune) bool { return r >= 'a' })
}
