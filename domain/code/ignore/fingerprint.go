package ignore

import "hash/maphash"

var fingerprintSeed = maphash.MakeSeed()

// Fingerprint identifies rules within this process by the files from which they
// were derived. It is much cheaper to compute than the rules.
type Fingerprint uint64

// Fingerprint returns the fingerprint of r.
func (r *Rules) Fingerprint() Fingerprint { return r.fingerprint }

// EnterDirectory is the counterpart of Rules.EnterDirectory.
func (f Fingerprint) EnterDirectory(directory Directory) Fingerprint {
	if !directory.IsGitRoot && len(directory.Files) == 0 {
		return f
	}
	type input struct {
		parent        Fingerprint
		path          string
		isGitRoot     bool
		contentHashes [RgIgnore + 1]uint64
	}
	key := input{parent: f, path: directory.Path, isGitRoot: directory.IsGitRoot}
	for _, file := range directory.Files {
		key.contentHashes[file.Kind] = maphash.Bytes(fingerprintSeed, file.Content)
	}
	return Fingerprint(maphash.Comparable(fingerprintSeed, key))
}
