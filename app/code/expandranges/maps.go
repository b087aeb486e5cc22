package expandranges

import (
	"context"

	"github.com/parecode/parecode/domain/code/repomap"
	"github.com/parecode/parecode/domain/common/fault"
	"github.com/parecode/parecode/domain/common/parallel"
	"github.com/parecode/parecode/domain/common/text"
	"github.com/parecode/parecode/ports/code/codeport"
	"github.com/parecode/parecode/ports/common/commonport"
)

// readTree returns the ranked files that target, a directory or a glob, selects.
func (s Service) readTree(ctx context.Context, ws codeport.Workspace, target string) (*repomap.Tree, error) {
	found, err := s.Finder.FindFiles(ctx, ws, target, nil)
	if err != nil {
		return nil, err
	}
	names := found.BinaryNames
	realPaths := map[string]string{}
	for _, file := range found.Files {
		names = append(names, file.Name)
		realPaths[file.Name] = file.Real
	}
	if len(names) == 0 {
		return nil, fault.NotFound.Errorf("%s has no files. Check the path or glob", target)
	}
	tree := repomap.NewTree(target, names)
	files := tree.ListFilesToAnalyze()
	err = parallel.ForEachIndex(ctx, len(files), func(splitter *text.BlockSplitter, i int) {
		// An unreadable, binary or oversized file is listed by name only.
		_ = codeport.ReadSourceBlocks(commonport.NewBlockReader(s.Files, splitter), realPaths[files[i].Name], text.SourceBlockSize, func(block text.Block) bool {
			if block.IsLast {
				files[i].AnalyzeSource(block.Body)
			}
			return false
		})
	})
	tree.RankItems()
	return tree, err
}
