package render

import (
	"github.com/tms/tms"
	"github.com/tms/tms/explain"
)

// Change is a [tms.Change] as data.
type Change struct {
	Sentence tms.Sentence  `json:"sentence"`
	Was      tms.Status    `json:"was"`
	Is       tms.Status    `json:"is"`
	WasClass explain.Class `json:"was_class"`
	Class    explain.Class `json:"class"`
}

// Changes returns changes as data. The list is never nil.
func Changes(changes []tms.Change) []Change {
	return jsonList(changes, func(c tms.Change) Change {
		return Change{c.Sentence, c.Was, c.Is, explain.Class(c.WasClass), explain.Class(c.Class)}
	})
}
