package premise

// The forms of a load come to one statement about each premise: whether the source retracts
// it, and whether it then tells it. A reload applies what differs from the last statement,
// which is the source's telling together with its marks. The inputs of one transaction are
// still one stream, so a statement that has not changed does apply to what the same
// transaction did before it.

import (
	"slices"

	"github.com/tms/tms/internal/prose"
)

// A Difference is what a transaction did through one source.
type Difference struct {
	Name      string
	Swept     bool // it took the place of an earlier load, or had a pattern
	Forgotten bool

	Added     int
	Removed   int // premises that it no longer tells, or no longer at that strength
	Retracted int // premises that it took from every source
	Withheld  int // premises that it tells as before, and that stay retracted

	Came, Went []string // if it swept, the first few
}

const maxSamples = 10

// A source is one that a transaction has a part in.
type source struct {
	Difference
	reloaded, force bool
	replaced        []Origin
	retracted       map[Digest]bool   // by its last load
	withheld        map[Digest]uint8  // the strengths of the last load's tellings that were retracted
	held            map[OriginID]bool // the replaced origins that had a telling or a mark
	kept            int               // tellings of the last load that stay
	dropped         int               // and those that it no longer tells at any strength
	renamed         int               // of those, the ones that it tells under other generated names
	unpaired        map[string]int    // see [trait.pair]
}

func (s *source) remember(m Mark) {
	s.held[m.Origin] = true
	if m.Strength == 0 {
		s.retracted[m.Digest] = true
	} else {
		s.withheld[m.Digest] = max(s.withheld[m.Digest], m.Strength)
	}
}

func (s *source) count(n *int, t *Telling) {
	*n++
	samples := &s.Went
	if n == &s.Added {
		samples = &s.Came
	}
	if s.Swept && len(*samples) < maxSamples {
		*samples = append(*samples, string(t.Text()))
	}
}

// fewRemoved is how many premises a reload may remove, however small its source.
const fewRemoved = 4

// check refuses a reload that looks like the result of a failed export.
func (s *source) check(t *transaction) error {
	if !s.reloaded || s.force {
		return nil
	}
	speaks := map[OriginID]bool{}
	for i, e := range t.Edits {
		if t.partOf[e.Input] == s && (i == 0 || e.Input != t.Edits[i-1].Input) {
			speaks[t.origins[e.Input]] = true
		}
	}
	for _, m := range t.Marks {
		if t.partOf[m.Origin] == s {
			speaks[t.origins[m.Origin]] = true
		}
	}
	for i, id := range t.origins {
		if t.partOf[i] == s && !speaks[id] && (s.held[id] || len(speaks) == 0 && len(s.held) > 0) {
			return refuse(t.Inputs[i].Name, "this is empty, and would wipe out its last load; if that is meant, give Input.Forced, or forget the source %s", s.Name)
		}
	}
	if lost := s.dropped - s.renamed; lost > max(s.kept+s.renamed, fewRemoved) {
		return refuse(t.Inputs[slices.Index(t.partOf, s)].Name, "this would remove %s of the %s of the source %s; if that is meant, give Input.Forced",
			prose.Number(lost), prose.Count(s.dropped+s.kept, "premise"), s.Name)
	}
	return nil
}

// A revision is the work on one premise. Its memory is used again for the next.
type revision struct {
	key           []byte
	before, after []Telling // the transaction at hand
	firstMark     int       // of those that the transaction has made of the premise
	matching      []pending
	at            Step
}

// revise sets u.after to what the edits of a premise make of its tellings, and reports whether there was a step.
func (u *Update) revise(key []byte, told []Telling, edits []pending) (changed bool) {
	u.key, u.after = key, append(u.after[:0], told...)
	if len(u.patterns.all) > 0 {
		edits = u.withPatterns(told, edits)
	}
	for first := true; first || len(edits) > 0; first = false {
		n, number := 0, int32(0)
		for ; n < len(edits) && edits[n].transaction == edits[0].transaction; n++ {
			number = edits[n].transaction
		}
		u.before, u.firstMark = append(u.before[:0], u.after...), len(u.marks)
		u.transact(u.transactions[number], edits[:n])
		if edits = edits[n:]; !slices.EqualFunc(u.before, u.after, alike) {
			u.at, changed = Step{key, u.before, u.after}, true
			u.step(int(number), &u.at)
			if u.Sweeps() {
				u.steps.AddStep(u.directory, &u.at)
				u.noteRenames()
			}
		}
	}
	return changed
}

func (u *Update) transact(t *transaction, edits []pending) {
	for i := range u.after {
		u.after[i].fresh = false
	}
	sourceOf := func(p pending) *source { return t.partOf[t.Edits[p.index].Input] }
	for i := 0; i < len(u.before) && len(u.reloading) > 0; i++ {
		s := u.reloading[u.before[i].Origin]
		if s != nil && !slices.ContainsFunc(edits, func(p pending) bool { return sourceOf(p) == s }) {
			u.restate(s, statement{})
		}
	}
	for i, p := range edits {
		e, s := &t.Edits[p.index], sourceOf(p)
		switch {
		case t.Inputs[e.Input].Mode == Replaces || s.reloaded:
			if !slices.ContainsFunc(edits[i+1:], func(q pending) bool { return sourceOf(q) == s }) {
				u.restate(s, u.statementOf(t, s, edits))
			}
		case e.Op == Tell:
			u.tell(s, u.telling(t, p))
		default:
			u.noteVain(e, p, edits[:i])
			own := OriginID(0)
			if t.Inputs[e.Input].Mode == Continues {
				if own = t.origins[e.Input]; e.Op == Retract { // a pattern is marked once, at the end
					u.marks = append(u.marks, Mark{Origin: own, Digest: DigestOf(u.key)})
				}
			}
			u.retract(s, func(Telling) bool { return true }, own)
		}
	}
}

