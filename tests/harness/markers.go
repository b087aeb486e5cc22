package harness

import (
	"path/filepath"
	"regexp"
	"testing"

	"github.com/parecode/parecode/domain/code/symbol"
)

var markerPattern = regexp.MustCompile(`«(\w+)»([\pL\w]+)`)

// WriteMarkedFiles writes files without their markers, and returns the identifier
// that follows each. "«call»run()" marks run as "call".
func (u User) WriteMarkedFiles(tb testing.TB, files map[string]string) map[string]symbol.Occurrence {
	tb.Helper()
	occurrences := map[string]symbol.Occurrence{}
	for name, content := range files {
		for match := markerPattern.FindStringSubmatchIndex(content); match != nil; match = markerPattern.FindStringSubmatchIndex(content) {
			location := symbol.Location{Path: filepath.Join(u.Dir, name), Offset: match[0]}
			occurrences[content[match[2]:match[3]]] = symbol.Occurrence{Location: location, Name: content[match[4]:match[5]]}
			content = content[:match[0]] + content[match[4]:]
		}
		u.WriteFile(tb, name, content)
	}
	return occurrences
}
