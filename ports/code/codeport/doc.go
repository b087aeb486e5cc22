// Package codeport declares the interfaces for reading and changing
// source files.
// An error has a fault.Kind where the method's comment names one.
package codeport
