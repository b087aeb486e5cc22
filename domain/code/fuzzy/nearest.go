package fuzzy

import (
	"bytes"
	"iter"

	"github.com/parecode/parecode/domain/common/text"
)

// FindNearest returns the span that is most similar to oldString. ok is false if
// no span reaches the similarity threshold.
func (t *Text) FindNearest(oldString string) (_ text.Span, ok bool) {
	const shortQueryBytes = 10
	query := bytes.TrimSpace([]byte(oldString))
	region := t.findCandidateRegion(query)
	// A short query has too few trigrams. Bigrams also match by chance, so they need a higher threshold.
	useTrigrams := true
	minSimilarity := 0.25
	if len(query) < shortQueryBytes {
		useTrigrams = false
		minSimilarity = 0.5
	}
	span, similarity := findMostSimilarWindow(iterateByteGrams(query, useTrigrams), iterateByteGrams(t.body[region.Start:region.End], useTrigrams))
	if similarity < minSimilarity {
		return text.Span{}, false
	}
	return text.Span{Start: region.Start + span.Start, End: region.Start + span.End}, true
}

// findCandidateRegion returns the region of a large text that contains most lines
// of query, or the whole text if there is no such region.
func (t *Text) findCandidateRegion(query []byte) text.Span {
	const (
		minLineCount  = 8
		minSimilarity = 0.75
	)
	if len(t.body) >= largeTextBytes && bytes.Count(query, []byte{'\n'}) >= minLineCount {
		if lines, similarity := findMostSimilarWindow(iterateLineGrams(fingerprintLines(text.NewLines(query))), iterateLineGrams(t.fingerprintView().text)); similarity > minSimilarity {
			start := t.lines().Span(lines.Start + 1).Start
			end := t.lines().Span(lines.End).End
			return text.Span{Start: max(start-len(query)/2, 0), End: min(end+len(query)/2, len(t.body))}
		}
	}
	return text.Span{End: len(t.body)}
}

// gram is a hashed n-gram of bytes, or a hashed line: the unit of similarity.
type gram struct {
	text.Span
	hash uint16
}

// findMostSimilarWindow slides a window with the length of query over body, in
// one pass. It returns the span that shares the most grams with query, and the
// shared fraction, from 0 to 1.
func findMostSimilarWindow(query, body iter.Seq[gram]) (nearest text.Span, similarity float64) {
	// missingCounts counts the grams of query that the window lacks. A negative count is a surplus.
	missingCounts := new([1 << 16]int32)
	windowSize := 0
	for current := range query {
		missingCounts[current.hash]++
		windowSize++
	}
	if windowSize == 0 {
		return text.Span{}, 0
	}
	window := make([]gram, windowSize)
	var score, bestScore, gramCount, slot int
	inBestRun := false
	for current := range body {
		gramCount++
		if gramCount > windowSize {
			evicted := &missingCounts[window[slot].hash]
			*evicted++
			if *evicted > 0 {
				score--
			}
		}
		missingCounts[current.hash]--
		if missingCounts[current.hash] >= 0 {
			score++
		}
		window[slot] = current
		slot++
		if slot == windowSize {
			slot = 0
		}
		// Every window in the run of best scores contains the shared grams, so
		// they lie in the intersection of the first and the last.
		inBestRun = score > bestScore || (score == bestScore && inBestRun)
		if !inBestRun {
			continue
		}
		if score > bestScore {
			bestScore = score
			nearest.End = current.End
		}
		if first := window[slot]; gramCount < windowSize {
			nearest.Start = window[0].Start
		} else if first.Start < nearest.End {
			nearest.Start = first.Start
		}
	}
	return nearest, float64(bestScore) / float64(max(min(windowSize, gramCount), 1))
}

// iterateByteGrams yields the bigrams or, if useTrigrams is set, the trigrams of
// b. It skips whitespace and ignores the case of ASCII letters.
func iterateByteGrams(b []byte, useTrigrams bool) iter.Seq[gram] {
	return func(yield func(gram) bool) {
		var recent uint32
		first := -1
		second := -1
		for offset, c := range b {
			if c <= ' ' {
				continue
			}
			if 'A' <= c && c <= 'Z' {
				c += 'a' - 'A'
			}
			recent = recent<<8&0xffffff | uint32(c)
			if !useTrigrams {
				recent &= 0xffff
				first = second
			}
			if first >= 0 && !yield(gram{text.Span{Start: first, End: offset + 1}, uint16(recent * 2654435761 >> 16)}) {
				return
			}
			first = second
			second = offset
		}
	}
}
