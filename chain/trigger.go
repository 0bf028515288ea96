package chain

import (
	"slices"

	"github.com/tms/tms/internal/value"
)

// Sentence returns the one row that the trigger's literal can match, if it has no variable.
func (t Trigger) Sentence() (args []value.ID, ground bool) {
	args = gather(nil, t.Rule.regs, t.Rule.body.literals[t.At].args)
	return args, !slices.Contains(args, value.None)
}
