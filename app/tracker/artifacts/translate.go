package artifacts

import (
	"context"
	"errors"
	"slices"
	"strings"
	"sync"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/event"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

const (
	// maxCachedBytes bounds the parsed maps in memory, except for the most recent.
	maxCachedBytes = 64 << 20
	// maxCachedUploads bounds the cached lookups and their results together.
	maxCachedUploads = 20_000
	// maxKeyBytes bounds the file name and debug ID of a lookup.
	maxKeyBytes = 400
)

// TranslateEvent implements trackerport.EventTranslator.
func (s *Service) TranslateEvent(ctx context.Context, project issue.Project, e event.Event) (event.Event, error) {
	var err error
	translated := e.MapStacks(func(frames []event.Frame) []event.Frame {
		if !slices.ContainsFunc(frames, sourcemap.IsScriptFrame) {
			return frames
		}
		frames = slices.Clone(frames)
		for i, frame := range frames {
			if err == nil && sourcemap.IsScriptFrame(frame) {
				frames[i], err = s.translateFrame(ctx, project, e, frame)
			}
		}
		return frames
	})
	return translated, err
}

func (s *Service) translateFrame(ctx context.Context, project issue.Project, e event.Event, frame event.Frame) (event.Frame, error) {
	uploads, err := s.listUploads(ctx, uploadKey{project: project, debugID: frame.DebugID, fileName: sourcemap.GetFileName(frame.Path)})
	// Most projects upload nothing, and the cached lookup is cheaper than NeedsTranslation.
	if err != nil || len(uploads) == 0 || !sourcemap.NeedsTranslation(frame) {
		return frame, err
	}
	upload, reason := sourcemap.SelectUpload(uploads, frame, e)
	if reason != "" {
		return sourcemap.RejectFrame(frame, sourcemap.UploadName, reason), nil
	}
	entry, err := s.loadMap(ctx, upload.Digest)
	switch {
	case errors.Is(err, fault.NotFound): // It was evicted after the lookup.
		return frame, nil
	case err != nil:
		return frame, err
	case entry.parseErr != nil:
		return sourcemap.RejectFrame(frame, sourcemap.UploadName, entry.parseErr.Error()), nil
	}
	return entry.parsed.TranslateFrame(frame, upload.NewOrigin(frame)), nil
}

type uploadKey struct {
	project           issue.Project
	debugID, fileName string
}

type cachedMap struct {
	digest    string
	parsed    *sourcemap.Map
	parseErr  error
	sizeBytes int
}

// mapCache caches lookups and parsed maps. Its zero value is empty.
type mapCache struct {
	uploadsMutex sync.Mutex
	uploads      map[uploadKey][]sourcemap.Upload
	uploadCount  int

	// parseMutex admits one parse at a time, which bounds memory.
	parseMutex sync.Mutex
	mapsMutex  sync.Mutex
	maps       []cachedMap // most recently used first
}

func (s *Service) listUploads(ctx context.Context, key uploadKey) ([]sourcemap.Upload, error) {
	if len(key.debugID)+len(key.fileName) > maxKeyBytes {
		return nil, nil
	}
	cache := &s.cache
	cache.uploadsMutex.Lock()
	defer cache.uploadsMutex.Unlock()
	if uploads, ok := cache.uploads[key]; ok {
		return uploads, nil
	}
	uploads, err := s.store.ListSourceMaps(ctx, key.project, key.debugID, key.fileName)
	if err != nil {
		return nil, err
	}
	if cache.uploads == nil || cache.uploadCount > maxCachedUploads {
		cache.uploads = map[uploadKey][]sourcemap.Upload{}
		cache.uploadCount = 0
	}
	// A substring would retain the whole request.
	key.fileName = strings.Clone(key.fileName)
	key.debugID = strings.Clone(key.debugID)
	cache.uploads[key] = uploads
	cache.uploadCount += 1 + len(uploads)
	return uploads, nil
}

func (c *mapCache) clearUploads() {
	c.uploadsMutex.Lock()
	defer c.uploadsMutex.Unlock()
	c.uploads = nil
}

func (s *Service) loadMap(ctx context.Context, digest string) (cachedMap, error) {
	const entryOverheadBytes = 64 << 10 // also bounds the number of entries
	if entry, ok := s.cache.getMap(digest); ok {
		return entry, nil
	}
	s.cache.parseMutex.Lock()
	defer s.cache.parseMutex.Unlock()
	if entry, ok := s.cache.getMap(digest); ok {
		return entry, nil
	}
	content, err := s.store.ReadSourceMap(ctx, digest)
	if err != nil {
		return cachedMap{}, err
	}
	entry := cachedMap{digest: digest, sizeBytes: entryOverheadBytes}
	entry.parsed, entry.parseErr = sourcemap.Parse(content)
	if entry.parseErr == nil {
		entry.sizeBytes += entry.parsed.EstimateSize()
	}
	s.cache.addMap(entry)
	return entry, nil
}

func (c *mapCache) getMap(digest string) (cachedMap, bool) {
	c.mapsMutex.Lock()
	defer c.mapsMutex.Unlock()
	index := slices.IndexFunc(c.maps, func(entry cachedMap) bool { return entry.digest == digest })
	if index < 0 {
		return cachedMap{}, false
	}
	entry := c.maps[index]
	copy(c.maps[1:], c.maps[:index])
	c.maps[0] = entry
	return entry, true
}

func (c *mapCache) addMap(entry cachedMap) {
	c.mapsMutex.Lock()
	defer c.mapsMutex.Unlock()
	totalBytes := entry.sizeBytes
	retained := slices.DeleteFunc(c.maps, func(older cachedMap) bool {
		totalBytes += older.sizeBytes
		return totalBytes > maxCachedBytes
	})
	c.maps = slices.Insert(retained, 0, entry)
}
