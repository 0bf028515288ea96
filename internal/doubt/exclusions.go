package doubt

import (
	"slices"

	"github.com/tms/tms/internal/store/keymap"
	"github.com/tms/tms/jtms"
)

// exclusions lists the beliefs that have a firm support, and that only a threat keeps from being firm.
type exclusions struct {
	all, circular nodeSet // the latter may be threatened only because they are in doubt
	log           []exclusion
}

type nodeSet = keymap.Layered[jtms.Node, bool]

type exclusion struct {
	node               jtms.Node
	excluded, circular bool
}

func (x *exclusions) set(e exclusion) {
	if x.all.Empty() && !e.excluded {
		return
	}
	if was := (exclusion{e.node, x.all.At(e.node), x.circular.At(e.node)}); was != e {
		x.log = append(x.log, was)
		x.put(e)
	}
}

func (x *exclusions) put(e exclusion) {
	x.all.Delete(e.node)
	x.circular.Delete(e.node)
	if e.excluded {
		x.all.Set(e.node, true)
	}
	if e.circular {
		x.circular.Set(e.node, true)
	}
}

func (x *exclusions) clear() {
	for n := range x.all.Keys() {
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

func sorted(nodes *nodeSet) []jtms.Node { return slices.Sorted(nodes.Keys()) }
