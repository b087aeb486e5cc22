package issue

import (
	"strings"
	"time"
	"unicode"

	"github.com/parecode/parecode/domain/common/fault"
)

// MaxReleaseBytes bounds the version of a release.
const MaxReleaseBytes = 250

// Release is a version that a build announced. It is shared by all projects.
type Release struct {
	Version string
	Created time.Time
	// Finalized is zero until the release is finalized.
	Finalized time.Time
}

// ValidateVersion returns fault.Invalid unless version can name a release.
func ValidateVersion(version string) error {
	if version == "" || len(version) > MaxReleaseBytes || strings.ContainsFunc(version, unicode.IsControl) {
		return fault.Invalid.Errorf("version must have 1 to %d bytes and no control character.", MaxReleaseBytes)
	}
	return nil
}

// NewReleaseNotFoundError returns the fault.NotFound for an unknown version.
func NewReleaseNotFoundError(version string) error {
	return fault.NotFound.Errorf("There is no release %q. Create it with `sentry-cli releases new`.", version)
}
