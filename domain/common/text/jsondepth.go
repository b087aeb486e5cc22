package text

import "bytes"

// MaxJSONDepth prevents stack overflow in JSON parsers that have no recursion
// limit.
const MaxJSONDepth = 1000

// ExceedsJSONDepth reports whether the brackets outside strings in body nest
// deeper than limit. Brackets in comments also count, so limit must allow for
// them.
func ExceedsJSONDepth(body []byte, limit int) bool {
	if bytes.Count(body, []byte("{"))+bytes.Count(body, []byte("[")) <= limit {
		return false
	}
	depth := 0
	inString := false
	for offset := 0; offset < len(body) && depth <= limit; offset++ {
		switch char := body[offset]; {
		case char == '\n':
			inString = false
		case char == '"':
			inString = !inString
		case inString && char == '\\':
			offset++
		case inString:
		case char == '{' || char == '[':
			depth++
		case char == '}' || char == ']':
			depth = max(depth-1, 0)
		}
	}
	return depth > limit
}
