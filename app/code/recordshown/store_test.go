package recordshown

import (
	"strconv"
	"testing"

	"github.com/parecode/parecode/domain/code/shown"
)

func TestStoreEvictsLeastRecentlyUpdatedFile(t *testing.T) {
	var store Store
	addLine := func(record shown.Record) shown.Record { return record.AddEdit([]byte("a\n"), []int{1}) }
	for i := range maxStoredLines / fileOverheadLines {
		store.UpdateRecord(strconv.Itoa(i), addLine)
		store.UpdateRecord("recent", addLine)
	}
	oldestCount := store.GetRecord("0").LineCount()
	recentCount := store.GetRecord("recent").LineCount()
	if oldestCount != 0 || recentCount != 1 || store.lineCount > maxStoredLines {
		t.Errorf("line counts: oldest %d, recent %d, total %d", oldestCount, recentCount, store.lineCount)
	}
}
