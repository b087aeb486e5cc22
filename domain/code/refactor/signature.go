package refactor

import (
	"errors"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/edit"
	"github.com/parecode/parecode/domain/code/outline"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
)

// signatureChange is the state of PlanSignature.
type signatureChange struct {
	*Usage
	// signatures[i] belongs to Declarations[i].
	signatures []signature
	target     signature
	template   template
	// newParameters are those of the target after the change, and origins has the
	// old index of each, or -1.
	newParameters []parameter
	origins       []int
	rewrites      []Rewrite
}

// PlanSignature applies the Arguments and Parameters of operation, and describes
// the change in action. A use as a value is an error unless force is set.
func (u *Usage) PlanSignature(operation edit.Refactor, force bool) (_ []Rewrite, action string, err error) {
	change := signatureChange{Usage: u}
	change.target, err = u.sources.findSignature(u.Target)
	if err != nil {
		return nil, "", err
	}
	if err := change.readFamily(); err != nil {
		return nil, "", err
	}
	parameterCount := len(change.target.parameters)
	if operation.Arguments != "" {
		change.template, err = parseTemplate(u.Target.File, numberPlaceholders(operation.Arguments, change.target.parameters), parameterCount)
		if err != nil {
			return nil, "", err
		}
	}
	order, isReordering := change.template.getOrder(parameterCount)
	switch {
	case operation.Arguments == "":
		action = "has new parameters, calls unchanged"
		err = change.replaceParameters(operation.Parameters)
		change.findStaleKeywords()
	case operation.Parameters != "":
		action = "has new parameters and arguments"
		err = change.replaceParameters(operation.Parameters)
	case isReordering:
		action = "has reordered parameters and arguments"
		err = change.reorderParameters(order)
	default:
		action = "has new arguments, declaration unchanged"
		err = change.keepParameters(force)
	}
	if err == nil && !force {
		err = change.checkTypeGuard()
	}
	if err == nil && operation.Arguments != "" {
		err = change.rewriteCalls(force)
	}
	return change.rewrites, action, err
}

// checkTypeGuard rejects a new first parameter of a Python type guard, which
// narrows that one.
func (c *signatureChange) checkTypeGuard() error {
	s := c.target
	for i := s.closer + 1; s.language == symbol.Python && s.hasToken(i) && !s.HasKind(i, ":"); i = s.Skip(i) {
		isGuard := strings.Contains(s.TextAt(i), "TypeGuard") || strings.Contains(s.TextAt(i), "TypeIs")
		if isGuard && slices.Index(c.origins, 0) > 0 {
			return fault.Conflict.Errorf("%s is a type guard, which narrows its first parameter. Keep that one first", c.Target.Decl.Name)
		}
	}
	return nil
}

// readFamily requires that all declarations take the same arguments.
func (c *signatureChange) readFamily() error {
	for _, declaration := range c.Declarations {
		s, err := c.sources.findSignature(declaration)
		if err != nil {
			return err
		}
		isAlike := slices.EqualFunc(s.parameters, c.target.parameters, func(a, b parameter) bool { return a.isVariadic == b.isVariadic })
		if !isAlike {
			return fault.Conflict.Errorf("its overloads or overrides have different parameter lists. Use oldString:%s",
				QuoteReferences([]symbol.Reference{c.Target.Reference, declaration.Reference}))
		}
		c.signatures = append(c.signatures, s)
	}
	return nil
}

func (c *signatureChange) addRewrite(l list, parts []Part) {
	c.rewrites = append(c.rewrites, Rewrite{File: l.File, Span: l.getSpan(l.opener, l.closer), Parts: parts, Precedence: edit.Derived})
}

func (c *signatureChange) reorderParameters(order []int) (err error) {
	c.origins = order
	c.newParameters, err = c.target.permuteParameters(order)
	if err != nil {
		return err
	}
	for _, s := range c.signatures {
		parameters, err := s.permuteParameters(order)
		if err != nil {
			return err
		}
		c.addRewrite(s.list, s.layOutParameters(s.markers, parameters))
	}
	return nil
}

