package outline

import (
	"path"
	"strings"
	"sync"
)

// family groups languages by statement syntax.
type family uint8

const (
	keywordLed family = iota // braces; a keyword opens every declaration
	scriptLike               // braces; methods and assigned functions have no keyword
	javaLike                 // braces; a return type opens a method
	cLike                    // the same, with macros, typedefs and prototypes
	shellLike                // braces; "name()" opens a function
	pythonLike               // indentation alone
	rubyLike                 // indentation, closed by "end"
	golang
)

// keywordRole is a keyword's effect on the statement that contains it.
type keywordRole uint8

const (
	noRole            keywordRole = iota
	controlRole                   // the statement declares nothing
	continuationRole              // continues a statement and cannot start one
	modifierRole                  // is never a name, even before parentheses
	labelRole                     // starts a section of members
	functionRole                  // declares a function
	specialMethodRole             // declares a function whose name is this keyword
	classRole                     // declares a type with members
	aliasRole                     // declares a type after "="
	typedefRole                   // declares a type whose name comes last
	extensionRole                 // adds members to a type declared elsewhere
	namespaceRole                 // contains declarations without qualifying their names
	constantRole                  // declares a value, unless in a function
	variableRole                  // like constantRole, but usually local to a function
)

// stringSyntax is one form of string literal.
type stringSyntax struct {
	open, close    string
	interpolation  string // opens embedded code, and ends in a bracket
	raw, multiline bool   // raw: a backslash escapes nothing
	doubledQuotes  bool   // "" is an escaped quote
}

type language struct {
	family             family
	extensions         string
	requiresSemicolons bool   // a newline does not end a statement
	startsInMarkup     bool   // a file starts outside the code, as PHP does
	attributePrefix    string // opens a decorator, annotation or attribute

	lineComment    string // opens a line comment; "//" also enables block comments
	nestedComments bool
	quotes         []stringSyntax    // longest opener first
	scanSpecial    func(*lexer) bool // scans the literals that quotes cannot describe
	specialStarts  string            // the bytes at which scanSpecial is called
	keywords       map[keywordRole]string

	roles         map[string]keywordRole // the inverse of keywords
	literalStarts [256]bool              // bytes that may open a comment or a literal
}

const (
	cControlKeywords      = "if for while do switch case return goto throw try "
	cContinuationKeywords = "else catch finally "
)

