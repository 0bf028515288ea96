package chain

// Hold counts a row that the caller keeps, such as an answer, until the next
// [Runner.Begin]. Such rows are bounded as beliefs are, and apart from them.
func (r *Runner) Hold() { r.held++ }

// Used reports whether some rule reads or concludes the relation.
func (rel *Relation) Used() bool { return rel.uses > 0 }
