//go:build !invariants

package invariants

// Shrink divides a threshold of size.
const Shrink = 1
