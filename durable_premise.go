package tms

// A premise is stored as its text, and an engine with a database is only ever told what
// that text reads back as. So the process that writes, those that follow it and those that
// open the database later cannot disagree. The texts and keys here are part of the format.

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/edn"
	"github.com/tms/tms/internal/journal"
	"github.com/tms/tms/internal/rule"
)

// appendPremise appends a fact in its canonical text, or a rule as it was written, with
// its name. Neither has its strength.
func appendPremise(dst []byte, f *rule.Form) []byte {
	switch {
	case f.Kind == rule.Fact && f.Denied:
		return append(edn.AppendAtom(append(dst, "(not "...), f.Atom), ')')
	case f.Kind == rule.Fact:
		return edn.AppendAtom(dst, f.Atom)
	case f.Rule.Name == "":
		return edn.AppendAsWritten(dst, &f.Rule.Source)
	}
	name, err := edn.NewSymbol(f.Rule.Name)
	if err != nil || name.Text == "_" || name.Text[0] == '?' {
		name = edn.Value{Kind: edn.String, Text: f.Rule.Name}
	}
	dst = edn.Append(append(dst, "(set/name "...), &name)
	return append(edn.AppendAsWritten(append(dst, ' '), &f.Rule.Source), ')')
}

// storedKey returns the key of a rule, or "" for a fact, whose text is its key. It ends with
// the host functions that the rule calls, since without them it would read as another rule.
func (c *config) storedKey(f *rule.Form) string {
	if f.Kind == rule.Fact {
		return ""
	}
	var hosts []string
	if len(c.Funcs) > 0 {
		for _, branch := range f.Rule.Branches {
			hosts = hostsOf(hosts, branch)
		}
	}
	slices.Sort(hosts)
	return journal.Key(strings.Join(append([]string{f.Rule.Key}, slices.Compact(hosts)...), " "))
}

func hostsOf(hosts []string, items []rule.Item) []string {
	var visit func(e *rule.Expr)
	visit = func(e *rule.Expr) {
		if e.Host != "" {
			hosts = append(hosts, e.Host)
		}
		for i := range e.Args {
			visit(&e.Args[i])
		}
	}
	for i := range items {
		visit(&items[i].Expr)
		hosts = hostsOf(hosts, items[i].Goal)
	}
	return hosts
}

// A replayer is the memory that reading stored premises uses again and again.
type replayer struct {
	batch edn.Batch
	forms []rule.Form
}

// replay applies a change. Its forms have passed the limits on input once, so they are not held to them again.
func (r *replayer) replay(t *txn, c *journal.Change) error {
	if len(c.Edits) == 0 {
		return nil
	}
	check := t.check
	check.MaxItems, check.MaxBranches = math.MaxInt32, math.MaxInt32
	reader := edn.NewReader(bytes.NewReader(c.Text), edn.Limits{Depth: math.MaxInt32, ValueBytes: math.MaxInt32})
	for edits := c.Edits; len(edits) > 0; {
		err := reader.Fill(&r.batch)
		values := r.batch.Forms
		if err != nil || len(values) > len(edits) {
			return &StorageError{Err: journal.Damagedf("a premise from %s does not read as one form", editPosition(c.Sources[edits[0].Source], &edits[0]))}
		}
		r.forms = slices.Grow(r.forms[:0], len(values))[:len(values)]
		start := 0
		for i := range values {
			e := &edits[i]
			if err := t.restoreForm(&values[i], e, &check, &r.forms[i]); err != nil {
				return &StorageError{Err: fmt.Errorf("the premise from %s does not mean here what it meant when it was stored; "+
					"open the database from the program that wrote it, with the same functions (%w)", editPosition(c.Sources[e.Source], e), err)}
			}
			if i+1 == len(values) || edits[i+1].Source != e.Source {
				if err := t.apply(c.Sources[e.Source].Name, r.forms[start:i+1]); err != nil {
					return err
				}
				start = i + 1
			}
		}
		edits = edits[len(values):]
	}
	return nil
}

func (c *config) restoreForm(v *edn.Value, e *journal.Edit, check *rule.Options, f *rule.Form) error {
	if v.Pos = (edn.Pos{Line: e.Line, Column: e.Column}); e.Key != "" {
		placeItems(v)
	}
	if err := rule.Check(v, check, f); err != nil {
		return err
	}
	if f.Kind == rule.Settle || f.Kind != rule.Fact && c.storedKey(f) != e.Key {
		return fmt.Errorf("it is %s", v.Brief())
	}
	f.Strength, f.Retract = Class(e.Strength), e.Retract
	return nil
}

// placeItems gives every part of a form the position of the whole, which is all that is stored.
func placeItems(v *edn.Value) {
	for i := range v.Items {
		v.Items[i].Pos = v.Pos
		placeItems(&v.Items[i])
	}
}

// Export writes the premises as EDN that loads back to the same beliefs: rules and nogoods,
// then declarations, then facts, each sorted bytewise and on a line of its own. The lines
// are made first, so a slow w holds up no transaction.
func (v View) Export(ctx context.Context, w io.Writer) error {
	lines, err := v.premiseLines(ctx)
	if err != nil {
		return err
	}
	sortUntilDone(ctx, lines, func(a, b premiseLine) int {
		return cmp.Or(cmp.Compare(a.section, b.section), strings.Compare(a.text, b.text))
	})
	out := bufio.NewWriter(w)
	for _, line := range lines {
		if ctx.Err() != nil {
			return cancelled(ctx)
		}
		out.WriteString(line.text)
	}
	return out.Flush()
}

type premiseLine struct {
	section int
	text    string
}

func (v View) premiseLines(ctx context.Context) (lines []premiseLine, _ error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	var text []byte
	for told := range r.engine.Premises() {
		if !r.runner.Spend(16) {
			break
		}
		f, section := &told.Form, 2
		if f.Kind != rule.Fact {
			section = 0
		} else if f.Declaration != rule.NoDeclaration {
			section = 1
		}
		text = append(appendAtStrength(text[:0], f), '\n')
		lines = append(lines, premiseLine{section, string(text)})
	}
	return lines, r.err()
}

func appendAtStrength(dst []byte, f *rule.Form) []byte {
	switch n, isPriority := f.Strength.Priority(); {
	case isPriority:
		dst = append(strconv.AppendInt(append(dst, "(set/priority "...), int64(n), 10), ' ')
	case f.Kind == rule.Nogood:
		return appendPremise(dst, f)
	case f.Strength == Default:
		dst = append(dst, "(set/default "...)
	case f.Kind == rule.Implies && f.Rule.Guarded:
		dst = append(dst, "(set/monotonic "...)
	default:
		return appendPremise(dst, f)
	}
	return append(appendPremise(dst, f), ')')
}
