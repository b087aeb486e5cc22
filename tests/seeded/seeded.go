// Package seeded fixes the random seed of the property tests in any package that
// imports it. RAPID_SEED=0 selects a new seed, and RAPID_CHECKS sets the case count.
package seeded

import (
	"cmp"
	"flag"
	"os"

	_ "pgregory.net/rapid" // defines the flag
)

func init() {
	if err := flag.Set("rapid.seed", cmp.Or(os.Getenv("RAPID_SEED"), "1")); err != nil {
		panic(err)
	}
}
