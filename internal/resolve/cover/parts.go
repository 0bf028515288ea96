package cover

import (
	"cmp"
	"encoding/binary"
	"slices"

	"github.com/tms/tms/internal/seq"
)

// prune forgets the items that no choice can touch, so that they connect nothing.
func (p *Problem) prune() {
	if !slices.ContainsFunc(p.Items, func(it Item) bool { return !it.Choice }) {
		return
	}
	touched, dependents := make([]bool, len(p.Items)), make([][]int, len(p.Items))
	var queue []int
	for i := range p.Items {
		if touched[i] = p.Items[i].Choice || len(p.Items[i].Above) > 0; touched[i] {
			queue = append(queue, i)
		}
		for _, member := range slices.Concat(p.Items[i].Supports...) {
			dependents[member] = append(dependents[member], i)
		}
	}
	for ; len(queue) > 0; queue = queue[1:] {
		for _, i := range dependents[queue[0]] {
			if !touched[i] {
				touched[i], queue = true, append(queue, i)
			}
		}
	}
	safe := func(i int) bool { return !touched[i] }
	for i := range p.Items {
		item := &p.Items[i]
		for j := range item.Supports {
			if item.Supports[j] = slices.DeleteFunc(item.Supports[j], safe); len(item.Supports[j]) == 0 {
				item.Supports = nil
				break
			}
		}
	}
	for i := range p.Constraints {
		p.Constraints[i].Members = slices.DeleteFunc(p.Constraints[i].Members, safe)
	}
}

// part is the items and constraints of a connected part, each ascending.
type part struct{ items, constraints []int }

// split returns the parts that have constraints, smallest first.
func (p *Problem) split() []part {
	leader := seq.Times(len(p.Items), func(i int) int { return i })
	find := func(i int) int {
		for ; leader[i] != i; i = leader[i] {
			leader[i] = leader[leader[i]]
		}
		return i
	}
	join := func(i int, others []int) {
		for _, other := range others {
			leader[find(other)] = find(i)
		}
	}
	for i := range p.Items {
		join(i, p.Items[i].Above)
		for _, support := range p.Items[i].Supports {
			join(i, support)
		}
	}
	for _, c := range p.Constraints {
		join(c.Members[0], c.Members)
	}
	number, parts := make([]int, len(p.Items)), []part{{}} // part 0 has no constraints
	for i, c := range p.Constraints {
		n := &number[find(c.Members[0])]
		if *n == 0 {
			*n, parts = len(parts), append(parts, part{})
		}
		parts[*n].constraints = append(parts[*n].constraints, i)
	}
	for i := range p.Items {
		of := &parts[number[find(i)]]
		of.items = append(of.items, i)
	}
	parts = parts[1:]
	slices.SortFunc(parts, func(a, b part) int { return cmp.Compare(len(a.items), len(b.items)) })
	return parts
}

// appendShape appends bytes that are equal for two parts only if they are the same problem.
func (p *Problem) appendShape(dst []byte, of part, local []int) []byte {
	count := func(n int, flag bool) {
		if n *= 2; flag {
			n++
		}
		dst = binary.AppendUvarint(dst, uint64(n))
	}
	list := func(items []int, flag bool) {
		count(len(items), flag)
		for _, item := range items {
			count(local[item], false)
		}
	}
	count(len(of.items), false)
	for _, i := range of.items {
		item := &p.Items[i]
		list(item.Above, item.Choice)
		count(len(item.Supports), false)
		for _, support := range item.Supports {
			list(support, false)
		}
	}
	for _, i := range of.constraints {
		list(p.Constraints[i].Members, p.Constraints[i].Tie)
	}
	return dst
}

// extract returns a part as a problem of its own.
func (p *Problem) extract(of part, local []int) *Problem {
	renumber := func(items []int) []int { return seq.Map(items, func(i int) int { return local[i] }) }
	q := &Problem{}
	for _, i := range of.items {
		item := &p.Items[i]
		q.Items = append(q.Items, Item{item.Choice, renumber(item.Above), seq.Map(item.Supports, renumber)})
	}
	for _, i := range of.constraints {
		q.Constraints = append(q.Constraints, Constraint{renumber(p.Constraints[i].Members), p.Constraints[i].Tie})
	}
	return q
}
