// Package invariants says how the build tag of that name changes the engine's thresholds.
// Under the tag they shrink, so that the small worlds that tests can check against a
// naive evaluator take the paths that are meant for large ones: indexes, batches, split closures.
package invariants
