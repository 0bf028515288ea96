package lower

import (
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/store/value"
)

// stratify orders the program into strata. Only if that finds a cycle does it partition predicates by their
// constants, which changes no belief. If afresh is not set, the strata are right but for the added premises.
func (in *Installer) stratify(afresh bool) []Cycle {
	p, g := in.p, Graph{in.p}
	if p.Partitioned() {
		afresh = true
		for pred := range p.Predicates() {
			if pred.Partition != nil {
				p.Partition(pred, nil)
			}
		}
	}
	if !afresh && strata.Lift(&p.Strata, g, in.added, p.Undo.OnRollback) {
		return nil
	}
	cycles := strata.Sort(&p.Strata, g, p.Undo.OnRollback)
	if len(cycles) == 0 {
		return nil
	}
	if in.partition(); !p.Partitioned() {
		return cycles
	}
	return strata.Sort(&p.Strata, g, p.Undo.OnRollback)
}

// partition divides every predicate that can be, with a part for the constants of each head and literal.
func (in *Installer) partition() {
	p := in.p
	for pred := range p.Predicates() {
		if len(pred.Declarations) == 0 && !pred.Mentioned() && pred.Best == nil {
			if by := partitionOf(pred); by != nil {
				p.Partition(pred, by)
			}
		}
	}
	for r := range p.Rules() {
		p.AddPart(r.Head, r.ConstantsAt(join.Head))
		for read := range r.Readings() {
			p.AddPart(read.Relation, read.Query.ConstantsAt(read.At))
		}
	}
}

// partitionOf returns the finest that the rules of a predicate allow, or nil. It divides both signs alike, or else one.
func partitionOf(pred *chain.Predicate) *chain.Partition {
	for _, signs := range [...][2]bool{{true, true}, {true, false}, {false, true}} {
		var heads [][]value.ID
		for _, rel := range pred.Relations {
			for i := 0; i < len(rel.Concluders) && (signs[0] && !rel.Denied || signs[1] && rel.Denied); i++ {
				heads = append(heads, rel.Concluders[i].ConstantsAt(join.Head))
			}
		}
		by := &chain.Partition{Signs: signs}
		for column := 0; len(heads) > 0 && column < len(heads[0]); column++ {
			if !slices.ContainsFunc(heads, func(head []value.ID) bool { return column >= len(head) || head[column] == value.None }) {
				by.Columns = append(by.Columns, column)
			}
		}
		if by.Columns != nil {
			return by
		}
	}
	return nil
}
