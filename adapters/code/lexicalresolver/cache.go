package lexicalresolver

import (
	"sync"

	"github.com/parecode/parecode/domain/code/scopegraph"
	"github.com/parecode/parecode/domain/code/symbol"
)

// maxGenerationBytes bounds the source text of one cache generation. An analysis
// takes about 20 times the size of its source.
const maxGenerationBytes = 2 << 20

// moduleCache keeps analyses for two generations, so that those in use survive
// and memory stays bounded. It is safe for concurrent use.
type moduleCache struct {
	mutex             sync.Mutex
	current, previous map[cacheKey]*scopegraph.Module
	currentBytes      int
}

type cacheKey struct {
	path string
	hash uint64
}

func (c *moduleCache) analyzeFile(file *symbol.File) *scopegraph.Module {
	key := cacheKey{path: file.Path, hash: file.Hash}
	c.mutex.Lock()
	module, isCurrent := c.current[key]
	if !isCurrent {
		module = c.previous[key]
	}
	c.mutex.Unlock()
	if module == nil {
		module = scopegraph.AnalyzeFile(file)
	}
	if !isCurrent && len(file.Content) <= maxGenerationBytes {
		c.storeModule(key, module, len(file.Content))
	}
	return module
}

func (c *moduleCache) storeModule(key cacheKey, module *scopegraph.Module, byteCount int) {
	c.mutex.Lock()
	defer c.mutex.Unlock()
	if c.current == nil || c.currentBytes+byteCount > maxGenerationBytes {
		c.previous = c.current
		c.current = map[cacheKey]*scopegraph.Module{}
		c.currentBytes = 0
	}
	c.current[key] = module
	c.currentBytes += byteCount + len(key.path)
}
