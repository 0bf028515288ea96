package doubt

import (
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/jtms"
)

// FirmClass returns the class at which a belief is firm, or Out.
func (d *Doubts) FirmClass(n jtms.Node) jtms.Class { return d.marks.class(n) }

// SupportClass returns the class at which a match of a rule is firm, guards included, or Out. If r is stopped, r has the error.
func (d *Doubts) SupportClass(r *join.Runner, match jtms.Support) (c jtms.Class) {
	d.read(r, func(b bounds) { c = b.supportClass(match) })
	return c
}

// read lends the bounds to one reader at a time, with the values that the supposed rows hold. It does nothing if r is stopped.
func (d *Doubts) read(r *join.Runner, use func(bounds)) {
	s := d.watching(r, nil)
	if s == nil {
		return
	}
	d.mu.Lock()
	defer d.mu.Unlock()
	if own := r.Values; s.private != nil {
		r.Values = s.private.Overlay()
		defer func() { r.Values = own }()
	}
	use(bounds{Doubts: d, supposed: s, runner: r})
}
