package fix

import (
	"cmp"
	"path"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/tracker/issue"
)

// MaxPatchBytes is the maximum size of one file's patch.
const MaxPatchBytes = 1 << 20

// OmissionReason is why a file is not published. Its values are a stored format.
type OmissionReason string

// The values of OmissionReason.
const (
	OutsideRoot       OmissionReason = "outside"
	EnvFile           OmissionReason = "env"
	ReadDenied        OmissionReason = "denied"
	RenamedSecret     OmissionReason = "moved"
	PatchTooLarge     OmissionReason = "oversized"
	Untracked         OmissionReason = "untracked"
	Ignored           OmissionReason = "ignored"
	TotalSizeExceeded OmissionReason = "no-room"
)

// Omission is a changed file that is not published.
type Omission struct {
	Path   string         `json:"path"`
	Reason OmissionReason `json:"reason"`
}

// Scope is the part of a repository whose changes may be published.
type Scope struct {
	// Prefix is the workspace's path in the repository, with a trailing slash. It is
	// empty at the repository root.
	Prefix string
	// IsReadable reports whether the deny rules allow reading path, which is
	// relative to the repository root.
	IsReadable func(path string) bool
}

// FilterPublishable partitions changes into publishable diffs and omissions. Run
// files appear in neither.
func (s Scope) FilterPublishable(changes Changes) (publishable []issue.FileDiff, omissions []Omission) {
	deletedSecrets := s.indexDeletedSecrets(changes.Files)
	for _, c := range changes.Files {
		reason := s.findOmissionReason(c.Path)
		switch {
		case isRunFile(c.Path):
			continue
		case reason != "":
		case c.OldPath != "" && s.isSecret(c.OldPath), deletedSecrets.occurInChange(c):
			reason = RenamedSecret
		case c.IsTooLarge, len(c.Patch) > MaxPatchBytes:
			reason = PatchTooLarge
		default:
			publishable = append(publishable, issue.FileDiff{Path: c.Path, Patch: c.Patch})
			continue
		}
		omissions = append(omissions, Omission{c.Path, reason})
	}
	return publishable, slices.Concat(omissions, s.listOmissions(changes.Untracked, Untracked), s.listOmissions(changes.Ignored, Ignored))
}

func (s Scope) listOmissions(paths []string, defaultReason OmissionReason) (omissions []Omission) {
	for _, path := range paths {
		if reason := s.findOmissionReason(path); reason != OutsideRoot && !isRunFile(path) {
			omissions = append(omissions, Omission{path, cmp.Or(reason, defaultReason)})
		}
	}
	return omissions
}

// FilterBackups removes env files and read-denied files from files, because the
// deny rules would not match their backup paths.
func (s Scope) FilterBackups(files []FileBackup) []FileBackup {
	return slices.DeleteFunc(slices.Clone(files), func(file FileBackup) bool { return s.isSecret(file.Path) })
}

// RefilterRun applies the current rules to a previously recorded run.
func (s Scope) RefilterRun(run Run) Run {
	var changes Changes
	for _, diff := range run.Diffs {
		changes.Files = append(changes.Files, Change{Path: diff.Path, Patch: diff.Patch})
	}
	publishable, omissions := s.FilterPublishable(changes)
	run.Diffs = publishable
	run.Omissions = slices.Concat(run.Omissions, omissions)
	return run
}

func (s Scope) findOmissionReason(path string) OmissionReason {
	switch {
	case !strings.HasPrefix(path, s.Prefix):
		return OutsideRoot
	case IsEnvFile(path):
		return EnvFile
	case !s.IsReadable(path):
		return ReadDenied
	}
	return ""
}

func (s Scope) isSecret(path string) bool { return IsEnvFile(path) || !s.IsReadable(path) }

var envGlobs = []string{"*.env", ".env.*", ".env-*", ".env_*", ".envrc"}

// IsEnvFile reports whether any component of the slash-separated path file matches
// envGlobs, ignoring case.
func IsEnvFile(file string) bool {
	for name := range strings.SplitSeq(strings.ToLower(file), "/") {
		if !strings.Contains(name, ".env") {
			continue
		}
		for _, glob := range envGlobs {
			if ok, _ := path.Match(glob, name); ok {
				return true
			}
		}
	}
	return false
}

func isRunFile(path string) bool { return strings.Contains("/"+path, "/"+RunDirectory+"/") }

// deletedSecretLines indexes the lines of deleted secret files, to detect the
// renames that git misses: when the file also grew, or replaced another file.
type deletedSecretLines struct {
	// fileIndexesByLine maps a line to the files that contained it, as indexes into
	// lineCounts, which has each file's number of distinct lines.
	fileIndexesByLine map[string][]int
	lineCounts        []int
}

func (s Scope) indexDeletedSecrets(changes []Change) deletedSecretLines {
	secrets := deletedSecretLines{fileIndexesByLine: map[string][]int{}}
	for _, c := range changes {
		if !c.Deleted || !s.isSecret(c.Path) {
			continue
		}
		lines := listDistinctLines(c.Patch, '-')
		for _, line := range lines {
			secrets.fileIndexesByLine[line] = append(secrets.fileIndexesByLine[line], len(secrets.lineCounts))
		}
		secrets.lineCounts = append(secrets.lineCounts, len(lines))
	}
	return secrets
}

// occurInChange reports whether c adds more than half of the lines of any deleted secret
// file.
func (secrets deletedSecretLines) occurInChange(c Change) bool {
	if len(secrets.lineCounts) == 0 {
		return false
	}
	matchCounts := make([]int, len(secrets.lineCounts))
	for _, line := range listDistinctLines(c.Patch, '+') {
		for _, fileIndex := range secrets.fileIndexesByLine[line] {
			matchCounts[fileIndex]++
			if 2*matchCounts[fileIndex] > secrets.lineCounts[fileIndex] {
				return true
			}
		}
	}
	return false
}

func listDistinctLines(patch string, marker byte) []string {
	lines := slices.Compact(listChangedLines(patch, marker))
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}
