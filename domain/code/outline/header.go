package outline

import "github.com/parecode/parecode/domain/common/text"

const (
	maxNameBytes   = 200 // limited because each member's qualified name repeats it
	maxHeaderParts = 40  // modifiers and types before a name; each may look ahead
)

// header is the result of parsing the first tokens of a statement.
type header struct {
	name          string    // the qualifier of nested declarations
	nameSpan      text.Span // of the last part of name
	isDeclaration bool
	bodyContext   parseContext // of the statements in its braces
	tagIndex      int          // the token index of a second name, as in "typedef struct tag {} name"
	isEndless     bool         // a Ruby method that needs no "end"
}

var noDeclaration = header{bodyContext: inCode}

// headerParser parses the header of one statement.
type headerParser struct {
	*tokenStream
	statement
	context parseContext
	storage keywordRole // constantRole or variableRole, after such a keyword
}

// parseHeader skips modifiers and types until a keyword or punctuation
// determines what st declares.
func (s *tokenStream) parseHeader(st statement, context parseContext) header {
	r := headerParser{tokenStream: s, statement: st, context: context}
	switch {
	case s.family == shellLike:
		return r.parseShellFunction()
	case s.isWord(st.head, "extern") && s.getKind(st.head+1) == literalToken && s.getKind(st.head+2) == '{':
		return header{bodyContext: context}
	case !r.mayDeclare():
		return noDeclaration
	}
	n := qualifiedName{next: -1}
	macro := noDeclaration
	i := st.head
	for partCount := 0; i < st.end && partCount < maxHeaderParts; partCount++ {
		switch kind := s.getKind(i); {
		case s.usesIndentation() && i > st.head && s.tokens[i].isLineStart:
			return noDeclaration
		case kind == '[' && r.isComputedName(i, n):
			return r.parseCallable(qualifiedName{i, i, s.skipToken(i)})
		case s.isWord(i, "by") && s.getRole(i) == continuationRole && n.next == i: // val a by lazy {
			return r.parseValue(n, i)
		case kind == wordToken:
			if h, done := r.parseKeyword(i); done {
				return h
			}
			n = r.parseQualifiedName(i)
			i = n.next
		case kind == '(' && !r.opensParameters(i, n):
			i = s.skipToken(i)
		case kind == '(' && s.isMacro(n.last) && s.getKind(s.skipToken(i)) != ':': // the function's name may follow the macro
			macro = r.parseCallable(n)
			i = s.skipToken(i)
		case kind == '(':
			return r.parseCallable(n)
		case kind == '<':
			i = r.skipTypeArguments(i)
		case kind == '@':
			i = max(s.skipAttribute(i), i+1)
		case kind == '=' && s.isWord(i-1, "exports") && s.family == scriptLike && r.isNamedFunctionOrClass(i+1):
			i++
		case s.hasKind(i, "=:;{a") && n.next >= 0 && !macro.isDeclaration:
			return r.parseValue(n, i)
		case (s.hasKind(i, "*&?!~#[lc") && !s.usesIndentation()) || (kind == '-' && s.isWord(i-1, "non")): // part of a type, or "non-sealed"
			i = s.skipToken(i)
		default:
			return macro
		}
	}
	return macro
}

// mayDeclare reports whether a declaration can start with the token at r.head.
func (r *headerParser) mayDeclare() bool {
	if r.family == scriptLike && r.getKind(r.head) == '*' { // a generator, or an isolated line of a block comment
		return r.context != unknownContext || r.isAdjacent(r.head+1)
	}
	return r.hasKind(r.head, "w~#c(<[")
}

// isComputedName reports whether the bracket at i opens a computed method name,
// as in "[key]() {", and not an index into the name last.
func (r *headerParser) isComputedName(i int, last qualifiedName) bool {
	isIndex := r.getKind(i-1) == '.' || (last.next == i && r.isAdjacent(i))
	return r.family == scriptLike && r.getKind(r.skipToken(i)) == '(' && !isIndex
}

// opensParameters reports whether the parenthesis at i opens the parameter list
// of the name last. It may instead belong to a type or to a modifier, as in
// "pub(crate)".
func (r *headerParser) opensParameters(i int, last qualifiedName) bool {
	isKeyword := r.getRole(last.last) == modifierRole || (r.getRole(last.last) == constantRole && r.family != scriptLike)
	return last.next == i && !isKeyword
}

