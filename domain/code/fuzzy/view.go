package fuzzy

import (
	"bytes"
	"index/suffixarray"
	"iter"
	"slices"
	"sort"

	"github.com/parecode/parecode/domain/common/text"
)

// scansBeforeIndex is roughly how many scans of a text cost as much as building a
// suffix array. The index keeps thousands of edits of one file in linear time.
const scansBeforeIndex = 200

// view is a transformed copy of a source text, with a mapping back to source offsets.
type view struct {
	text      []byte
	rewrites  []rewrite
	scanCount int
	index     *suffixarray.Index
}

// rewrite records that the bytes at sourceSpan became those at viewSpan.
type rewrite struct{ sourceSpan, viewSpan text.Span }

// newView applies replacements, which must be in offset order, to source.
func newView(source []byte, replacements iter.Seq2[text.Span, []byte]) *view {
	v := &view{}
	consumed := 0
	for sourceSpan, replacement := range replacements {
		if v.text == nil {
			v.text = make([]byte, 0, len(source))
			v.rewrites = make([]rewrite, 0, bytes.Count(source, []byte{'\n'}))
		}
		v.text = append(v.text, source[consumed:sourceSpan.Start]...)
		v.text = append(v.text, replacement...)
		v.rewrites = append(v.rewrites, rewrite{sourceSpan, text.Span{Start: len(v.text) - len(replacement), End: len(v.text)}})
		consumed = sourceSpan.End
	}
	if v.text == nil {
		return &view{text: source}
	}
	v.text = append(v.text, source[consumed:]...)
	return v
}

// mapSpanToSource converts span from view offsets to source offsets. isAligned
// is false if span starts or ends inside a rewrite. Deleted bytes adjacent to span
// are excluded.
func (v *view) mapSpanToSource(span text.Span) (_ text.Span, isAligned bool) {
	first := sort.Search(len(v.rewrites), func(i int) bool {
		return v.rewrites[i].viewSpan.Start >= span.Start && v.rewrites[i].viewSpan.End > span.Start
	})
	last := sort.Search(len(v.rewrites), func(i int) bool { return v.rewrites[i].viewSpan.Start >= span.End })
	start, startAligned := v.mapOffsetToSource(first, span.Start)
	end, endAligned := v.mapOffsetToSource(last, span.End)
	return text.Span{Start: start, End: end}, startAligned && endAligned
}

// mapOffsetToSource converts a view offset that follows the start of exactly
// rewriteCount rewrites, and reports whether it is outside the last of them.
func (v *view) mapOffsetToSource(rewriteCount, offset int) (int, bool) {
	if rewriteCount == 0 {
		return offset, true
	}
	r := v.rewrites[rewriteCount-1]
	return r.sourceSpan.End + max(offset-r.viewSpan.End, 0), offset >= r.viewSpan.End
}

// findSpans yields, in order, the source span of every occurrence of needle.
func (v *view) findSpans(needle []byte) iter.Seq[text.Span] {
	return func(yield func(text.Span) bool) {
		for offset := range v.findOffsets(needle) {
			if span, isAligned := v.mapSpanToSource(text.Span{Start: offset, End: offset + len(needle)}); isAligned && !yield(span) {
				return
			}
		}
	}
}

func (v *view) findOffsets(needle []byte) iter.Seq[int] {
	v.scanCount++
	if v.scanCount == scansBeforeIndex {
		v.index = suffixarray.New(v.text)
	}
	if v.index != nil {
		const maxIndexResults = 64 // a scan finds a more frequent needle quickly
		if found := v.index.Lookup(needle, maxIndexResults); len(found) < maxIndexResults {
			slices.Sort(found)
			return slices.Values(found)
		}
	}
	return func(yield func(int) bool) {
		for offset := 0; ; offset++ {
			next := bytes.Index(v.text[offset:], needle)
			offset += next
			if next < 0 || !yield(offset) {
				return
			}
		}
	}
}

// newLFView returns a view of source with LF for each CRLF.
func newLFView(source []byte) *view {
	return newView(source, func(yield func(text.Span, []byte) bool) {
		for offset := 0; ; offset += 2 {
			next := bytes.Index(source[offset:], []byte("\r\n"))
			offset += next
			if next < 0 || !yield(text.Span{Start: offset, End: offset + 2}, source[offset+1:offset+2]) {
				return
			}
		}
	})
}

// newTrimmedView returns a view of source without horizontal whitespace next to newlines.
func newTrimmedView(source []byte) *view {
	return newView(source, func(yield func(text.Span, []byte) bool) {
		for consumed := 0; ; {
			next := bytes.IndexByte(source[consumed:], '\n')
			if next < 0 {
				return
			}
			offset := consumed + next
			span := text.Span{Start: max(skipSpaceBackward(source, offset), consumed), End: skipSpaceForward(source, offset+1)}
			consumed = span.End
			if span.End-span.Start > 1 && !yield(span, source[offset:offset+1]) {
				return
			}
		}
	})
}
