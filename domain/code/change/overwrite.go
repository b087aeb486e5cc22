package change

import "bytes"

// sectorSize is the unit, in bytes, in which a disk writes atomically.
const sectorSize = 512

// IsPartialOverwrite reports whether content can result from interrupting an overwrite
// of a with b, or of b with a, at any point including its start and end. Any other
// content was written by another program.
func IsPartialOverwrite(content, a, b []byte) bool {
	shorter := a
	longer := b
	if len(a) > len(b) {
		shorter, longer = longer, shorter
	}
	stoppedGrowing := len(content) > len(shorter) && len(content) < len(longer) && len(content)%sectorSize == 0
	if len(content) != len(shorter) && len(content) != len(longer) && !stoppedGrowing {
		return false
	}
	for start := 0; start < len(content); start += sectorSize {
		end := min(start+sectorSize, len(content))
		sector := content[start:end]
		if bytes.Equal(sector, longer[start:end]) {
			continue
		}
		// Beyond the shorter content, a sector has the longer content's bytes or zeros.
		shared := shorter[min(start, len(shorter)):min(end, len(shorter))]
		tail, ok := bytes.CutPrefix(sector, shared)
		if !ok || (!bytes.Equal(tail, longer[end-len(tail):end]) && len(bytes.Trim(tail, "\x00")) > 0) {
			return false
		}
	}
	return true
}