func (u *Update) telling(t *transaction, p pending) Telling {
	e := &t.Edits[p.index]
	told := Telling{Key: u.key, Origin: t.origins[e.Input], Line: e.Line, Column: e.Column, Strength: e.Strength, fresh: true}
	if e.Key != "" {
		told.Form = t.Form(int(p.index))
	}
	return told
}

// tell adds a telling. As in the engine, the first of the strongest counts, so one that is stronger than its origin's last goes to the back.
func (u *Update) tell(s *source, told Telling) {
	if i := slices.IndexFunc(u.after, func(old Telling) bool { return old.Origin == told.Origin }); i >= 0 {
		if u.after[i].Strength >= told.Strength {
			return
		}
		u.after = slices.Delete(u.after, i, i+1)
	}
	u.after = append(u.after, told)
	s.count(&s.Added, &told)
}

// retract takes out some tellings, and marks those of loads, except for the origin own.
func (u *Update) retract(s *source, wanted func(Telling) bool, own OriginID) {
	if i := slices.IndexFunc(u.after, wanted); i >= 0 {
		s.count(&s.Retracted, &u.after[i])
	}
	for _, told := range u.after {
		if wanted(told) && told.Origin != own && u.directory.Origin(told.Origin).State == Loaded {
			u.marks = append(u.marks, Mark{told.Origin, DigestOf(u.key), told.Strength})
		}
	}
	u.after = slices.DeleteFunc(u.after, wanted)
}

// noteVain notes a retraction of what is not told, unless it follows another edit of the premise.
func (u *Update) noteVain(e *Edit, p pending, earlier []pending) {
	if e.Op == Retract && len(u.before)+len(earlier) == 0 && u.Sweeps() {
		u.vain = append(u.vain, p)
	}
}

// A statement is what a load says of a premise.
type statement struct {
	retracts, anew bool     // anew: in a form that its last load lacked
	told           Telling  // after that; its Strength is zero if it is not told
	origin         OriginID // of the last retraction
	marked         bool     // some retraction names the premise itself
}

func (u *Update) statementOf(t *transaction, s *source, edits []pending) (said statement) {
	for i, p := range edits {
		switch e := &t.Edits[p.index]; {
		case t.partOf[e.Input] != s:
		case e.Op != Tell:
			anew := !s.retracted[DigestOf(p.key)]
			if anew {
				u.noteVain(e, p, edits[:i])
			}
			said = statement{retracts: true, anew: said.anew || anew, origin: t.origins[e.Input], marked: said.marked || e.Op == Retract}
		case e.Strength > said.told.Strength:
			said.told = u.telling(t, p)
		}
	}
	return said
}

// restate puts a source's statement in the place of its last one.
func (u *Update) restate(s *source, said statement) {
	owns := func(told Telling) bool { return u.reloading[told.Origin] == s }
	u.marks = u.marks[:u.firstMark+len(slices.DeleteFunc(u.marks[u.firstMark:], func(m Mark) bool { return u.reloading[m.Origin] == s }))]
	if said.retracts {
		u.retract(s, func(told Telling) bool { return !owns(told) && (said.anew || told.fresh) }, 0)
	}
	if said.marked {
		u.marks = append(u.marks, Mark{Origin: said.origin, Digest: DigestOf(u.key)})
	}
	var last *Telling
	for i := range u.before {
		if told := &u.before[i]; owns(*told) {
			s.held[told.Origin] = true
			if last == nil || told.Strength > last.Strength {
				last = told
			}
		}
	}
	at := slices.IndexFunc(u.after, owns)
	u.after = slices.DeleteFunc(u.after, owns)
	switch told := said.told; {
	case last != nil && last.Strength == told.Strength:
		if told.fresh = at < 0; told.fresh {
			at = len(u.after)
		}
		u.after = slices.Insert(u.after, at, told)
		s.kept++
	case last != nil && told.Strength == 0:
		if at >= 0 || !said.isSilence() {
			s.count(&s.Removed, last)
			s.dropped++
		}
	case last != nil:
		s.count(&s.Removed, last)
		u.tell(s, told)
		s.kept++
	case told.Strength == 0:
	case len(s.withheld) > 0 && !said.anew && s.withheld[DigestOf(u.key)] == told.Strength:
		u.marks = append(u.marks, Mark{told.Origin, DigestOf(u.key), told.Strength})
		s.Withheld++
	default:
		u.tell(s, told)
	}
}

// isSilence reports whether the load has no form about the premise. That is restated once
// for each origin of the source that had told it, and only the first time finds a telling.
func (s *statement) isSilence() bool { return !s.retracts && s.told.Strength == 0 }
