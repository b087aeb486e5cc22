package scopegraph

import (
	"strings"

	"github.com/parecode/parecode/domain/code/symbol"
)

var builtinNames = map[symbol.Language]map[string]bool{
	symbol.JavaScript: newWordSet(`AbortController AbortSignal Array ArrayBuffer AsyncGenerator AsyncIterable AsyncIterator Awaited BigInt Blob
		Boolean Buffer DataView Date Element Error Event EventTarget Exclude Extract File FormData Function Generator HTMLElement Headers Infinity
		InstanceType Intl Iterable IterableIterator Iterator JSON Map Math NaN NonNullable Number Object Omit Parameters Partial Pick Promise
		PromiseLike Proxy RangeError ReadableStream Readonly ReadonlyArray ReadonlyMap ReadonlySet Record Reflect RegExp Request RequestInit Required
		Response ResponseInit ReturnType Set String Symbol SyntaxError TextDecoder TextEncoder TransformStream TypeError URL URLSearchParams
		Uint8Array WeakMap WeakSet WritableStream arguments atob btoa clearInterval clearTimeout console crypto decodeURIComponent document
		encodeURIComponent exports fetch global globalThis import isFinite isNaN module navigator parseFloat parseInt performance process
		queueMicrotask require setInterval setTimeout structuredClone window afterAll afterEach beforeAll beforeEach describe expect it test`),
	symbol.Python: newWordSet(`AssertionError AttributeError BaseException Exception ImportError IndexError KeyError KeyboardInterrupt LookupError
		NotImplemented NotImplementedError OSError RuntimeError StopIteration SystemExit TimeoutError TypeError ValueError Warning DeprecationWarning
		UserWarning abs all any bin bool bytearray bytes callable chr classmethod compile complex delattr dict dir divmod enumerate eval exec filter
		float format frozenset getattr globals hasattr hash help hex id input int isinstance issubclass iter len list locals map max memoryview min
		next object oct open ord pow print property range repr reversed round set setattr slice sorted staticmethod str sum super tuple type vars zip`),
}

var builtinMembers = newWordSet(`add append at catch clear concat copy count decode delete encode endswith entries every extend filter finally find
	flat forEach format get has includes index indexOf insert items join keys length lower lstrip map match normalize pop push read reduce remove
	repeat replace reverse rstrip search set shift size slice some sort split splitlines startswith strip then title toString translate trim update
	upper valueOf values center`)

// IsBuiltinName reports whether name is a well-known global of language.
func IsBuiltinName(language symbol.Language, name string) bool { return builtinNames[language][name] }

// IsBuiltinMember reports whether a primitive or a standard container has a member name.
func IsBuiltinMember(name string) bool { return builtinMembers[name] }

// conventionalMembers are called by a language's runtime or standard library.
var conventionalMembers = map[symbol.Language]map[string]bool{
	symbol.JavaScript: newWordSet("constructor toString toLocaleString valueOf toJSON then"),
	"java":            newWordSet("toString equals hashCode finalize clone main readObject writeObject readResolve writeReplace"),
	"cs":              newWordSet("ToString Equals GetHashCode GetEnumerator GetAwaiter Deconstruct Main"),
	"rb":              newWordSet("initialize to_s to_str inspect hash each method_missing"),
}

// externalHooks maps a base class to globs for the methods that it calls or that
// its protocol fixes.
var externalHooks = map[string]string{
	"TestCase":               "setUp* tearDown*",
	MappingType:              "get keys items values pop popitem clear update setdefault",
	"Thread":                 "run",
	"JSONEncoder":            "default",
	"NodeVisitor":            "visit visit_* generic_visit",
	"NodeTransformer":        "visit visit_* generic_visit",
	"BaseHTTPRequestHandler": "do_*",
	"HTMLParser":             "handle_*",
	"Handler":                "emit",
	"Formatter":              "format",
	"Component":              "render componentDid* componentWill* shouldComponentUpdate",
	"PureComponent":          "render componentDid* componentWill*",
	"HTMLElement":            "connectedCallback disconnectedCallback attributeChangedCallback",
}

// FindConvention names the language convention that fixes the name of member, or returns "".
func FindConvention(member *Decl) string {
	language := member.Scope.Module.Language
	switch {
	case language == symbol.Python && strings.HasPrefix(member.Name, "__") && strings.HasSuffix(member.Name, "__"):
		return "Python's data model"
	case language == "php" && strings.HasPrefix(member.Name, "__"):
		return "PHP's magic methods"
	case member.Kind == Callable && conventionalMembers[language][member.Name]:
		return "the language's " + member.Name + " convention"
	}
	return ""
}

// IsHookOf reports whether the well-known external class base calls a method name.
func IsHookOf(base, name string) bool {
	for glob := range strings.FieldsSeq(externalHooks[base]) {
		prefix, isPrefix := strings.CutSuffix(glob, "*")
		if name == prefix || (isPrefix && strings.HasPrefix(name, prefix)) {
			return true
		}
	}
	return false
}
