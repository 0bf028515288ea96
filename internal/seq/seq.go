// Package seq has the few operations on slices and sequences that the standard library lacks.
package seq

import (
	"iter"
)

// Map returns what f makes of each of some things.
func Map[From, To any](things []From, f func(From) To) []To {
	out := make([]To, len(things))
	for i, thing := range things {
		out[i] = f(thing)
	}
	return out
}

// Times returns what f makes of each number below n.
func Times[T any](n int, f func(int) T) []T {
	out := make([]T, n)
	for i := range out {
		out[i] = f(i)
	}
	return out
}

// Where returns a copy of those of some things that are wanted, or nil.
func Where[T any](things []T, wanted func(T) bool) []T {
	return Pick(things, func(thing T) (T, bool) { return thing, wanted(thing) })
}

// Pick returns what f makes of those of some things for which it reports true, or nil.
func Pick[From, To any](things []From, f func(From) (To, bool)) (picked []To) {
	for _, thing := range things {
		if made, ok := f(thing); ok {
			picked = append(picked, made)
		}
	}
	return picked
}

// Put sets an entry of a map, which it makes if need be.
func Put[K comparable, V any](m *map[K]V, key K, value V) {
	if *m == nil {
		*m = map[K]V{}
	}
	(*m)[key] = value
}

// Some reports whether any of some things passes a test.
func Some[T any](things iter.Seq[T], passes func(T) bool) bool {
	for thing := range things {
		if passes(thing) {
			return true
		}
	}
	return false
}

// Filter yields those of some things that are wanted.
func Filter[T any](things iter.Seq[T], wanted func(T) bool) iter.Seq[T] {
	return func(yield func(T) bool) {
		things(func(thing T) bool { return !wanted(thing) || yield(thing) })
	}
}

// Reach returns start and then all that visit leads to from it, breadth first and each once.
// It calls visit on each of them, with a function to call on each successor.
func Reach[T comparable](start T, visit func(from T, to func(T))) []T {
	reached, seen := []T{start}, map[T]bool{start: true}
	to := func(next T) {
		if !seen[next] {
			seen[next], reached = true, append(reached, next)
		}
	}
	for i := 0; i < len(reached); i++ { //nolint:intrange // the list grows
		visit(reached[i], to)
	}
	return reached
}

// DistinctBy returns the first of some things for each key.
func DistinctBy[T any, K comparable](things []T, key func(T) K) (firsts []T) {
	seen := map[K]bool{}
	for _, thing := range things {
		if k := key(thing); !seen[k] {
			seen[k], firsts = true, append(firsts, thing)
		}
	}
	return firsts
}