// keepParameters accepts a template that the current declaration can take.
func (c *signatureChange) keepParameters(force bool) error {
	c.newParameters = c.target.parameters
	c.origins = c.matchParameters()
	omitted := c.newParameters[min(len(c.template.items), len(c.newParameters)):]
	lacksRequired := slices.ContainsFunc(omitted, func(p parameter) bool { return !p.isOptional && !p.isVariadic })
	isVariadic := slices.ContainsFunc(c.newParameters, func(p parameter) bool { return p.isVariadic })
	if !force && (lacksRequired || (len(c.template.items) > len(c.newParameters) && !isVariadic)) {
		return fault.Invalid.Errorf("arguments has %d items for the parameters %s. Send parameters with the new list, or use $* for the other arguments",
			len(c.template.items), strings.Join(strings.Fields(c.target.getText(c.target.getSpan(c.target.opener, c.target.closer))), " "))
	}
	return nil
}

func (c *signatureChange) replaceParameters(value string) error {
	l, ok := parseSnippetList(c.Target.File, value, true)
	if !ok {
		return fault.Invalid.Errorf("parameters %q is not a list. Send it as it would be declared", value)
	}
	replacement := newSignature(l, len(c.target.receiver) > 0 && l.hasText(1, "self", "cls", c.target.TextAt(c.target.opener+1)))
	c.newParameters = replacement.parameters
	c.origins = c.matchParameters()
	for _, s := range c.signatures {
		c.addRewrite(s.list, s.layOutParameters(replacement.markers, s.adaptParameters(c.target, replacement, c.origins)))
	}
	bodyStart := c.target.SpanAt(c.target.closer).End
	for _, word := range c.Target.File.FindWords(c.listRemovedNames()) {
		if word.Class == outline.Code && !word.HasReceiver() && word.Start >= bodyStart && word.Line() <= c.Target.Decl.End {
			c.staleParameterUses = append(c.staleParameterUses, word)
		}
	}
	return nil
}

// listRemovedNames returns the old parameter names that the new list lacks. It is never nil.
func (c *signatureChange) listRemovedNames() []string {
	names := []string{}
	for _, old := range c.target.parameters {
		if old.name != "" && old.name != "_" && !slices.ContainsFunc(c.newParameters, func(p parameter) bool { return p.name == old.name || p.name == "" }) {
			names = append(names, old.name)
		}
	}
	return names
}

// findStaleKeywords records the keyword arguments that name a removed parameter.
func (c *signatureChange) findStaleKeywords() {
	removedNames := c.listRemovedNames()
	for _, reference := range c.Resolved {
		s, i := c.sources.findToken(reference)
		call, _ := s.parseList(i + 1)
		for _, item := range call.items {
			if s.isKeywordArgument(item.first) && s.hasText(item.first, removedNames...) {
				c.staleParameterUses = append(c.staleParameterUses, symbol.Reference{File: s.File, Span: s.SpanAt(item.first)})
			}
		}
	}
}

// matchParameters returns the old index of each new parameter, or -1: by name, or
// else by the placeholder in its position.
func (c *signatureChange) matchParameters() []int {
	origins := make([]int, len(c.newParameters))
	for i, p := range c.newParameters {
		origins[i] = slices.IndexFunc(c.target.parameters, func(old parameter) bool { return old.name == p.name && p.name != "" && p.name != "_" })
	}
	for i := range origins {
		index := i
		isKnown := len(c.template.items) == 0 && len(origins) == len(c.target.parameters)
		if i < len(c.template.items) {
			index, isKnown = c.template.items[i].getPlaceholder()
		}
		if origins[i] < 0 && isKnown && !slices.Contains(origins, index) {
			origins[i] = index
		}
	}
	return origins
}

var errValueUse = errors.New("it is used as a value")

func (c *signatureChange) rewriteCalls(force bool) error {
	var failures []symbol.Reference
	var reasons []string
	for _, reference := range c.Resolved {
		err := c.rewriteCall(reference)
		switch {
		case err == nil:
		case force && errors.Is(err, errValueUse):
			c.Skipped = append(c.Skipped, reference)
		default:
			failures = append(failures, reference)
			if !slices.Contains(reasons, err.Error()) {
				reasons = append(reasons, err.Error())
			}
		}
	}
	if len(failures) == 0 {
		return nil
	}
	advice := "Change these lines first"
	if slices.Contains(reasons, errValueUse.Error()) {
		advice += ", or send force: true to leave uses as a value"
	}
	return fault.Conflict.Errorf("arguments cannot be applied where %s. %s:%s", strings.Join(reasons, ", or where "), advice, QuoteReferences(failures))
}

