// Package edn reads and prints extensible data notation: the whole of its
// specification, and what Clojure prints beyond it (#:ns{} maps, ##Inf, ratios,
// hexadecimal integers, \u escapes and partial #inst dates).
//
// Scalars are made canonical as they are read, so 1N is 1, 4/2 is 2, 1.50M is
// 1.5M and -0.0 is 0.0. As the specification says, a list equals the vector of the
// same elements. ##NaN equals itself, so that it can be retracted.
//
// Values may be read by any number of goroutines. A [Reader] or a [Batch] is for one at a time.
package edn
