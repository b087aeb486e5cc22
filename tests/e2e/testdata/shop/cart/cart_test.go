package cart

import "testing"

func TestSubtotal(t *testing.T) {
	if got := subtotal([]Item{{Price: 250, Quantity: 2}}); got != 500 {
		t.Errorf("got %d", got)
	}
}
