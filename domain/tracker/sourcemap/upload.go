package sourcemap

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"fmt"
	"path"
	"slices"

	"github.com/parecode/parecode/domain/tracker/codemap"
	"github.com/parecode/parecode/domain/tracker/event"
)

// MaxBytes bounds the size of a source map, and of the script that it describes.
const MaxBytes = 64 << 20

// Upload describes an uploaded source map. Any field but Digest may be empty.
type Upload struct {
	// ScriptURL is the URL of the generated file, such as ~/assets/index.js.
	ScriptURL              string
	DebugID, Release, Dist string
	// Digest identifies the Content.
	Digest string
}

// FileName returns the base name of the generated file.
func (u Upload) FileName() string { return GetFileName(u.ScriptURL) }

// GetFileName returns the base name of a script's path or URL.
func GetFileName(scriptPath string) string { return path.Base(event.TrimPath(scriptPath)) }

// Content is a source map and its generated file. Script is empty if it is unavailable.
type Content struct{ Map, Script []byte }

// ComputeDigest returns a string that is equal only for equal contents.
func (c Content) ComputeDigest() string {
	hash := sha256.New()
	fmt.Fprintf(hash, "%d:", len(c.Map))
	hash.Write(c.Map)
	hash.Write(c.Script)
	return hex.EncodeToString(hash.Sum(nil))
}

// UploadName identifies an uploaded map in a warning.
const UploadName = "the uploaded source map"

// NewOrigin returns the origin of u for a frame of its script.
func (u Upload) NewOrigin(frame event.Frame) Origin {
	return Origin{Name: UploadName, Directory: path.Dir(codemap.NormalizeFramePath(frame)), DebugID: u.DebugID}
}

// SelectUpload returns the upload for frame, which belongs to e: the one with its debug
// ID, else the one of its release whose URL shares the longest suffix with its path.
// uploads are sorted newest first. If none applies, reason says why.
func SelectUpload(uploads []Upload, frame event.Frame, e event.Event) (selected Upload, reason string) {
	if index := slices.IndexFunc(uploads, func(u Upload) bool { return u.DebugID != "" && u.DebugID == frame.DebugID }); index >= 0 {
		return uploads[index], ""
	}
	bestScore := 0
	isAmbiguous := false
	for _, upload := range uploads {
		isOtherRelease := cmp.Or(upload.Release, e.Release) != e.Release || cmp.Or(upload.Dist, e.Dist) != e.Dist
		if isOtherRelease && !hasBuildHash(frame.Path) {
			continue
		}
		score := 2 * codemap.CountSharedSegments(event.TrimPath(frame.Path), event.TrimPath(upload.ScriptURL))
		if upload.Release == e.Release {
			score++
		}
		if score > bestScore {
			selected = upload
			bestScore = score
			isAmbiguous = false
		} else if score == bestScore && upload.ScriptURL != selected.ScriptURL {
			isAmbiguous = true
		}
	}
	switch {
	case bestScore == 0:
		return Upload{}, "it is for another release"
	case isAmbiguous:
		return Upload{}, "several scripts have this file name"
	}
	return selected, ""
}
