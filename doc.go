// Package tms is a truth-maintenance engine to embed in a Go program: facts, rules
// and defaults go in, and belief is kept right as they change.
//
// An [Engine] changes by transactions, each of which is atomic and can be cancelled.
// [Engine.Transact] makes one from [Edit] values and returns what it changed, and
// [Engine.Load] reads a sequence of them from files. A [View] asks questions:
// [View.Holds] for yes or no, [View.Find] and [View.Query] for matches. [Compile]
// checks a set of rules once, for a service that makes many small engines.
//
// # Doubt
//
// A contradiction is a result and never an error. The beliefs in one are contested,
// and what could fall if it were settled, or if a failed computation were mended, is doubtful.
// [View.Holds], [View.Any] and [Answers.Firm] leave both out, so bad data fails closed.
//
// # Concurrency
//
// Any number of goroutines may use one engine. Transactions take turns. Readers run
// together and beside them, and never see part of one. What a method returns is a copy, so a
// loop over answers or changes may write to the engine.
//
// # Many worlds
//
// [View.Snapshot] keeps a state as it is, [View.With] adds edits that nobody else sees, and
// [View.In] reads a named context. Each holds only what differs from the engine.
package tms
