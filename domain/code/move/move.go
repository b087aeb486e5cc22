// Package move plans the text changes that a move of files or of declarations
// needs in Go, JavaScript, TypeScript and Python: imports, package clauses and
// qualifiers. Paths are real, absolute and slash-separated.
package move

import (
	"cmp"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/parecode/parecode/domain/code/refactor"
	"github.com/parecode/parecode/domain/code/symbol"
	"github.com/parecode/parecode/domain/common/fault"
)

const (
	maxListedConflicts = 8
	maxListedNames     = 20
)

// Request is the moves of one call.
type Request struct {
	// BaseDirectory is what the paths in messages are relative to.
	BaseDirectory string
	// NewPaths maps each file that moves to its new path.
	NewPaths     map[string]string
	Declarations []Declaration
	// OtherRewrites are the call's renames and signature changes. Moved text includes them.
	OtherRewrites refactor.RewriteSet
}

// Declaration is a top-level declaration, and the path of the file that receives it.
type Declaration struct {
	refactor.Block
	Destination string
}

// Plan is what the moves change, besides the paths of files.
type Plan struct {
	// Rewrites supersede those of Request.OtherRewrites that they contain.
	Rewrites []refactor.Rewrite
	// NewFiles maps a path to its content.
	NewFiles map[string]string
	// Conflicts say how the plan would break the program, each with a next step.
	Conflicts []string
	// Notes are lines for the receipt.
	Notes []string
}

// CheckConflicts returns a fault.Conflict that lists the conflicts, or nil.
func (p Plan) CheckConflicts() error {
	if len(p.Conflicts) == 0 {
		return nil
	}
	lines := slices.Clone(p.Conflicts[:min(len(p.Conflicts), maxListedConflicts)])
	if omittedCount := len(p.Conflicts) - len(lines); omittedCount > 0 {
		lines = append(lines, fmt.Sprintf("+%d more", omittedCount))
	}
	return fault.Conflict.Errorf("%s", strings.Join(lines, "\n"))
}

func (r Request) getNewPath(filePath string) string { return cmp.Or(r.NewPaths[filePath], filePath) }

func (r Request) formatPath(filePath string) string { return makeRelative(r.BaseDirectory, filePath) }

func makeRelative(directory, target string) string {
	relative, err := filepath.Rel(directory, target)
	if err != nil {
		return target
	}
	return filepath.ToSlash(relative)
}

func isUnder(directory, target string) bool { return strings.HasPrefix(target, directory+"/") }

func trimExtension(filePath string) string { return strings.TrimSuffix(filePath, path.Ext(filePath)) }

func formatLocation(file *symbol.File, offset int) string {
	return fmt.Sprintf("%s:%d", file.Name, file.Lines().FindLineNumber(offset))
}

// findPath returns the nodes of a shortest path from start to end, or nil.
func findPath[T comparable](edges map[T][]T, start, end T) []T {
	previous := map[T]T{start: start}
	for queue := []T{start}; len(queue) > 0; queue = queue[1:] {
		if queue[0] == end {
			nodes := []T{end}
			for nodes[0] != start {
				nodes = slices.Insert(nodes, 0, previous[nodes[0]])
			}
			return nodes
		}
		for _, next := range edges[queue[0]] {
			if _, isVisited := previous[next]; !isVisited {
				previous[next] = queue[0]
				queue = append(queue, next)
			}
		}
	}
	return nil
}
