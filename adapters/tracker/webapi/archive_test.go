package webapi

import (
	"archive/zip"
	"bytes"
	"errors"
	"io"
	"testing"

	"github.com/parecode/parecode/domain/common/fault"
)

// FuzzReadSourceMaps checks that every failure is reported as the uploader's error. It
// uses neither HTTP nor compression, whose varying coverage would stall the fuzzer.
func FuzzReadSourceMaps(f *testing.F) {
	f.Add(`{"files":{"a":{"url":"~/a.js","type":"source","headers":{"Sourcemap":"x.map"}},"x":{"url":"~/x.map","type":"source_map"}}}`, "f()")
	f.Add(`{"files":{"a":{"url":"~/a.js","type":"source"}}}`, "\n//# sourceMappingURL=data:;base64,e30=")
	f.Fuzz(func(t *testing.T, manifest, script string) {
		var content bytes.Buffer
		writer := zip.NewWriter(&content)
		for _, file := range [][2]string{{"manifest.json", manifest}, {"a", script}, {"x", "{}"}} {
			entry, _ := writer.CreateHeader(&zip.FileHeader{Name: file[0], Method: zip.Store}) // Writes to a buffer cannot fail.
			_, _ = io.WriteString(entry, file[1])
		}
		_ = writer.Close()
		opened, err := openArchive(bytes.NewReader(content.Bytes()), int64(content.Len()))
		if err == nil {
			for _, entryErr := range opened.readSourceMaps() {
				err = errors.Join(err, entryErr)
			}
		}
		if err != nil && !errors.Is(err, fault.Invalid) && !errors.Is(err, fault.TooLarge) {
			t.Error(err)
		}
	})
}
