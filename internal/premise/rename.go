package premise

// An entity with no name of its own is named by its content, so a reload may rename it. What
// other sources tell under the old name would then be of nothing, and a ban would cease to
// hold. Such a reload is refused. A fact that goes under one generated name and comes under
// another is the sign of it, and only then does the check cost a pass over the premises.

import (
	"bytes"
	"context"
	"slices"

	"github.com/tms/tms/internal/input/entity"
)

// A trait is a fact that a source tells of an entity, with its generated names left out.
type trait struct {
	source *source
	text   string
	place  int // of the entity among those names
}

type namedTrait struct {
	trait
	name string
}

// renames are what the steps of an update show of entities that it may rename.
type renames struct {
	went  []namedTrait
	came  map[trait][]string
	keyed map[string]bool // named by a unique value, so that it is removed and not renamed
}

// noteRenames notes the tellings of reloaded sources that have come or gone in the step at hand.
func (u *Update) noteRenames() {
	r := &u.renames
	u.traitsOnlyIn(u.before, u.after, func(t namedTrait, fact []byte) {
		r.went = append(r.went, t)
		if entity.NamesItsSubject(fact) {
			r.keyed[t.name] = true
		}
		t.pair(-1)
	})
	u.traitsOnlyIn(u.after, u.before, func(t namedTrait, _ []byte) {
		r.came[t.trait] = append(r.came[t.trait], t.name)
		t.pair(+1)
	})
}

// pair notes that a fact has come or gone, and counts it as renamed if its like has done the opposite.
func (t trait) pair(change int) {
	s := t.source
	if t.place > 0 { // the fact is counted already
		return
	}
	if s.unpaired[t.text]*change < 0 {
		s.renamed++
	}
	s.unpaired[t.text] += change
}

func (u *Update) traitsOnlyIn(these, those []Telling, visit func(_ namedTrait, fact []byte)) {
	for i := range these {
		s, fact := u.reloading[these[i].Origin], these[i].Text()
		if s == nil || s.force || slices.ContainsFunc(those, func(t Telling) bool { return u.reloading[t.Origin] == s }) {
			continue
		}
		names, text := slices.Collect(entity.GeneratedNames(fact)), fact
		for _, name := range names {
			text = bytes.Replace(text, name, nil, 1)
		}
		for place, name := range names {
			visit(namedTrait{trait{s, string(text), place}, string(name)}, fact)
		}
	}
}

// CheckRenames is given the premises as the update has left them. It returns a [*fault.RefusalError] if
// a reload has renamed an entity that another source tells of.
func (u *Update) CheckRenames(ctx context.Context, k Keeper) error {
	r, told := &u.renames, map[string][]string{} // by entity, the sources that tell of it
	r.went = slices.DeleteFunc(r.went, func(t namedTrait) bool { return r.keyed[t.name] || r.came[t.trait] == nil })
	if len(r.went) == 0 || len(sourcesOf(u.directory.current(func(*Origin) bool { return true }))) < 2 {
		return nil
	}
	for _, t := range r.went {
		told[t.name] = nil
	}
	toldAnew := map[[2]string]bool{} // by source and name; sources that are reloaded together may swap names
	for t, names := range r.came {
		for _, name := range names {
			told[name], toldAnew[[2]string{t.source.Name, name}] = nil, true
		}
	}
	err := k.Tellings(ctx, func(tellings []Telling) error {
		for i := range tellings {
			for name := range entity.GeneratedNames(tellings[i].Text()) {
				by, wanted := told[string(name)]
				if source := u.directory.Origin(tellings[i].Origin).Source; wanted && !slices.Contains(by, source) {
					told[string(name)] = append(by, source)
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	for _, t := range r.went {
		by, own := told[t.name], []string{t.source.Name}
		other := slices.IndexFunc(by, func(source string) bool { return !toldAnew[[2]string{source, t.name}] })
		if other < 0 || slices.Contains(by, t.source.Name) {
			continue
		}
		if slices.ContainsFunc(r.came[t.trait], func(name string) bool { return slices.Equal(told[name], own) }) {
			last := u.transactions[len(u.transactions)-1]
			return refuse(last.Inputs[slices.Index(last.partOf, t.source)].Name, "this would rename the entity %s, and part it from what the source %s tells of it; "+
				"name it with a symbol in both, and load them together; or if that is meant, give Input.Forced", t.name, by[other])
		}
		delete(r.came, t.trait) // it has no new entity for the next to find either
	}
	return nil
}
