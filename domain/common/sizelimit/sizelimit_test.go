package sizelimit_test

import (
	"errors"
	"io"
	"strings"
	"testing"

	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/sizelimit"
)

func TestWriterRejectsEveryWriteAfterExceedingLimit(t *testing.T) {
	var output strings.Builder
	writer := sizelimit.NewWriter(&output, "The output", 4)
	if _, err := io.WriteString(writer, "abc"); err != nil || writer.IsExceeded() {
		t.Fatal(err, writer.IsExceeded())
	}
	for _, chunk := range []string{"de", "d"} {
		if _, err := io.WriteString(writer, chunk); !errors.Is(err, fault.TooLarge) {
			t.Errorf("%q: got %v, expected fault.TooLarge", chunk, err)
		}
	}
	if output.String() != "abc" || !writer.IsExceeded() {
		t.Error(output.String(), writer.IsExceeded())
	}
}

func TestReaderAcceptsExactlyMaxBytes(t *testing.T) {
	const maxBytes = 1 << 10
	content := strings.Repeat("x", maxBytes)
	actual, err := io.ReadAll(sizelimit.NewReader(strings.NewReader(content), "The body", maxBytes))
	if err != nil || string(actual) != content {
		t.Error(len(actual), err)
	}
	_, err = io.ReadAll(sizelimit.NewReader(strings.NewReader(content+"x"), "The body", maxBytes))
	if !errors.Is(err, fault.TooLarge) || err.Error() != "The body is over 1 KiB." {
		t.Error(err)
	}
}
