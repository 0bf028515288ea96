package chain

import (
	"iter"
	"slices"

	"github.com/tms/tms/internal/store/value"
)

// Others yields the other literals of t's rule, each with the arguments that it must have when
// t's own has args. The rest are value.None, as in a pattern of [Runner.Like].
func (t Trigger) Others(args []value.ID) iter.Seq2[*Relation, []value.ID] {
	return func(yield func(*Relation, []value.ID) bool) {
		regs, literals := slices.Clone(t.Rule.regs), t.Rule.body.literals
		for column, r := range literals[t.At].args {
			if r != noReg && regs[r] == value.None {
				regs[r] = args[column]
			}
		}
		for at, literal := range literals {
			pattern := make([]value.ID, len(literal.args))
			for column, r := range literal.args {
				if r != noReg {
					pattern[column] = regs[r]
				}
			}
			if at != t.At && !yield(t.Rule.Reads[at], pattern) {
				return
			}
		}
	}
}
