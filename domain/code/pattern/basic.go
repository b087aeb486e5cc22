package pattern

import "strings"

// TranslateBasicSyntax reads expression in the basic syntax of GNU grep, and
// returns the equivalent for Regex mode. ok is false if that reading has an empty
// group or alternative, as in f\(\), which shows that it was not intended.
func TranslateBasicSyntax(expression string) (_ string, ok bool) {
	// These are operators if escaped, and otherwise literal.
	const escapedOperators = "(){}|+?"
	var out strings.Builder
	inClass := false
	isBranchEmpty := true
	for rest := expression; rest != ""; {
		token := scanToken(rest, inClass)
		rest = rest[len(token):]
		isBranchEnd := rest == "" || strings.HasPrefix(rest, `\|`) || strings.HasPrefix(rest, `\)`)
		switch {
		case inClass || token[0] == '[':
			inClass = token != "]"
		case isBranchEmpty && (token == `\|` || token == `\)`):
			return "", false
		case isBranchEmpty && (token == `\+` || token == `\?`):
		case len(token) == 2 && token[0] == '\\' && strings.Contains(escapedOperators, token[1:]):
			token = token[1:]
		case strings.Contains(escapedOperators, token), token == "*" && isBranchEmpty, token == "^" && !isBranchEmpty, token == "$" && !isBranchEnd:
			token = `\` + token
		}
		isBranchEmpty = !inClass && (token == "(" || token == "|")
		out.WriteString(token)
	}
	if isBranchEmpty {
		return "", false
	}
	return out.String(), true
}
