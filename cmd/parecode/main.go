// Command parecode gives a coding agent search, expand and edit tools that cost
// few tokens and never damage a file.
package main

import (
	"os"

	"github.com/parecode/parecode/app/parecode"
)

func main() { os.Exit(parecode.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
