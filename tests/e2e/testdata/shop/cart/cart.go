// Package cart prices what a customer is buying.
package cart

// Item is one line of a cart. Prices are in cents.
type Item struct {
	SKU      string
	Price    int
	Quantity int
}

// Cart is a customer's items.
type Cart struct {
	Items  []Item
	Coupon *Coupon
}

// Add puts an item in the cart.
func (c *Cart) Add(item Item) {
	c.Items = append(c.Items, item)
}

// Total is what the customer pays.
func (c *Cart) Total() int {
	total := subtotal(c.Items)
	return total - c.Coupon.Discount(total)
}

func subtotal(items []Item) int {
	sum := 0
	for _, item := range items {
		sum += item.Price * item.Quantity
	}
	return sum
}
