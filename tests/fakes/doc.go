// Package fakes provides test implementations of the ports. The contract suites
// run against both these and the real adapters.
package fakes
