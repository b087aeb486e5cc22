package outline

// This file parses declarations that do not start with a keyword.

// parseCallable parses the name n before parentheses, which is either a
// function declaration or a call.
func (r *headerParser) parseCallable(n qualifiedName) header {
	c := callSyntax{qualifiedName: n, afterParameters: r.skipToken(n.next), hasType: n.first > r.head && r.getKind(n.first-1) != '~'}
	c.hasBody = r.hasBody(c.afterParameters) && r.getRole(c.afterParameters) != controlRole
	var ok bool
	switch r.family {
	case scriptLike:
		ok = r.isScriptMethod(c)
	case javaLike:
		ok = r.isJavaLikeMethod(c)
	case cLike:
		ok = r.isCLikeFunction(c)
	}
	if !ok || r.context == inArguments {
		return noDeclaration
	}
	return r.declareName(n, inCode)
}

// callSyntax is a name followed by parentheses.
type callSyntax struct {
	qualifiedName
	afterParameters int  // the token index after the parentheses
	hasType         bool // a type or a modifier precedes the name
	hasBody         bool
}

func (r *headerParser) isScriptMethod(c callSyntax) bool {
	hasResult := r.getKind(c.afterParameters) == ':' && r.isAdjacent(c.afterParameters)
	signature := r.context == inType || (r.context == unknownContext && (c.hasType || hasResult || r.isWord(c.last, "constructor")))
	return c.first == c.last && (signature || (c.hasBody && r.hasKind(c.afterParameters, "{:")))
}

func (r *headerParser) isJavaLikeMethod(c callSyntax) bool {
	if r.isWord(c.first-1, "new") {
		return false
	}
	if (c.hasBody && r.hasKind(c.afterParameters, "{w:[")) || r.getKind(c.afterParameters) == fatArrow {
		return c.hasType || r.isMemberContext() // A constructor has no type.
	}
	return c.hasType && r.isMemberContext() && r.hasKind(c.afterParameters, ";w[")
}

// isCLikeFunction reports whether c is a function definition. It excludes
// prototypes, so that a name resolves to its definition.
func (r *headerParser) isCLikeFunction(c callSyntax) bool {
	isPointer := r.getKind(c.next+1) == '*'
	isLoopMacro := !c.hasType && r.context == inCode
	return c.hasBody && r.hasKind(c.afterParameters, "{w:&r[") && !isPointer && !isLoopMacro
}

func (r *headerParser) isMemberContext() bool {
	return r.context == inType || r.context == unknownContext
}

// parseValue parses the name n before the punctuation at i: a constant, a
// variable, a property or, in JavaScript, an assigned function.
func (r *headerParser) parseValue(n qualifiedName, i int) header {
	if r.context == inArguments || r.getRole(n.last) == constantRole || r.getRole(n.last) == variableRole {
		return noDeclaration
	}
	assignIndex := i
	for !r.hasLeadingTypes() && assignIndex < r.end && r.getKind(assignIndex) != '=' { // skip a type annotation
		assignIndex = r.skipToken(assignIndex)
	}
	assigned := assignIndex < r.end && r.getKind(assignIndex) == '='
	isBareName := n.first == r.head && n.last == r.head
	ok := r.isNonLocalValue()
	switch r.family {
	case scriptLike:
		return r.parseScriptValue(n, i, assignIndex, assigned)
	case javaLike:
		property := r.hasKind(i, "{a") && n.first > r.head && !r.isWord(n.first-1, "new") && r.getRole(n.last) == noRole
		ok = ok || (property && r.isMemberContext())
	case cLike:
		ok = assigned && r.context == topLevel && n.first > r.head
	case pythonLike:
		ok = assigned && r.context == topLevel && isBareName
	case rubyLike:
		isConstant := r.getKind(i) == '=' && isBareName && isUpper(r.getText(n.last)[0])
		if isConstant && r.getKind(i+1) != '~' && r.getKind(r.end-1) != ',' {
			return r.declareName(n, inArguments)
		}
	}
	if !ok {
		return noDeclaration
	}
	return r.declareName(n, inCode)
}

// isNonLocalValue reports whether a keyword declares a value outside any function.
func (r *headerParser) isNonLocalValue() bool {
	if r.context == unknownContext {
		return r.storage == constantRole
	}
	return r.storage != noRole && (r.context == topLevel || r.context == inType)
}

// parseScriptValue implements parseValue for JavaScript. If assigned is true,
// the "=" is at assignIndex.
func (r *headerParser) parseScriptValue(n qualifiedName, i, assignIndex int, assigned bool) header {
	reassigned := r.storage == noRole && r.context == inCode && n.first >= n.last
	switch {
	case r.getKind(n.next) == '[':
	case r.getKind(i) == ':' && r.storage == noRole && r.isFunction(i+1) && r.hasBody(i), // a: () => {
		assigned && r.isFunction(assignIndex+1) && !reassigned:
		return r.declareName(n, inCode)
	case assigned && r.isWord(assignIndex+1, "class"):
		return r.declareName(n, inType)
	case r.isNonLocalValue() && r.getKind(i) != '{' && !r.isWord(assignIndex+1, "require"):
		return r.declareName(n, inCode)
	}
	return noDeclaration
}

// isFunction reports whether a JavaScript function starts at token i.
func (r *headerParser) isFunction(i int) bool {
	if r.isWord(i, "async") {
		i++
	}
	if r.getKind(i) == '<' {
		i = r.skipTypeArguments(i)
	}
	if r.getRole(i) == functionRole || r.getKind(r.skipToken(i)) == fatArrow {
		return true
	}
	hasResult := r.getKind(r.skipToken(i)) == ':'
	return r.getKind(i) == '(' && (hasResult || (r.context == unknownContext && len(r.getText(i+1)) == 0)) // its parameters are on the next lines
}

// isNamedFunctionOrClass reports whether a JavaScript function or class with a name starts at token i.
func (r *headerParser) isNamedFunctionOrClass(i int) bool {
	if r.isWord(i, "async") {
		i++
	}
	return r.isWord(i, "function", "class") && r.getKind(i+1) == wordToken && r.getRole(i+1) == noRole
}
