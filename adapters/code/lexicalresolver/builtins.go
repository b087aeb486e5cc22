package lexicalresolver

import (
	"slices"

	"github.com/parecode/parecode/domain/code/scopegraph"
)

// The built-in types other than those of literals.
const (
	promiseType = "Promise"
	// mapType iterates over entries. scopegraph.MappingType iterates over keys.
	mapType = "Map"
	// recordType is an object whose properties all have one type.
	recordType = "Record"
	// callbackType has the parameter types of a built-in method's callback.
	callbackType       = "callback"
	contextManagerType = "ContextManager"
)

// instantiateExternal returns the instances of a type outside the workspace. The
// typing modules of TypeScript and Python have types that wrap others.
func instantiateExternal(name string, arguments [][]value, scope *scopegraph.Scope) []value {
	first := value{arguments: arguments}.getArgument(0)
	switch name {
	case "Any", "object", "Object", "Callable", "Function", "SimpleNamespace", "Namespace":
		return unknownValues
	case "Generic", "Protocol", "ABC", "NoReturn", "Never":
		return nil
	case "Self":
		if class := scope.FindEnclosingClass(); class != nil {
			return []value{{kind: instanceValue, class: class, isSelf: true}}
		}
		return unknownValues
	case "Optional", "Annotated", "Final", "ClassVar", "Required", "NotRequired", "Partial", "Readonly", "NonNullable", "Pick", "Omit", "Exclude":
		return first
	case "Union":
		return mapValues(arguments, slices.Clone)
	case "Awaited":
		return mapValues(first, awaitValue)
	case "type", "Type":
		return mapValues(first, getClassOf)
	case "str", "bytes", "int", "float", "bool", "Literal":
		return newBuiltinValues(scopegraph.PrimitiveType)
	case "Array", "ReadonlyArray", "Set", "ReadonlySet", "list", "List", "set", "frozenset", "deque", "Sequence", "MutableSequence",
		"Iterable", "Iterator", "IterableIterator", "Generator", "AsyncIterable", "AsyncIterator", "AsyncGenerator", "Collection":
		return newBuiltinValues(scopegraph.ArrayType, first)
	case "tuple", "Tuple":
		if len(arguments) == 2 && len(arguments[1]) == 0 { // tuple[T, ...]
			return newBuiltinValues(scopegraph.ArrayType, first)
		}
		return newBuiltinValues(scopegraph.TupleType, arguments...)
	case "dict", "Dict", "Mapping", "MutableMapping", "defaultdict", "OrderedDict":
		return newBuiltinValues(scopegraph.MappingType, arguments...)
	case "Map", "ReadonlyMap", "WeakMap":
		return newBuiltinValues(mapType, arguments...)
	case "Promise", "PromiseLike", "Awaitable":
		return newBuiltinValues(promiseType, first)
	case recordType, contextManagerType:
		return newBuiltinValues(name, arguments...)
	}
	if len(arguments) > 0 {
		return unknownValues
	}
	return []value{{kind: externalInstance, name: name}}
}

func getClassOf(instance value) []value {
	if instance.kind != instanceValue {
		return unknownValues
	}
	return []value{{kind: classValue, class: instance.class}}
}

func awaitValue(v value) []value {
	if v.kind == builtinValue && v.name == promiseType {
		return v.getArgument(0)
	}
	if v.kind == externalInstance && (v.name == "Future" || v.name == "Task") {
		return unknownValues
	}
	return []value{v}
}

func (w *walker) enterContext(manager value) []value {
	if manager.kind == builtinValue && manager.name == contextManagerType {
		return manager.getArgument(0)
	}
	if entered := w.callMember(manager, "__enter__"); len(entered) != 1 || entered[0].kind != unknownValue {
		return entered
	}
	return mapValues(w.callMember(manager, "__aenter__"), awaitValue)
}

// iterateValue returns the elements of v.
func (w *walker) iterateValue(v value) []value {
	if v.kind == instanceValue {
		return mapValues(w.callMember(v, "__iter__"), listElements)
	}
	return listElements(v)
}

func listElements(v value) []value {
	if v.kind != builtinValue {
		return unknownValues
	}
	switch v.name {
	case scopegraph.ArrayType, scopegraph.MappingType:
		return v.getArgument(0)
	case scopegraph.PrimitiveType:
		return []value{v}
	case mapType:
		return newBuiltinValues(scopegraph.TupleType, v.arguments...)
	case scopegraph.TupleType:
		if len(v.arguments) > 0 {
			return mapValues(v.arguments, slices.Clone)
		}
	}
	return unknownValues
}

