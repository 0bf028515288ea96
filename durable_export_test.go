package tms

// WaitingWrites lets a test line writes up for one commit.
func (e *Engine) WaitingWrites() int {
	s := e.base.store
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.waiting)
}
