package plan

import (
	"slices"

	"github.com/tms/tms/internal/store/value"
)

// A pattern is matched by conditions that take its value apart. Where one of them would only test a part
// against what is bound already, an index on that part finds the candidates, and the conditions still run.

// Inner is a register that a pattern compares with a part of a value.
type Inner struct {
	Path value.Path
	Reg  Reg
}

// inner appends the bound registers within the pattern that takes a register apart, which a path has led to.
func (pn *planner) inner(found []Inner, parts []*Condition, whole Reg, path value.Path) []Inner {
	if pn.bound[whole] {
		return append(found, Inner{path, whole})
	}
	for _, c := range parts {
		if c.Inputs[0] != whole || c.Expr.Fn != value.AtKey && c.Expr.Fn != value.AtIndex {
			continue
		}
		step := value.Step{Func: c.Expr.Fn}
		for i, arg := range c.Expr.Args[1:] {
			step.Args[i] = pn.Regs[arg.Reg]
		}
		if step.Args[0] != value.Failed { // a reader's key that is not interned has an id only in each run, and a plan outlasts those
			found = pn.inner(found, parts, c.Out, append(slices.Clip(path), step))
		}
	}
	return found
}

// key appends the columns of a literal or an absence that are bound, inner ones included, and their registers.
func (pn *planner) key(columns []int, regs []Reg, at int) ([]int, []Reg) {
	atom := pn.Read(at)
	for column, r := range atom.Args {
		if r != NoReg && pn.bound[r] {
			columns, regs = append(columns, column), append(regs, r)
		}
	}
	for column := 0; column < len(atom.Args) && len(atom.Parts) > 0; column++ {
		if whole := atom.Args[column]; !pn.bound[whole] {
			for _, in := range pn.inner(nil, atom.Parts, whole, nil) {
				columns, regs = append(columns, pn.tables[at].Indexes.Inner(column, in.Path)), append(regs, in.Reg)
			}
		}
	}
	return columns, regs
}
