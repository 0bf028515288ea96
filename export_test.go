package tms

import "github.com/tms/tms/internal/kb"

// WaitingWrites lets a test line writes up for one commit.
func (e *Engine) WaitingWrites() int { return e.store.Waiting() }

// Tally lets a test see which ways its writes have taken.
func (e *Engine) Tally() kb.Tally { return e.base.Tally() }
