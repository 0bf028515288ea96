// Package jtms is a justification-based truth-maintenance system whose beliefs have
// classes of strength.
//
// [TMS] is the classic interface: the caller adds nodes, assumptions and
// justifications, and asks what is believed, why, and which assumptions lie under a
// contradiction.
//
// [Network] is the layer beneath, for a reasoner that can find justifications again
// and so need not store them. It keeps one well-founded support for each node, in
// flat arrays, withdraws regions, and can roll back.
//
// A TMS is for one goroutine. A Network has one writer, or many readers.
package jtms