// parseKeyword parses the statement by the keyword at i. done is false if that
// word does not determine the header.
func (r *headerParser) parseKeyword(i int) (h header, done bool) {
	role := r.getRole(i)
	if role == continuationRole && i == r.head {
		role = controlRole
	}
	if r.family == scriptLike && r.isMemberName(i, role) {
		return noDeclaration, false
	}
	switch role {
	case controlRole:
		return noDeclaration, true
	case constantRole, variableRole:
		r.storage = role
	case functionRole:
		return r.parseFunction(i), !r.isWord(i+1, "interface") || r.getKind(i+2) != wordToken
	case specialMethodRole:
		return r.declareName(qualifiedName{i, i, i + 1}, inCode), r.context == inType
	case classRole:
		return r.parseClass(i)
	case aliasRole:
		n := r.parseQualifiedName(i + 1)
		return r.declareName(n, inType), r.getKind(i+1) == wordToken && r.context != inArguments && r.isFollowedBy(n, "=[:;")
	case typedefRole:
		return r.parseTypedef(i), true
	case extensionRole:
		return r.parseExtension(i), true
	case namespaceRole:
		return header{bodyContext: topLevel}, r.hasKind(i+1, "wl{") && r.getKind(r.end-1) != ','
	}
	return noDeclaration, false
}

// isMemberName reports whether the JavaScript keyword at i is used as a member
// name, such as "delete" or "type".
func (r *headerParser) isMemberName(i int, role keywordRole) bool {
	if role == functionRole || !r.hasKind(i+1, "(:?<=") {
		return false
	}
	isMethod := r.isWord(i, "delete", "return", "throw") && r.getKind(r.skipToken(i+1)) == '{'
	return r.context == inType || role != controlRole || isMethod
}

func (r *headerParser) parseFunction(keyword int) header {
	i := keyword + 1
	if r.getKind(i) == '<' && r.family == keywordLed && r.getKind(i+1) == wordToken {
		i = r.skipTypeArguments(i)
	} else if r.hasKind(i, "*&!") && r.family != rubyLike && r.hasKind(i+1, "w(") {
		i++
	}
	n := r.parseQualifiedName(i)
	switch {
	case i >= r.end:
		return noDeclaration
	case r.family == rubyLike:
		return r.parseRubyMethod(n)
	case r.getKind(i) == '(' && r.isWord(keyword-1, "default"):
		n = qualifiedName{keyword - 1, keyword - 1, i}
	case r.getKind(i) != wordToken || !r.isFollowedBy(n, "([{"):
		return noDeclaration
	}
	return r.declareName(n, inCode)
}

// parseRubyMethod parses names such as "self.empty?", "name=" and "[]=".
func (r *headerParser) parseRubyMethod(n qualifiedName) header {
	if r.getKind(n.last+1) == '.' {
		n.last += 2
	}
	if n.last >= r.end {
		return noDeclaration
	}
	n.first = n.last
	for n.last+1 < r.end && r.isAdjacent(n.last+1) && !r.hasKind(n.last+1, "(;w") {
		n.last++
	}
	h := r.declareTokenRange(n.first, n.last)
	after := n.last + 1
	if r.getKind(after) == '(' {
		after = r.skipToken(after)
	}
	h.isEndless = r.getKind(after) == '='
	return h
}

func (r *headerParser) parseShellFunction() header {
	first := r.head
	if r.getRole(first) == functionRole {
		first++
	}
	next := first + 1
	for r.isAdjacent(next) && r.hasKind(next, "wl-:.c") {
		next++
	}
	parens := r.getKind(next) == '(' && r.getKind(next+1) == ')'
	if r.getKind(first) != wordToken || next >= r.end || (!parens && first == r.head) || !r.hasBody(next) {
		return noDeclaration
	}
	return r.declareTokenRange(first, next-1)
}

