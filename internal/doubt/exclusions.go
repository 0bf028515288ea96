package doubt

import (
	"maps"
	"slices"

	"github.com/tms/tms/jtms"
)

// exclusions lists the beliefs that have a firm support, and that only a threat keeps from being firm.
type exclusions struct {
	all, circular map[jtms.Node]bool // the latter may be threatened only because they are in doubt
	log           []exclusion
}

type exclusion struct {
	node               jtms.Node
	excluded, circular bool
}

func (x *exclusions) set(e exclusion) {
	if len(x.all) == 0 && !e.excluded {
		return
	}
	if was := (exclusion{e.node, x.all[e.node], x.circular[e.node]}); was != e {
		x.log = append(x.log, was)
		x.put(e)
	}
}

func (x *exclusions) put(e exclusion) {
	delete(x.all, e.node)
	delete(x.circular, e.node)
	if e.excluded {
		x.all[e.node] = true
	}
	if e.circular {
		x.circular[e.node] = true
	}
}

func (x *exclusions) clear() {
	for n := range x.all {
		x.set(exclusion{node: n})
	}
}

func (x *exclusions) commit() { x.log = nil }

func (x *exclusions) rollback() {
	for _, e := range slices.Backward(x.log) {
		x.put(e)
	}
	x.log = nil
}

func sorted(nodes map[jtms.Node]bool) []jtms.Node { return slices.Sorted(maps.Keys(nodes)) }
