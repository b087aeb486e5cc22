package fuzzy

// lineOrigin is the 0-based old line that a new line keeps or rewrites. For an
// added line, it is the preceding old line.
type lineOrigin struct {
	lineIndex int
	isAdded   bool
}

// mapLineOrigins returns the origin in before of each line of after, in linear time.
func mapLineOrigins(before, after []string) []lineOrigin {
	commonLength := min(len(before), len(after))
	prefixLength := 0
	suffixLength := 0
	for prefixLength < commonLength && before[prefixLength] == after[prefixLength] {
		prefixLength++
	}
	for prefixLength+suffixLength < commonLength && before[len(before)-1-suffixLength] == after[len(after)-1-suffixLength] {
		suffixLength++
	}
	const duplicate = -1
	end := len(before) - suffixLength
	indexByLine := map[string]int{}
	for j := prefixLength; j < end; j++ {
		if _, seen := indexByLine[before[j]]; seen {
			indexByLine[before[j]] = duplicate
		} else {
			indexByLine[before[j]] = j
		}
	}
	origins := make([]lineOrigin, len(after))
	next := 0
	for i, line := range after {
		switch j, found := indexByLine[line]; {
		case i >= len(after)-suffixLength:
			origins[i].lineIndex = i + len(before) - len(after)
		case next < end && before[next] == line:
			origins[i].lineIndex = next
		case found && j != duplicate && line != "":
			origins[i].lineIndex = j
		case i < end:
			origins[i].lineIndex = i
		default:
			origins[i] = lineOrigin{lineIndex: max(end-1, 0), isAdded: true}
		}
		if !origins[i].isAdded {
			next = origins[i].lineIndex + 1
		}
	}
	return origins
}
