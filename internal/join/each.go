package join

import (
	"github.com/tms/tms/internal/join/plan"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
)

// Where the pattern of an each has something bound, as when a support is sought, few elements can
// match. A long list that is searched so a second time gets an index, which lasts until [Runner.Begin].

// searchedList names what an each ranges over, and how it is searched.
type searchedList struct {
	step   *plan.Step
	values *value.Table
	inputs string
}

// elementIndex has the elements of a list by a hash of their parts. It is nil after the first search.
type elementIndex map[uint64][]value.ID

// each goes on with every element of a condition's value.
func (x *Match) each(s *plan.Step) int {
	elements, err := x.candidates(s)
	if elements == nil {
		return x.accept(s, value.Failed, err)
	}
	for _, element := range elements {
		if !x.runner.Spend(1) {
			return halt
		}
		if resume := x.accept(s, element, nil); resume < s.Depth {
			return resume
		}
	}
	return onward
}

// elements returns those of an each's value, or nil if that fails.
func (x *Match) elements(c *plan.Condition) ([]value.ID, error) {
	list, err := x.compute(c)
	if list == value.Failed {
		return nil, err
	}
	parts, err := x.runner.Values.Elements(list)
	if err != nil {
		return nil, err
	}
	return parts.Append(make([]value.ID, 0, parts.Len()), 0), nil
}

// candidates is [Match.elements], less some that cannot match.
func (x *Match) candidates(s *plan.Step) ([]value.ID, error) {
	r := x.runner
	wanted, usable := hashOf(s.Inner, func(in plan.Inner) value.ID { return x.regs[in.Reg] })
	if !usable {
		return x.elements(s.Cond)
	}
	list := searchedList{s, r.Values, relation.Key(x.key(s.Cond.Inputs))}
	index, seen := r.searched[list]
	if index == nil {
		elements, err := x.elements(s.Cond)
		if len(elements) < tuning.LongList {
			return elements, err
		}
		if len(r.searched) == 0 || len(r.searched) >= tuning.MostSearchedLists {
			r.searched = map[searchedList]elementIndex{}
		}
		if r.searched[list] = nil; !seen {
			return elements, nil
		}
		index = elementIndex{}
		for _, element := range elements {
			if hash, ok := hashOf(s.Inner, func(in plan.Inner) value.ID { return r.Values.Follow(element, in.Path) }); ok {
				index[hash] = append(index[hash], element)
			}
		}
		r.searched[list] = index
	}
	if found := index[wanted]; found != nil {
		return found, nil
	}
	return []value.ID{}, nil
}

// hashOf combines a value for each of some parts. It returns false if there are none, or one has no value.
func hashOf(parts []plan.Inner, valueOf func(plan.Inner) value.ID) (hash uint64, ok bool) {
	for _, in := range parts {
		v := valueOf(in)
		if v <= value.Failed {
			return 0, false
		}
		hash = hash*0x9E3779B97F4A7C15 + uint64(v)
	}
	return hash, len(parts) > 0
}