// indexValue returns a subscript of v. index is negative unless it is a constant.
func (w *walker) indexValue(v value, index int) []value {
	switch {
	case v.kind == instanceValue:
		return w.callMember(v, "__getitem__")
	case v.kind == classValue && len(v.class.Bases) > 0: // a generic class with type arguments
		return []value{v}
	case v.kind != builtinValue:
		return unknownValues
	case v.name == scopegraph.TupleType && index >= 0:
		return v.getArgument(index)
	case v.name == scopegraph.MappingType || v.name == recordType:
		return v.getArgument(1)
	}
	return listElements(v)
}

func callBuiltinMethod(method value) []value {
	receiver := *method.receiver
	isMapping := receiver.name == scopegraph.MappingType || receiver.name == mapType
	is := func(names ...string) bool { return slices.Contains(names, method.name) }
	switch {
	case receiver.name == recordType:
		return unknownValues
	case receiver.name == scopegraph.PrimitiveType && is("split", "splitlines"):
		return newBuiltinValues(scopegraph.ArrayType, []value{receiver})
	case receiver.name == scopegraph.PrimitiveType:
		return []value{receiver}
	case isMapping && is("get", "pop", "setdefault"):
		return receiver.getArgument(1)
	case isMapping && is("values"):
		return newBuiltinValues(scopegraph.ArrayType, receiver.getArgument(1))
	case isMapping && is("keys"):
		return newBuiltinValues(scopegraph.ArrayType, receiver.getArgument(0))
	case isMapping && is("items", "entries"):
		return newBuiltinValues(scopegraph.ArrayType, newBuiltinValues(scopegraph.TupleType, receiver.arguments...))
	case is("at", "find", "findLast", "pop", "popleft", "shift"):
		return listElements(receiver)
	case is("filter", "slice", "splice", "sort", "reverse", "toSorted", "toReversed", "copy", "values"):
		return []value{receiver}
	case is("map", "flatMap", "flat", "concat"):
		return newBuiltinValues(scopegraph.ArrayType)
	}
	return unknownValues
}

// getBuiltinArgument returns the expected type of an argument of a built-in method.
func getBuiltinArgument(method value, index int) []value {
	receiver := *method.receiver
	is := func(names ...string) bool { return slices.Contains(names, method.name) }
	switch {
	case receiver.name == promiseType && is("then") && index == 0:
		return newBuiltinValues(callbackType, receiver.getArgument(0))
	case receiver.name == mapType && is("set"):
		return receiver.getArgument(index)
	case receiver.name == mapType && is("forEach"):
		return newBuiltinValues(callbackType, receiver.getArgument(1), receiver.getArgument(0))
	case receiver.name != scopegraph.ArrayType:
		return unknownValues
	case is("push", "unshift", "add"):
		return listElements(receiver)
	case index > 0:
		return unknownValues
	case is("forEach", "map", "flatMap", "filter", "find", "findIndex", "findLast", "some", "every"):
		return newBuiltinValues(callbackType, listElements(receiver))
	case is("sort", "toSorted"):
		return newBuiltinValues(callbackType, listElements(receiver), listElements(receiver))
	case is("reduce"):
		return newBuiltinValues(callbackType, unknownValues, listElements(receiver))
	}
	return unknownValues
}

// callBuiltinFunction returns the result of one of Python's built-in functions, or nil.
func (w *walker) callBuiltinFunction(name string, arguments []*scopegraph.Expr) []value {
	getFirst := func(transform func(value) []value) []value {
		if len(arguments) == 0 {
			return unknownValues
		}
		return mapValues(w.evaluateExpr(arguments[0]), transform)
	}
	switch name {
	case "list", "set", "frozenset", "tuple", "sorted", "reversed", "iter":
		return newBuiltinValues(scopegraph.ArrayType, getFirst(w.iterateValue))
	case "enumerate":
		pair := newBuiltinValues(scopegraph.TupleType, newBuiltinValues(scopegraph.PrimitiveType), getFirst(w.iterateValue))
		return newBuiltinValues(scopegraph.ArrayType, pair)
	case "type":
		return getFirst(getClassOf)
	case "str", "int", "repr", "len":
		return newBuiltinValues(scopegraph.PrimitiveType)
	case "dict":
		return newBuiltinValues(scopegraph.MappingType)
	}
	return nil
}
