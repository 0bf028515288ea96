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
	values   *value.Table // of one fact at a time
}

type pattern struct {
	pending
	terms   []rule.Term
	names   []string // of their variables
	matched bool
}

func parse(text []byte) (*edn.Value, error) {
	forms, err := edn.Parse(string(text), unlimited)
	if err != nil || len(forms) != 1 {
		return nil, ErrUnreadable
	}
	return &forms[0], nil
}

func atomOf(literal *edn.Value) *edn.Value {
	if literal.Items[0].Text == "not" {
		return &literal.Items[1]
	}
	return literal
}

// matches reports whether the arguments of a fact, which has the predicate and sign of a pattern, match it.
func (ps *patterns) matches(p *pattern, fact *edn.Value) bool {
	if ps.values == nil {
		ps.values = value.NewTable(unlimited)
	}
	defer ps.values.Reset()
	bound := make([]value.ID, len(p.names))
	return slices.EqualFunc(p.terms, atomOf(fact).Items[1:], func(t rule.Term, arg edn.Value) bool {
		return t.Match(ps.values, bound, ps.values.Intern(&arg))
	})
}

func (ps *patterns) add(text []byte, edit pending) error {
	literal, err := parse(text)
	if err != nil {
		return err
	}
	prefix, atom := []byte{}, atomOf(literal)
	if atom != literal {
		prefix = []byte("(not ")
	}
	p := &pattern{pending: edit}
	if p.terms, p.names, err = rule.Terms(atom); err != nil {
		return ErrUnreadable
	}
	ground := edn.NewList(atom.Items[:slices.IndexFunc(atom.Items, func(v edn.Value) bool { return !rule.IsGround(&v) })]...)
	prefix = edn.AppendAtom(prefix, &ground)
	prefix[len(prefix)-1] = ' '
	if ps.byPrefix == nil {
		ps.byPrefix = map[string][]*pattern{}
	}
	if !slices.Contains(ps.lengths, len(prefix)) {
		ps.lengths = append(ps.lengths, len(prefix))
	}
	ps.all, ps.byPrefix[string(prefix)] = append(ps.all, p), append(ps.byPrefix[string(prefix)], p)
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
	var fact *edn.Value
	u.matching = append(u.matching[:0], edits...)
	for _, n := range u.patterns.lengths {
		if n > len(text) || text[n-1] != ' ' {
			continue
		}
		for _, p := range u.patterns.byPrefix[string(text[:n])] {
			if fact == nil {
				fact, _ = parse(text) // what does not read matches nothing, and opening reports it
			}
			if fact != nil && u.patterns.matches(p, fact) {
				p.matched, u.matching = true, append(u.matching, p.pending)
			}
		}
	}
	slices.SortFunc(u.matching, pending.compare)
	return u.matching
}
