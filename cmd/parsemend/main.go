// Command parsemend takes a coding agent from an error in a tracker to the code
// that caused it.
package main

import (
	"os"

	"github.com/parecode/parecode/app/parsemend"
)

func main() { os.Exit(parsemend.Run(os.Args[1:], os.Stdin, os.Stdout, os.Stderr)) }