func (r *headerParser) parseClass(keyword int) (h header, done bool) {
	if r.family == cLike {
		return r.parseStruct(keyword)
	}
	i := keyword + 1
	if r.family == rubyLike && r.getKind(i) == doubleColon {
		i++
	}
	switch {
	case r.isWord(keyword-1, "default") && (r.getKind(i) == '{' || r.getRole(i) == continuationRole):
		return r.declareName(qualifiedName{keyword - 1, keyword - 1, i}, inType), true
	case r.isWord(keyword-1, "companion") || (r.family == rubyLike && r.getKind(i) == '<'):
		return header{bodyContext: inType}, true
	case r.getKind(i) != wordToken || (r.getRole(i) != noRole && r.getRole(i) != aliasRole) || i >= r.end:
		return noDeclaration, false // "enum class", "class func", or no keyword here
	}
	n := r.parseQualifiedName(i)
	isProse := r.getKind(n.next) == wordToken && !r.startsLine(n.next) && r.getRole(n.next) != continuationRole && r.getRole(n.next) != modifierRole && r.getRole(n.next) != specialMethodRole
	return r.declareName(n, inType), !isProse && !r.hasKind(n.next, ",.=")
}

// parseStruct parses C's "struct MACRO name final : base {". done is false if
// the keyword is part of a function's or variable's type.
func (r *headerParser) parseStruct(keyword int) (h header, done bool) {
	h = header{bodyContext: inType}
	for i := keyword + 1; i < r.end; {
		switch {
		case r.hasKind(i, "{:"):
			return h, r.hasBody(i)
		case r.getRole(i) != noRole || r.getKind(i) == '[' || (r.getKind(i) == '(' && r.getKind(r.skipToken(i)) == wordToken):
			i = r.skipToken(i)
		case r.getKind(i) == wordToken:
			n := r.parseQualifiedName(i)
			h = r.declareName(n, inType)
			i = n.next
		case r.getKind(i) == '(' && r.getRole(i-1) == modifierRole:
			i = r.skipToken(i)
		default:
			return noDeclaration, false
		}
	}
	return noDeclaration, false
}

// parseTypedef declares the last name before any parameters, or the name in
// "(*name)".
func (r *headerParser) parseTypedef(keyword int) header {
	h := noDeclaration
	tag := 0
	for i := keyword + 1; i < r.end && r.getKind(i) != ','; i = r.skipToken(i) {
		switch {
		case r.getKind(i) == '<':
			i = r.skipTypeArguments(i) - 1
		case r.getKind(i) == '{' && r.getKind(i-1) == wordToken && r.getRole(i-1) == noRole:
			tag = i - 1
		case r.getKind(i) == '(' && r.getKind(r.skipToken(i)) == '(' && r.getKind(r.skipToken(i)-2) == wordToken:
			return r.declareTokenRange(r.skipToken(i)-2, r.skipToken(i)-2)
		case r.getKind(i) == wordToken && r.getRole(i) == noRole && (r.getKind(i+1) != '(' || !r.isMacro(i)):
			h = r.declareTokenRange(i, i)
		}
	}
	h.bodyContext = inType
	if tag != 0 && string(r.getText(tag)) != h.name {
		h.tagIndex = tag
	}
	return h
}

// parseExtension returns a header named after Type in "impl<T> Trait for &mut
// Type<T> where". It qualifies members and declares nothing.
func (r *headerParser) parseExtension(keyword int) header {
	h := header{bodyContext: inType}
	for i := keyword + 1; i < r.end && !r.hasKind(i, "{:+") && r.getRole(i) != continuationRole; i = r.skipToken(i) {
		switch {
		case r.getKind(i) == '<':
			i = r.skipTypeArguments(i) - 1
		case r.isWord(i, "for"):
			h.name = ""
		case r.getKind(i) == wordToken && r.getKind(i-1) != '\'':
			h.name = r.declareTokenRange(i, i).name
		}
	}
	return h
}

// isFollowedBy reports whether the token after n has one of kinds, or the input
// ends within n's type parameters, so that such a token may follow on a later
// line.
func (r *headerParser) isFollowedBy(n qualifiedName, kinds string) bool {
	return r.hasKind(n.next, kinds) || (n.next == len(r.tokens) && r.getKind(n.last+1) == '<')
}

// hasBody reports whether the statement has an opening brace at or after token
// i.
func (r *headerParser) hasBody(i int) bool {
	for i < r.end && r.getKind(i) != '{' {
		i = r.skipToken(i)
	}
	return i < r.end
}
