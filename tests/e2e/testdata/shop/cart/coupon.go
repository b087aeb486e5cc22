package cart

// Coupon takes a share off a large enough order.
type Coupon struct {
	Percent int
	Minimum int
}

// Discount is the cents taken off an amount.
func (c *Coupon) Discount(amount int) int {
	if amount < c.Minimum {
		return 0
	}
	return amount * c.Percent / 100
}

// Applies reports whether the items reach the minimum.
func (c *Coupon) Applies(items []Item) bool {
	return subtotal(items) >= c.Minimum
}
