package premise

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
)

// patterns are the retractions by pattern of an update. A fact is read only if its text starts as one of theirs does.
type patterns struct {
	all      []*pattern
	byPrefix map[string][]*pattern
	lengths  []int // of the prefixes, each once
}

type pattern struct {
	pending
	literal *edn.Value
	matched bool
}

func parse(text []byte) (*edn.Value, error) {
	forms, err := edn.Parse(string(text), unlimited)
	if err != nil || len(forms) != 1 {
		return nil, ErrUnreadable
	}
	return &forms[0], nil
}

func (ps *patterns) add(text []byte, edit pending) error {
	literal, err := parse(text)
	if err != nil {
		return err
	}
	prefix, atom := []byte{}, literal
	if literal.Items[0].Text == "not" {
		prefix, atom = []byte("(not "), &literal.Items[1]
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
	p := &pattern{pending: edit, literal: literal}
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
			if fact != nil && rule.Matches(p.literal, fact) {
				p.matched, u.matching = true, append(u.matching, p.pending)
			}
		}
	}
	slices.SortFunc(u.matching, pending.compare)
	return u.matching
}
