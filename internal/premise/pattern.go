package premise

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/value"
)

// patterns are the retractions by pattern of an update. A fact is read only if its text starts as one of theirs does.
type patterns struct {
	all      []*pattern
	byPrefix map[string][]*pattern
	lengths  []int        // of the prefixes, each once
	values   *value.Table // which they share
}

type pattern struct {
	pending
	*Pattern
	matched bool
}

// A Pattern matches the texts of facts, of the root or of one context. It is for one goroutine.
type Pattern struct {
	Prefix string // of every text that it matches

	terms  []rule.Term
	names  []string     // of their variables
	values *value.Table // of one fact at a time
}

func parse(text []byte) (*edn.Value, error) {
	forms, err := edn.Parse(string(text), unlimited)
	if err != nil || len(forms) != 1 {
		return nil, ErrUnreadable
	}
	return &forms[0], nil
}

// atomOf returns the atom inside a denial and a context, and the text that comes before it.
func atomOf(form *edn.Value) (atom *edn.Value, before string) {
	for {
		switch head := form.Items[0].Text; head {
		case rule.InHead:
			before += "(" + head + " " + form.Items[1].Text + " "
		case rule.WithoutHead, "not":
			before += "(" + head + " "
		default:
			return form, before
		}
		form = &form.Items[len(form.Items)-1]
	}
}

// NewPattern reads the text of a retraction by pattern.
func NewPattern(text []byte) (*Pattern, error) { return newPattern(text, value.NewTable(unlimited)) }

func newPattern(text []byte, values *value.Table) (*Pattern, error) {
	form, err := parse(text)
	if err != nil {
		return nil, err
	}
	p := &Pattern{values: values}
	atom, before := atomOf(form)
	if p.terms, p.names, err = rule.Terms(atom); err != nil {
		return nil, ErrUnreadable
	}
	ground := edn.NewList(atom.Items[:slices.IndexFunc(atom.Items, func(v edn.Value) bool { return !rule.IsGround(&v) })]...)
	prefix := edn.AppendAtom([]byte(before), &ground)
	p.Prefix = string(prefix[:len(prefix)-1]) + " "
	return p, nil
}

// Matches reports whether the arguments of an atom match, given that the text of its fact has the prefix.
func (p *Pattern) Matches(atom *edn.Value) bool {
	defer p.values.Reset()
	bound := make([]value.ID, len(p.names))
	return slices.EqualFunc(p.terms, atom.Items[1:], func(t rule.Term, arg edn.Value) bool {
		return t.Match(p.values, bound, p.values.Intern(&arg))
	})
}

func (ps *patterns) add(text []byte, edit pending) error {
	if ps.values == nil {
		ps.values = value.NewTable(unlimited)
	}
	read, err := newPattern(text, ps.values)
	if err != nil {
		return err
	}
	p, prefix := &pattern{pending: edit, Pattern: read}, read.Prefix
	if ps.byPrefix == nil {
		ps.byPrefix = map[string][]*pattern{}
	}
	if !slices.Contains(ps.lengths, len(prefix)) {
		ps.lengths = append(ps.lengths, len(prefix))
	}
	ps.all, ps.byPrefix[prefix] = append(ps.all, p), append(ps.byPrefix[prefix], p)
	return nil
}

// withPatterns returns the edits of the premise at hand, with the patterns that match it in their places.
func (u *Update) withPatterns(told []Telling, edits []pending) []pending {
	var text []byte
	if len(told) > 0 {
		text = told[0].Text()
	} else {
		text = u.transactions[edits[0].transaction].Form(int(edits[0].index))
	}
	var atom *edn.Value
	u.matching = append(u.matching[:0], edits...)
	for _, n := range u.patterns.lengths {
		if n > len(text) || text[n-1] != ' ' {
			continue
		}
		for _, p := range u.patterns.byPrefix[string(text[:n])] {
			if atom == nil {
				if fact, err := parse(text); err == nil { // what does not read matches nothing, and opening reports it
					atom, _ = atomOf(fact)
				}
			}
			if atom != nil && p.Matches(atom) {
				p.matched, u.matching = true, append(u.matching, p.pending)
			}
		}
	}
	slices.SortFunc(u.matching, pending.compare)
	return u.matching
}
