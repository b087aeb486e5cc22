package webapi

import (
	"archive/zip"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"io/fs"
	"iter"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/tracker/issue"
	"github.com/parecode/parecode/domain/tracker/sourcemap"
)

// Limits on an archive. Its entries are never written to disk.
const (
	maxEntryCount    = 20_000
	maxPathBytes     = 1024
	maxInflatedBytes = 1 << 30
	// maxDirectoryBytes bounds the bytes that are read to list the entries.
	maxDirectoryBytes = 16 << 20
)

// archive is an artifact bundle: a ZIP file whose manifest.json describes the other
// entries.
type archive struct {
	entries  map[string]*zip.File
	manifest struct {
		Release, Dist string
		Files         map[string]manifestFile
	}
	// inflatedBytes counts every read, since several scripts may name one map.
	inflatedBytes uint64
}

type manifestFile struct {
	URL, Type string
	Headers   struct {
		DebugID   string `json:"debug-id"`
		SourceMap string
	}
}

type sourceMapEntry struct {
	upload  sourcemap.Upload
	content sourcemap.Content
}

// limitedReaderAt fails once it has been asked for more than remainingBytes.
type limitedReaderAt struct {
	source         io.ReaderAt
	remainingBytes int64
}

func (r *limitedReaderAt) ReadAt(buffer []byte, offset int64) (int, error) {
	r.remainingBytes -= int64(len(buffer))
	if r.remainingBytes < 0 {
		return 0, errTooManyEntries
	}
	return r.source.ReadAt(buffer, offset)
}

var errTooManyEntries = fault.TooLarge.Errorf("The archive has more than %d entries. Upload it in parts.", maxEntryCount)

// openArchive checks the limits before it reads any entry but the manifest.
func openArchive(source io.ReaderAt, size int64) (*archive, error) {
	limited := &limitedReaderAt{source: source, remainingBytes: maxDirectoryBytes}
	reader, err := zip.NewReader(limited, size)
	if errors.Is(err, errTooManyEntries) || (err == nil && len(reader.File) > maxEntryCount) {
		return nil, errTooManyEntries
	} else if err != nil {
		return nil, fault.Invalid.Errorf("The upload is not a ZIP archive: %w.", err)
	}
	limited.remainingBytes = 2 * maxInflatedBytes
	a := &archive{entries: map[string]*zip.File{}}
	for _, entry := range reader.File {
		if len(entry.Name) > maxPathBytes || strings.HasPrefix(entry.Name, "/") || strings.HasPrefix(path.Clean(entry.Name), "../") {
			return nil, fault.Invalid.Errorf("The archive entry %.100q is outside the archive, or its path exceeds %d bytes.", entry.Name, maxPathBytes)
		}
		if entry.UncompressedSize64 > sourcemap.MaxBytes {
			return nil, fault.TooLarge.Errorf("The archive entry %q cannot be stored: %w. Exclude it from the upload.", entry.Name, sourcemap.ErrTooLarge)
		}
		a.entries[entry.Name] = entry
	}
	manifest, err := a.readEntry("manifest.json")
	if err != nil {
		return nil, err
	}
	if err := json.Unmarshal(manifest, &a.manifest); err != nil {
		return nil, fault.Invalid.Errorf("The archive's manifest.json is malformed: %w.", err)
	}
	if len(a.manifest.Files) > maxEntryCount {
		return nil, errTooManyEntries
	}
	for _, file := range a.manifest.Files {
		if len(file.URL)+len(file.Headers.DebugID) > maxPathBytes || len(a.manifest.Release)+len(a.manifest.Dist) > 2*issue.MaxReleaseBytes {
			return nil, fault.Invalid.Errorf("The URL or release of %.100q in manifest.json is too long.", file.URL)
		}
	}
	return a, nil
}

func (a *archive) readEntry(name string) ([]byte, error) {
	entry := a.entries[name]
	if entry == nil {
		return nil, fault.Invalid.Errorf("The archive entry %.100q cannot be read: %w.", name, fs.ErrNotExist)
	}
	a.inflatedBytes += entry.UncompressedSize64
	if a.inflatedBytes > maxInflatedBytes {
		return nil, fault.TooLarge.Errorf("The archive inflates to more than %d MiB. Upload it in parts.", maxInflatedBytes>>20)
	}
	content := make([]byte, entry.UncompressedSize64)
	reader, err := entry.Open()
	if err == nil {
		defer reader.Close()
		_, err = io.ReadFull(reader, content)
	}
	if err != nil {
		return nil, fault.Invalid.Errorf("The archive entry %q cannot be read: %w.", name, err)
	}
	return content, nil
}

// readSourceMaps yields each script that has a map, and then each map without a script.
func (a *archive) readSourceMaps() iter.Seq2[sourceMapEntry, error] {
	return func(yield func(sourceMapEntry, error) bool) {
		names := slices.Sorted(maps.Keys(a.manifest.Files))
		mapNames := map[string]string{} // by URL and by debug ID
		for _, name := range names {
			if file := a.manifest.Files[name]; file.Type == "source_map" {
				mapNames[path.Clean(file.URL)] = name
				mapNames[cmp.Or(file.Headers.DebugID, name)] = name
			}
		}
		isPaired := map[string]bool{}
		for _, name := range names {
			file := a.manifest.Files[name]
			if file.Type != "source" && file.Type != "minified_source" {
				continue
			}
			script, err := a.readEntry(name)
			reference := sourcemap.ParseReference(script)
			content := sourcemap.Content{Script: script, Map: reference.InlineMap}
			referencedURL := path.Join(path.Dir(file.URL), cmp.Or(file.Headers.SourceMap, reference.Path))
			mapName := cmp.Or(mapNames[file.Headers.DebugID], mapNames[referencedURL], mapNames[path.Clean(file.URL)+".map"])
			if err == nil && mapName != "" {
				isPaired[mapName] = true
				content.Map, err = a.readEntry(mapName)
			}
			if (err != nil || content.Map != nil) && !yield(a.newEntry(file, content), err) {
				return
			}
		}
		for _, name := range names {
			if file := a.manifest.Files[name]; file.Type == "source_map" && !isPaired[name] {
				content, err := a.readEntry(name)
				file.URL = strings.TrimSuffix(file.URL, ".map")
				if !yield(a.newEntry(file, sourcemap.Content{Map: content}), err) {
					return
				}
			}
		}
	}
}

func (a *archive) newEntry(script manifestFile, content sourcemap.Content) sourceMapEntry {
	upload := sourcemap.Upload{ScriptURL: script.URL, DebugID: sourcemap.NormalizeDebugID(script.Headers.DebugID), Release: a.manifest.Release, Dist: a.manifest.Dist}
	return sourceMapEntry{upload: upload, content: content}
}
