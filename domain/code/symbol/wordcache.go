package symbol

import (
	"slices"
	"sync"

	"github.com/parecode/parecode/domain/code/outline"
)

const maxCachedWordLists = 8

// wordCache has the latest results of outline.FindWords for one file, each of
// which takes a pass of the lexer.
type wordCache struct {
	mutex sync.Mutex
	// lists has the newest one first.
	lists []cachedWordList
}

type cachedWordList struct {
	names []string
	words []outline.Word
}

// findWords returns a slice that the caller must not modify.
func (c *wordCache) findWords(file *File, names []string) []outline.Word {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	for _, list := range c.lists {
		if slices.Equal(list.names, names) {
			return list.words
		}
	}
	added := cachedWordList{slices.Clone(names), outline.FindWords(file.Name, file.Content, names)}
	c.lists = slices.Insert(c.lists[:min(len(c.lists), maxCachedWordLists-1)], 0, added)
	return added.words
}
