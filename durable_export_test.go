package tms

// WaitingWrites lets a test line writes up for one commit.
func (e *Engine) WaitingWrites() int { return e.store.Waiting() }