func listLanguages() []*language {
	double := stringSyntax{open: `"`, close: `"`}
	single := stringSyntax{open: `'`, close: `'`}
	triple := stringSyntax{open: `"""`, close: `"""`, multiline: true}
	newMultiline := func(delimiter, interpolation string) stringSyntax {
		return stringSyntax{open: delimiter, close: delimiter, interpolation: interpolation, multiline: true}
	}
	newVerbatim := func(open, interpolation string) stringSyntax {
		return stringSyntax{open: open, close: `"`, interpolation: interpolation, raw: true, multiline: true, doubledQuotes: true}
	}
	return []*language{{
		family: golang, extensions: ".go", lineComment: "//", quotes: []stringSyntax{double, single, {open: "`", close: "`", raw: true, multiline: true}},
	}, {
		family: pythonLike, extensions: ".py .pyi .pyw .bzl", attributePrefix: "@",
		lineComment: "#", quotes: []stringSyntax{triple, newMultiline(`'''`, ""), double, single},
		keywords: map[keywordRole]string{
			controlRole:  "if elif else for while try except finally with return lambda import from",
			functionRole: "def", classRole: "class", aliasRole: "type",
		},
	}, {
		family: rubyLike, extensions: ".rb .rake .gemspec rakefile",
		lineComment: "#", quotes: []stringSyntax{newMultiline(`"`, "#{"), newMultiline("`", "#{"), newMultiline(`'`, "")},
		scanSpecial: (*lexer).scanRuby, specialStarts: "/%<?$=`_",
		keywords: map[keywordRole]string{
			controlRole:      "if unless while until case return",
			continuationRole: "end rescue ensure else elsif when in",
			labelRole:        "public protected private",
			functionRole:     "def", classRole: "class module",
		},
	}, {
		family: scriptLike, extensions: ".js .jsx .mjs .cjs .ts .tsx .mts .cts", attributePrefix: "@",
		lineComment: "//", quotes: []stringSyntax{double, single, newMultiline("`", "${")},
		scanSpecial: (*lexer).scanJavaScript, specialStarts: "/'",
		keywords: map[keywordRole]string{
			controlRole:      cControlKeywords + "new with await yield typeof void delete import super",
			continuationRole: cContinuationKeywords + "extends implements as satisfies instanceof",
			functionRole:     "function", classRole: "class interface enum", aliasRole: "type",
			namespaceRole: "namespace module global", constantRole: "static", variableRole: "const let var",
		},
	}, {
		family: javaLike, extensions: ".java", requiresSemicolons: true, attributePrefix: "@",
		lineComment: "//", quotes: []stringSyntax{triple, double, single},
		keywords: map[keywordRole]string{
			controlRole: cControlKeywords + "new assert import package yield", continuationRole: cContinuationKeywords + "extends implements permits throws",
			modifierRole: "synchronized", classRole: "class interface enum record", constantRole: "static",
		},
	}, {
		family: javaLike, extensions: ".cs .csx", requiresSemicolons: true, attributePrefix: "[", lineComment: "//",
		quotes: []stringSyntax{
			newVerbatim(`$@"`, "{"), newVerbatim(`@$"`, "{"), newVerbatim(`@"`, ""), {open: `$"`, close: `"`, interpolation: "{"}, double, single,
		},
		scanSpecial: (*lexer).scanCSharp, specialStarts: `#$"`,
		keywords: map[keywordRole]string{
			controlRole:      cControlKeywords + "foreach using lock fixed await yield var",
			continuationRole: cContinuationKeywords + "where",
			modifierRole:     "public private protected internal override virtual abstract async new readonly",
			classRole:        "class interface enum struct record", namespaceRole: "namespace", constantRole: "const static",
		},
	}, {
		family: javaLike, extensions: ".dart", requiresSemicolons: true, attributePrefix: "@", lineComment: "//", nestedComments: true,
		quotes: []stringSyntax{
			{open: `r"""`, close: `"""`, raw: true, multiline: true}, {open: `r'''`, close: `'''`, raw: true, multiline: true},
			newMultiline(`"""`, "${"), newMultiline(`'''`, "${"), {open: `r"`, close: `"`, raw: true}, {open: `r'`, close: `'`, raw: true},
			{open: `"`, close: `"`, interpolation: "${"}, {open: `'`, close: `'`, interpolation: "${"},
		},
		keywords: map[keywordRole]string{
			controlRole:      cControlKeywords + "new assert await yield import export part library",
			continuationRole: cContinuationKeywords + "extends implements with on", modifierRole: "Function",
			classRole: "class mixin enum extension", aliasRole: "typedef", constantRole: "const static final",
		},
	}, {
		family: cLike, extensions: ".c .h .cc .cpp .cxx .c++ .hh .hpp .hxx .h++ .inl .ipp .tcc .cu .cuh",
		requiresSemicolons: true, attributePrefix: "[", lineComment: "//", quotes: []stringSyntax{double, single},
		scanSpecial: (*lexer).scanCpp, specialStarts: `#"'`,
		keywords: map[keywordRole]string{
			controlRole: cControlKeywords + "new delete co_return", continuationRole: cContinuationKeywords + "noexcept override final",
			modifierRole: "__attribute__ __attribute __declspec alignas decltype explicit requires",
			labelRole:    "public private protected signals slots Q_SIGNALS Q_SLOTS",
			classRole:    "class struct union enum", typedefRole: "typedef", namespaceRole: "namespace",
		},
	}, {
		family: keywordLed, extensions: ".rs", requiresSemicolons: true, attributePrefix: "#",
		lineComment: "//", nestedComments: true, quotes: []stringSyntax{newMultiline(`"`, "")},
		scanSpecial: (*lexer).scanRust, specialStarts: `#"'`,
		keywords: map[keywordRole]string{
			controlRole: "if for while loop match return let use", continuationRole: "else where", modifierRole: "pub",
			functionRole: "fn macro_rules macro", classRole: "struct enum union trait", aliasRole: "type",
			extensionRole: "impl", namespaceRole: "mod", constantRole: "const static",
		},
	}, {
		family: keywordLed, extensions: ".php .phtml", requiresSemicolons: true, startsInMarkup: true, attributePrefix: "#",
		lineComment: "//", quotes: []stringSyntax{newMultiline(`"`, "{$"), newMultiline(`'`, "")},
		scanSpecial: (*lexer).scanPHP, specialStarts: "#<?/",
		keywords: map[keywordRole]string{
			controlRole: cControlKeywords + "new foreach use echo", continuationRole: cContinuationKeywords + "extends implements",
			functionRole: "function", classRole: "class interface trait enum", namespaceRole: "namespace", constantRole: "const",
		},
	}, {
		family: keywordLed, extensions: ".kt .kts", attributePrefix: "@", lineComment: "//", nestedComments: true,
		quotes: []stringSyntax{
			{open: `"""`, close: `"""`, interpolation: "${", raw: true, multiline: true},
			{open: `"`, close: `"`, interpolation: "${"}, {open: "`", close: "`"}, single,
		},
		keywords: map[keywordRole]string{
			controlRole: cControlKeywords + "when import package", continuationRole: cContinuationKeywords + "where by get set", modifierRole: "public private protected internal",
			functionRole: "fun", specialMethodRole: "constructor", classRole: "class interface object", aliasRole: "typealias", variableRole: "val var",
		},
	}, {
		family: keywordLed, extensions: ".swift", attributePrefix: "@", lineComment: "//", nestedComments: true,
		quotes: []stringSyntax{
			newMultiline(`"""`, `\(`), {open: `#"`, close: `"#`, raw: true, multiline: true}, {open: `"`, close: `"`, interpolation: `\(`},
		},
		keywords: map[keywordRole]string{
			controlRole: cControlKeywords + "guard import", continuationRole: cContinuationKeywords + "where async throws rethrows", modifierRole: "private fileprivate internal",
			functionRole: "func", specialMethodRole: "init deinit subscript", classRole: "class struct enum protocol actor",
			aliasRole: "typealias", extensionRole: "extension", variableRole: "let var",
		},
	}, {
		family: shellLike, extensions: ".sh .bash .zsh .ksh",
		quotes: []stringSyntax{
			newMultiline(`"`, "$("), {open: `$'`, close: `'`, multiline: true}, {open: `'`, close: `'`, raw: true, multiline: true},
		},
		scanSpecial: (*lexer).scanShell, specialStarts: "#<",
		keywords: map[keywordRole]string{functionRole: "function"},
	}}
}

var getLanguageIndex = sync.OnceValue(func() map[string]*language {
	index := map[string]*language{}
	for _, lang := range listLanguages() {
		lang.roles = map[string]keywordRole{}
		for role, words := range lang.keywords {
			for word := range strings.FieldsSeq(words) {
				lang.roles[word] = role
			}
		}
		for _, c := range []byte(lang.specialStarts + lang.lineComment) {
			lang.literalStarts[c] = true
		}
		for _, q := range lang.quotes {
			lang.literalStarts[q.open[0]] = true
		}
		for extension := range strings.FieldsSeq(lang.extensions) {
			index[extension] = lang
		}
	}
	return index
})

// detectLanguage returns the language for the extension of file, or for its
// base name if it has no extension. It returns nil for an unsupported language.
func detectLanguage(file string) *language {
	key := path.Ext(file)
	if key == "" {
		key = path.Base(file)
	}
	return getLanguageIndex()[strings.ToLower(key)]
}

func (l *language) usesIndentation() bool { return l.family == pythonLike || l.family == rubyLike }

// hasLeadingTypes reports whether a function or variable declaration starts
// with a type instead of a keyword.
func (l *language) hasLeadingTypes() bool { return l.family == javaLike || l.family == cLike }
