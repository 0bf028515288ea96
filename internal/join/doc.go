// Package join plans and runs conjunctive queries over tables whose rows have labels.
//
// A [Builder] compiles a conjunction to a [Query]. The same query runs forwards from changed rows
// ([Query.Forward]), backwards from a conclusion ([Query.Strongest]) and for a visitor ([Query.All]).
// It has a plan for each way into it, which runs as nested loops or, where a step finds several
// rows, in bulk. The package knows nothing of premises, strata or what a table stands for.
//
// Each goroutine needs a [Runner] of its own. Readers may run at once and share queries. The
// writer's runner must run alone, though it starts workers of its own.
package join
