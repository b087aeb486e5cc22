// Package clientport declares the interfaces for setting up agent clients
// and reporting usage.
// An error has a fault.Kind where the method's comment names one.
package clientport
