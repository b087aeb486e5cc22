// Package store keeps prices at hand.
package store

import "time"

type entry struct {
	price   int
	expires time.Time
}

// Cache remembers prices for a while.
type Cache struct {
	entries map[string]entry
	ttl     time.Duration
}

// Put remembers a price.
func (c *Cache) Put(sku string, price int) {
	c.evict(time.Now())
	c.entries[sku] = entry{price, time.Now().Add(c.ttl)}
}

// Get returns a price that is still fresh.
func (c *Cache) Get(sku string) (int, bool) {
	c.evict(time.Now())
	e, ok := c.entries[sku]
	return e.price, ok
}

func (c *Cache) evict(now time.Time) {
	for sku, e := range c.entries {
		if e.expires.Before(now) {
			delete(c.entries, sku)
		}
	}
}
