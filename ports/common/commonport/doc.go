// Package commonport declares the interfaces that every area uses: the
// filesystem, the clock and a tool that a model calls.
// An error has a fault.Kind where the method's comment names one.
package commonport
