package install

import (
	"bytes"
	"slices"
)

// GitExcludeEntry is the line of .git/info/exclude that ignores the local
// settings, which contain machine-specific paths.
type GitExcludeEntry struct{}

const excludeRule = "**/.claude/settings.local.json\n"

// Name implements Entry.
func (GitExcludeEntry) Name() string { return "rule that ignores the local settings" }

// ExtractText implements Entry.
func (GitExcludeEntry) ExtractText(content []byte) (string, error) {
	if findExcludeRule(content) < 0 {
		return "", nil
	}
	return excludeRule, nil
}

// AddTo implements Entry. It prepends the rule, which then needs no preceding
// newline and overrides none of the user's rules.
func (e GitExcludeEntry) AddTo(content []byte, previous PreviousState) ([]byte, error) {
	if findExcludeRule(content) >= 0 {
		return content, nil
	}
	previous.recordEntry(e.Name(), "")
	bom, body := splitBOM(content)
	return slices.Concat(bom, []byte(excludeRule), body), nil
}

// RevertIn implements Entry. It keeps a rule that previous does not record, since
// the user may have written it.
func (e GitExcludeEntry) RevertIn(content []byte, previous PreviousState) ([]byte, error) {
	_, isRecorded := previous.Entries[e.Name()]
	previous.popEntry(e.Name())
	if offset := findExcludeRule(content); isRecorded && offset >= 0 {
		return slices.Concat(content[:offset], content[offset+len(excludeRule):]), nil
	}
	return content, nil
}

func findExcludeRule(content []byte) int {
	bom, body := splitBOM(content)
	offset := bytes.Index(append([]byte("\n"), body...), []byte("\n"+excludeRule))
	if offset < 0 {
		return -1
	}
	return len(bom) + offset
}

func splitBOM(content []byte) (bom, body []byte) {
	body = bytes.TrimPrefix(content, []byte("\ufeff"))
	return content[:len(content)-len(body)], body
}
