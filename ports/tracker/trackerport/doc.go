// Package trackerport declares the interfaces for events, issues, bundles
// and fixes.
// An error has a fault.Kind where the method's comment names one.
package trackerport