func (c *signatureChange) rewriteCall(reference symbol.Reference) error {
	s, i := c.sources.findToken(reference)
	isExport := s.language == symbol.JavaScript && (s.hasText(s.getParent(i)-1, "export") || (s.hasText(i-1, "default") && !reference.IsCall))
	if c.hasUntracedAlias(reference) {
		return errValueUse
	}
	if closer, ok := s.findQuotedAccessEnd(i); ok {
		i = closer
		reference = s.newCallee(closer)
	}
	if reference.IsImport || s.isQuoted(i) || isExport || s.isCommonJSBinding(i) {
		return nil
	}
	l, ok := s.parseList(s.findArgumentList(i))
	if !ok || !reference.IsCall {
		return errValueUse
	}
	var elements []element
	items := l.items
	if len(items) > 0 && c.passesReceiver(reference, l) {
		elements = append(elements, l.copyItem(items[0]))
		items = items[1:]
	}
	arguments, err := c.applyTemplate(l, items)
	if err == nil {
		c.addRewrite(l, l.layOut(append(elements, arguments...)))
	}
	return err
}

// findQuotedAccessEnd returns the last token of x["name"] or getattr(x, "name"),
// if token i is the name in one.
func (s *source) findQuotedAccessEnd(i int) (closer int, ok bool) {
	if s.hasText(i-1, `"`, "'") && s.HasKind(i-1, "(") {
		i--
	} else if !s.HasKind(i, "l") {
		return 0, false
	}
	opener := s.getParent(i)
	isSubscript := s.language == symbol.JavaScript && s.HasKind(opener, "[")
	return s.Skip(opener) - 1, isSubscript || s.IsWord(opener-1, "getattr")
}

// hasUntracedAlias reports whether reference is imported under a name that its file
// calls, though no such call is resolved, as when the name is also assigned.
func (u *Usage) hasUntracedAlias(reference symbol.Reference) bool {
	s, i := u.sources.findToken(reference)
	if !reference.IsImport || !s.IsWord(i+1, "as") || s.language != symbol.Python {
		return false
	}
	isAliasCall := func(r symbol.Reference) bool {
		return r.File == s.File && r.IsCall && !r.HasReceiver() && r.Text() == s.TextAt(i+2)
	}
	return slices.ContainsFunc(s.FindWords([]string{s.TextAt(i + 2)}), isAliasCall) && !slices.ContainsFunc(slices.Concat(u.Resolved, u.Skipped), isAliasCall)
}

// isCommonJSBinding reports whether token i is in "module.exports = {a}" or
// "const {a} = require(...)".
func (s *source) isCommonJSBinding(i int) bool {
	brace := s.getParent(i)
	return s.isShorthandProperty(i) && (s.hasText(brace-2, "exports") || s.hasText(s.Skip(brace)+1, "require"))
}

// findArgumentList returns the token after the name at token i where the
// arguments of a call would open.
func (s *source) findArgumentList(i int) int {
	i++
	for s.HasKind(i, "?.!c") {
		i++
	}
	if s.language == symbol.Go && s.HasKind(i, "[") {
		return s.Skip(i)
	}
	return s.skipTypeArguments(i)
}

// passesReceiver reports whether call selects a method through its type, as Go's
// "T.Method(t)" and Python's "Base.method(self)" do.
func (c *signatureChange) passesReceiver(reference symbol.Reference, call list) bool {
	receiver, _, _ := strings.Cut(strings.Trim(call.getText(reference.Receiver), "(*)"), "[")
	isThroughType := !strings.HasSuffix(call.getText(reference.Receiver), "()") &&
		slices.ContainsFunc(c.Declarations, func(d symbol.Declaration) bool {
			return receiver != "" && getOwnerName(d) == symbol.GetBaseName(receiver)
		})
	if call.language == symbol.Go {
		isVariadic := slices.ContainsFunc(c.target.parameters, func(p parameter) bool { return p.isVariadic })
		hasExtraArgument := len(call.items) == len(c.target.parameters)+1
		// A variable may have the name of its type, and a field usually has.
		isCertain := strings.HasPrefix(call.getText(reference.Receiver), "(*")
		return (hasExtraArgument && !isVariadic) || (isThroughType && isCertain)
	}
	isSubclass := receiver != "" && isGenericTypeName(receiver) && receiver == call.getText(reference.Receiver) && call.hasText(call.opener+1, "self")
	return call.language == symbol.Python && len(c.target.receiver) > 0 && !c.target.isClassMethod && (isThroughType || isSubclass)
}
