package reply

import "testing"

func TestFindLargestFittingMatchesLinearSearch(t *testing.T) {
	for limit := range 70 {
		for largest := range 70 {
			if actual := FindLargestFitting(limit, func(n int) bool { return n <= largest }); actual != min(limit, largest) {
				t.Errorf("up to %d, with %d fitting: got %d", limit, largest, actual)
			}
		}
	}
}
