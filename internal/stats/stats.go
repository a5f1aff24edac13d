// Package stats sums up measurements.
package stats

import "slices"

// Median returns the middle value, or the mean of the two in the middle. There must be at least one.
func Median[T ~int64 | ~float64](values []T) T {
	sorted := slices.Sorted(slices.Values(values))
	return (sorted[(len(sorted)-1)/2] + sorted[len(sorted)/2]) / 2
}
