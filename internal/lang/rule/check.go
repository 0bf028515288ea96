// Package rule checks forms, and turns rules, nogoods and queries into flat
// conjunctions of items. It makes every refusal that one form can show; cycles
// through guards need the whole rule set, and are found elsewhere. Any goroutine may call it.
package rule

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Options adjusts the checker. The zero value works; a nil pointer does not.
type Options struct {
	// UnmarkedFacts is the strength of a fact with no wrapper. Zero means
	// Monotonic, which a declaration always is.
	UnmarkedFacts jtms.Class

	// MaxItems bounds the items in one branch of a body, those of its goals
	// included, and MaxBranches the ways through its ors. Zero means 256 and 4,096.
	MaxItems, MaxBranches int

	// Hosts reports whether name is a host function. Nil means that none is.
	Hosts func(name string) bool

	// Context, unless empty, is where each premise is told or retracted. It has passed [CheckContext].
	Context string
}

func (o *Options) maxItems() int    { return cmp.Or(o.MaxItems, 256) }
func (o *Options) maxBranches() int { return cmp.Or(o.MaxBranches, 4096) }

func (o *Options) isHost(name string) bool { return o.Hosts != nil && o.Hosts(name) }

func (o *Options) unmarked(d Declaration) jtms.Class {
	if d != NoDeclaration || o.UnmarkedFacts == jtms.Out {
		return jtms.Monotonic
	}
	return o.UnmarkedFacts
}

// Check checks the top-level form v and describes it in out. A refusal is an
// [*edn.Error], and leaves out undefined. A fact of the root costs no allocation.
func Check(v *edn.Value, opts *Options, out *Form) error {
	if opts.Context == "" && isPlainFact(v, opts) {
		*out = Form{Kind: Fact, Strength: opts.unmarked(NoDeclaration), Pos: v.Pos, Atom: v}
		return nil
	}
	if headOf(v) == "settle" && len(v.Items) == 1 {
		*out = Form{Kind: Settle, Pos: v.Pos}
		return nil
	}
	var err error
	if headOf(v) != "retract" {
		err = checkPlaced(v, opts, out, checkPremise)
	} else if err = needArguments(v, 1, "(retract FORM), once for each form"); err == nil {
		err = CheckRetracted(&v.Items[1], opts, out)
	}
	out.Pos = v.Pos
	return err
}

// isPlainFact is a shortcut for the bulk of any input: an atom of scalars with an
// ordinary predicate. Where it says no, the full check decides.
func isPlainFact(v *edn.Value, opts *Options) bool {
	if v.Kind != edn.List || len(v.Items) < 2 {
		return false
	}
	for i := range v.Items {
		if item := &v.Items[i]; isVariable(item) || len(item.Items) > 0 {
			return false
		}
	}
	pred := &v.Items[0]
	return pred.Kind == edn.Keyword || pred.Kind == edn.Symbol && roleOf(pred.Text) == ordinary && !opts.isHost(pred.Text)
}

// wrappers is what stands around a fact, a rule or a nogood.
type wrappers struct {
	strength   jtms.Class // Out when unmarked
	marked     *edn.Value // the wrapper that gives the strength
	name       *edn.Value
	exceptions []*edn.Value // the exceptWhen forms, outermost first
}

// bare reports whether the wrappers say nothing.
func (w *wrappers) bare() bool {
	return len(w.exceptions) == 0 && w.name == nil && (w.marked == nil || w.strength == jtms.Monotonic)
}

