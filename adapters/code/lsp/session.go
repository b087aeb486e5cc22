package lsp

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
)

// maxPipelinedRequests bounds the requests that await an answer.
const maxPipelinedRequests = 32

// configurationNames are the files that change how imports resolve. A lock file
// stands for the installed dependencies.
var configurationNames = []string{
	"package.json", "package-lock.json", "pnpm-lock.yaml", "yarn.lock", "bun.lock",
	"pyproject.toml", "ty.toml", "pyrightconfig.json", "uv.lock", "poetry.lock",
}

// session is the server of one language in one workspace.
type session struct {
	language symbol.Language

	mutex      sync.Mutex
	connection *Connection
	idleTimer  *time.Timer
	// retryTime is when a server that failed may be started again.
	retryTime time.Time
	// layout has the files on disk when the server started, with the hashes of
	// those that configure it.
	layout map[string]uint64
	// documents has what the server knows of each source file.
	documents map[string]documentState
}

type documentState struct {
	hash uint64
	// version is 0 while the server reads the file from disk.
	version int
}

func (s *session) isSourceFile(path string) bool {
	return languageIDs[filepath.Ext(path)] != "" && symbol.DetectLanguage(path) == s.language
}

func isConfigurationFile(path string) bool {
	name := filepath.Base(path)
	return slices.Contains(configurationNames, name) || (strings.Contains(name, "sconfig") && strings.HasSuffix(name, ".json"))
}

// fileState compares a listed file with the disk.
type fileState struct {
	file     *symbol.File
	isOnDisk bool
}

// readFileStates returns the readable source and configuration files.
func (s *session) readFileStates(ctx context.Context, sources codeport.Sources) (map[string]fileState, error) {
	paths, err := sources.ListFiles(ctx)
	if err != nil {
		return nil, err
	}
	paths = slices.DeleteFunc(slices.Clone(paths), func(path string) bool { return !s.isSourceFile(path) && !isConfigurationFile(path) })
	// An ignored file is tracked once it has been opened.
	paths = slices.AppendSeq(paths, maps.Keys(s.documents))
	slices.Sort(paths)
	paths = slices.Compact(paths)
	states := make([]fileState, len(paths))
	err = parallel.ForEachIndex(ctx, len(paths), func(_ *struct{}, i int) {
		_, statError := os.Stat(paths[i])
		states[i].isOnDisk = statError == nil
		if file, err := sources.ReadFile(paths[i]); err == nil {
			states[i].file = file
		}
	})
	statesByPath := map[string]fileState{}
	for i, state := range states {
		statesByPath[paths[i]] = state
	}
	return statesByPath, err
}

// synchronizeFiles restarts the server if files have been added or removed, or its
// configuration has changed, since servers notice those only after a delay. Other
// changes are sent as open documents, which take effect in order.
func (s *session) synchronizeFiles(ctx context.Context, sources codeport.Sources, startServer func()) {
	states, err := s.readFileStates(ctx, sources)
	if err != nil {
		s.stopServer()
		return
	}
	layout := map[string]uint64{}
	for path, state := range states {
		if state.isOnDisk && state.file != nil && isConfigurationFile(path) {
			layout[path] = state.file.Hash
		} else if state.isOnDisk {
			layout[path] = 0
		}
	}
	if s.connection == nil || s.connection.IsClosed() || !maps.Equal(layout, s.layout) {
		s.stopServer()
		s.layout = layout
		s.documents = map[string]documentState{}
		startServer()
	}
	if s.connection == nil {
		return
	}
	for _, path := range slices.Sorted(maps.Keys(states)) {
		if !s.isSourceFile(path) {
			continue
		}
		file := states[path].file
		if file == nil {
			// An overlay has deleted it, or it has become unreadable.
			file = symbol.NewFile(path, path, nil)
		}
		known, isKnown := s.documents[path]
		if !isKnown && matchesDisk(file) {
			s.documents[path] = documentState{hash: file.Hash}
		} else if !isKnown || known.hash != file.Hash {
			s.sendDocument(file)
		}
	}
}

func matchesDisk(file *symbol.File) bool {
	raw, err := os.ReadFile(file.Path)
	content, _ := text.Decode(raw)
	return err == nil && bytes.Equal(content, file.Content)
}

// sendDocument opens file, or replaces its content if that differs.
func (s *session) sendDocument(file *symbol.File) {
	known, isKnown := s.documents[file.Path]
	if _, err := os.Stat(file.Path); !isKnown && err == nil {
		s.layout[file.Path] = 0
	}
	switch {
	case known.version == 0:
		s.connection.OpenDocument(file.Path, file.Content)
	case known.hash != file.Hash:
		s.connection.changeDocument(file.Path, known.version+1, file.Content)
	default:
		return
	}
	s.documents[file.Path] = documentState{hash: file.Hash, version: known.version + 1}
}

func (s *session) stopServer() {
	if s.connection != nil {
		s.connection.Close()
		s.connection = nil
	}
}

// requestTargets sends method for each of words. It calls onProgress after each answer.
func (s *session) requestTargets(ctx context.Context, method string, words []symbol.Reference, onProgress func()) [][]Target {
	for _, word := range words {
		s.sendDocument(word.File)
	}
	targets := make([][]Target, len(words))
	slots := make(chan struct{}, maxPipelinedRequests)
	var requests sync.WaitGroup
	for i, word := range words {
		slots <- struct{}{}
		requests.Go(func() {
			defer func() { <-slots }()
			if result, err := s.connection.Call(ctx, method, NewPositionParams(word.File, word.Start)); err == nil {
				targets[i] = ParseTargets(result)
				onProgress()
			}
		})
	}
	requests.Wait()
	return targets
}