// unwrap records the wrappers of v and returns what is inside them.
func (w *wrappers) unwrap(v *edn.Value) (*edn.Value, error) {
	for ; ; v = &v.Items[len(v.Items)-1] {
		var err error
		switch headOf(v) {
		case "set/default", "set/defaultRule":
			err = w.mark(v, jtms.Default)
		case "set/monotonic":
			err = w.mark(v, jtms.Monotonic)
		case "set/priority":
			err = w.markPriority(v)
		case "set/name":
			err = w.setName(v)
		case "exceptWhen":
			err = needArguments(v, 2, "(exceptWhen GOAL RULE)")
			w.exceptions = append(w.exceptions, v)
		default:
			return v, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

func (w *wrappers) mark(v *edn.Value, strength jtms.Class) error {
	if len(v.Items) != 2 {
		return needArguments(v, 1, "("+headOf(v)+" FORM), once for each form")
	}
	return w.setStrength(v, strength)
}

func (w *wrappers) markPriority(v *edn.Value) error {
	if err := needArguments(v, 2, "(set/priority N FORM)"); err != nil {
		return err
	}
	n := &v.Items[1]
	if n.Kind != edn.Int || n.Int < 1 || n.Int > jtms.MaxPriority {
		return refuse(n, "%s is not a priority; write an integer from 1 to %d", n.Brief(), jtms.MaxPriority)
	}
	return w.setStrength(v, jtms.Priority(int(n.Int)))
}

func (w *wrappers) setStrength(v *edn.Value, strength jtms.Class) error {
	if w.marked != nil && w.strength != strength {
		return refuse(v, "the form has two strengths, %s and %s; keep one", w.strength, strength)
	}
	w.strength, w.marked = strength, v
	return nil
}

func (w *wrappers) setName(v *edn.Value) error {
	if err := needArguments(v, 2, "(set/name NAME RULE)"); err != nil {
		return err
	}
	name := &v.Items[1]
	if name.Kind != edn.Symbol && name.Kind != edn.Keyword && name.Kind != edn.String || name.Text == "" || isVariable(name) {
		return refuse(name, "%s cannot be a name; write a symbol, a keyword or a string", name.Brief())
	}
	if w.name != nil && w.name.Text != name.Text {
		return refuse(name, "the form has two names, %s and %s; keep one", w.name.Brief(), name.Brief())
	}
	w.name = name
	return nil
}

// source returns a copy of core inside its exceptions and no other wrapper.
func (w *wrappers) source(core *edn.Value) edn.Value {
	source := *core
	for _, e := range slices.Backward(w.exceptions) {
		source = edn.Value{Kind: edn.List, Pos: e.Pos, Items: []edn.Value{e.Items[0], e.Items[1], source}}
	}
	return source.Clone()
}

func checkPremise(v *edn.Value, opts *Options, out *Form) error {
	var w wrappers
	core, err := w.unwrap(v)
	if err != nil {
		return err
	}
	switch head := headOf(core); {
	case head == schema.Head:
		return checkSchema(core, &w, opts, out)
	case bestHeads[head] != value.NoFunc:
		return checkBest(core, &w, opts, out)
	case head == "implies":
		return checkRule(Implies, core, &w, opts, out)
	case len(w.exceptions) > 0 && roleOf(head) != namespaced: // a misspelt wrapper has a better message
		return refuse(core, "exceptWhen needs a rule, and %s is none; write (exceptWhen GOAL (implies BODY HEAD))", core.Brief())
	case head == "nogood" && w.marked != nil:
		return refuse(w.marked, "a nogood has no strength; remove %s, and weaken the facts or rules that should give way", headOf(w.marked))
	case head == "nogood":
		return checkRule(Nogood, core, &w, opts, out)
	}
	if err := CheckSentence(core, opts, out); err != nil {
		return err
	}
	switch {
	case w.name != nil:
		return refuse(w.name, "only a rule or a nogood has a name; remove set/name from this fact")
	case w.marked == nil:
	case out.Declaration != NoDeclaration && w.strength != jtms.Monotonic:
		return refuse(w.marked, "a declaration is always :monotonic; remove %s, or write a rule of that strength", headOf(w.marked))
	default:
		out.Strength = w.strength
	}
	return nil
}

func checkRule(kind FormKind, core *edn.Value, w *wrappers, opts *Options, out *Form) error {
	c := newCompiler(w.source(core), opts)
	compile := c.implication
	if kind == Nogood {
		compile = c.nogood
	}
	if err := compile(); err != nil {
		return err
	}
	r := c.rule
	r.Key = c.key()
	if w.name != nil {
		r.Name = w.name.Clone().Text
	}
	*out = Form{Kind: kind, Strength: w.strength, Rule: r}
	switch {
	case w.marked != nil:
	case r.opposesItsGuard():
		out.Strength = jtms.Default
	default:
		out.Strength = jtms.Monotonic
	}
	return nil
}

// opposesItsGuard reports whether r concludes the opposite of a predicate that one of its
// guards reads, as in "not allowed, unless known to be allowed". Such a rule is a default
// by its nature: at any greater strength it could defeat what its guard reads.
func (r *Rule) opposesItsGuard() bool {
	opposed := func(read Item) bool {
		return read.Kind == Match && slices.ContainsFunc(r.Heads, func(head Literal) bool {
			return head.Denied != read.Literal.Denied && edn.Equal(head.Pred, read.Literal.Pred)
		})
	}
	for _, branch := range r.Branches {
		for i := range branch {
			if slices.ContainsFunc(branch[i].Goal, opposed) {
				return true
			}
		}
	}
	return false
}

// CheckQuery checks the rule body v and returns it as a Rule with no heads and no
// Key. The caller binds the variables named in params, which become Vars 0, 1, ….
func CheckQuery(v *edn.Value, opts *Options, params []string) (*Rule, error) {
	c := newCompiler(v.Clone(), opts)
	if err := c.query(params); err != nil {
		return nil, err
	}
	return c.rule, nil
}
