package rule

// A rule is compiled in three passes: its body is read once into a tree of ands
// and ors over items, and measured against the limits; the tree is multiplied out
// into branches; and each branch is put in an order that binds before it reads.

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A compiler builds one Rule from the rule's own copy of its source.
type compiler struct {
	opts   *Options
	rule   *Rule
	byName map[string]Var
	places map[*edn.Value]Var // the Var of each term in the source; NoVar for a constant, and shaped for a pattern
}

func newCompiler(source edn.Value, opts *Options) *compiler {
	return &compiler{opts: opts, rule: &Rule{Source: source}, byName: map[string]Var{}, places: map[*edn.Value]Var{}}
}

func (c *compiler) implication() error {
	var exceptions []*edn.Value
	v := &c.rule.Source
	for ; headOf(v) == "exceptWhen"; v = &v.Items[2] {
		exceptions = append(exceptions, &v.Items[1])
	}
	if err := needArguments(v, 2, "(implies BODY HEAD), and join several items with (and …)"); err != nil {
		return err
	}
	body, err := c.body(&v.Items[1], false)
	if err != nil {
		return err
	}
	all := conjunction()
	all.add(body)
	for _, goal := range exceptions {
		item, err := c.guard(newItem(Unknown, goal), goal)
		if err != nil {
			return err
		}
		item.Exception = true
		all.add(leaf(&item))
	}
	if err := c.checkSize(all, &v.Items[1]); err != nil {
		return err
	}
	if err := c.heads(&v.Items[2]); err != nil {
		return err
	}
	return c.scheduleBranches(all.expand(), nil, &v.Items[2])
}

func (c *compiler) nogood() error {
	v := &c.rule.Source
	if err := needArguments(v, 1, "(nogood GOAL), and join several items with (and …)"); err != nil {
		return err
	}
	goal, err := c.goal(&v.Items[1])
	if err != nil {
		return err
	}
	return c.scheduleBranches([][]Item{goal}, nil, nil)
}

func (c *compiler) query(params []string) error {
	var given []Var
	for _, name := range params {
		param := &edn.Value{Kind: edn.Symbol, Text: strings.Clone(name)}
		if !strings.HasPrefix(name, "?") {
			return refuse(param, "the parameter %q is not a variable; start its name with ?", name)
		}
		if _, twice := c.byName[name]; twice {
			return refuse(param, "the parameter %q is given twice; keep one", name)
		}
		given = append(given, c.variable(param))
	}
	body, err := c.body(&c.rule.Source, false)
	if err != nil {
		return err
	}
	return c.scheduleBranches(body.expand(), given, nil)
}

// heads reads a literal or a conjunction of them into the rule's Heads.
func (c *compiler) heads(v *edn.Value) error {
	switch headOf(v) {
	case "or":
		return refuse(v, "a rule cannot conclude an or; conclude a literal, or (and LITERAL…)")
	case "and":
		if len(v.Items) == 1 {
			return refuse(v, "(and) concludes nothing; give it at least one literal")
		}
		for i := 1; i < len(v.Items); i++ {
			if err := c.heads(&v.Items[i]); err != nil {
				return err
			}
		}
		return nil
	}
	head, d, err := c.literal(v)
	if err != nil {
		return err
	}
	if d != NoDeclaration {
		return refuse(v, "a rule cannot conclude the declaration %s; tell it as a fact, or conclude a predicate of your own", d)
	}
	head.Source = v
	for _, arg := range head.Args {
		if arg.Shape != nil {
			item, _ := c.builder(arg) // it has been read as a pattern, so there is no fault
			head.Builders = append(head.Builders, item)
		}
	}
	c.rule.Heads = append(c.rule.Heads, head)
	return nil
}

// variable returns the number of the variable at v.
func (c *compiler) variable(v *edn.Value) Var {
	n, known := c.byName[v.Text]
	if !known {
		n = Var(len(c.rule.Vars))
		c.rule.Vars = append(c.rule.Vars, v.Text)
		if v.Text != "_" {
			c.byName[v.Text] = n
		}
	}
	c.places[v] = n
	return n
}

// key prints the source with each variable as its number. Numbers follow the
// order of reading, so rules that differ only in names print alike. Constants
// are quoted, since the vector [+ 1 2] prints as the call (+ 1 2) does.
func (c *compiler) key() string { return string(c.appendKey(nil, &c.rule.Source)) }

func (c *compiler) appendKey(dst []byte, v *edn.Value) []byte {
	switch n, isTerm := c.places[v]; {
	case isTerm && n == NoVar:
		return edn.AppendValue(append(dst, '\''), v)
	case n == shaped:
		return c.appendShapeKey(dst, v)
	case isTerm:
		return strconv.AppendInt(append(dst, '?'), int64(n), 10)
	case v.Kind != edn.List:
		return edn.Append(dst, v)
	}
	dst = append(dst, '(')
	for i := range v.Items {
		if i > 0 {
			dst = append(dst, ' ')
		}
		dst = c.appendKey(dst, &v.Items[i])
	}
	return append(dst, ')')
}

// A tree is a body as written: an item, or an and or an or of trees.
type tree struct {
	item  *Item
	or    bool
	parts []tree

	branches int // how many it expands to
	width    int // the items in the longest of them, those of goals included
}

func leaf(item *Item) tree { return tree{item: item, branches: 1, width: max(1, len(item.Goal))} }

func conjunction() tree { return tree{branches: 1} }

func (t *tree) add(part tree) {
	t.parts = append(t.parts, part)
	if t.or {
		t.branches, t.width = t.branches+part.branches, max(t.width, part.width)
	} else {
		t.branches, t.width = t.branches*part.branches, t.width+part.width
	}
}

// expand returns the branches of t, each a new slice.
func (t tree) expand() [][]Item {
	all := make([][]Item, t.branches)
	for i := range all {
		all[i] = slices.Clip(t.appendBranch(nil, i))
	}
	return all
}

// appendBranch appends the items of branch n. The last or of an and varies fastest.
func (t tree) appendBranch(dst []Item, n int) []Item {
	if t.item != nil {
		return append(dst, *t.item)
	}
	stride := t.branches
	for _, part := range t.parts {
		switch {
		case !t.or:
			stride /= part.branches
			dst, n = part.appendBranch(dst, n/stride), n%stride
		case n < part.branches:
			return part.appendBranch(dst, n)
		default:
			n -= part.branches
		}
	}
	return dst
}

func (c *compiler) checkSize(t tree, at *edn.Value) error {
	if limit := c.opts.maxBranches(); t.branches > limit {
		return edn.BranchesBound.Errorf(at.Pos, "the ors make more than %d branches; give one of them a rule of its own, or raise the limit on branches", limit)
	}
	if limit := c.opts.maxItems(); t.width > limit {
		return edn.ItemsBound.Errorf(at.Pos, "the body has more than %d items; split the rule, or raise the limit on items", limit)
	}
	return nil
}

// body reads a BODY, or with inGoal a GOAL.
func (c *compiler) body(v *edn.Value, inGoal bool) (tree, error) {
	t := conjunction()
	switch headOf(v) {
	case "and":
	case "or":
		if inGoal {
			return t, refuse(v, "a goal cannot hold an or; conclude a new predicate from the or in a rule of its own, and use that here")
		}
		t = tree{or: true}
	default:
		item, err := c.item(v, inGoal)
		return leaf(&item), err
	}
	if len(v.Items) == 1 {
		return t, refuse(v, "%s is empty; give it at least one item", v.Brief())
	}
	for i := 1; i < len(v.Items); i++ {
		part, err := c.body(&v.Items[i], inGoal)
		if err != nil {
			return t, err
		}
		t.add(part)
		if err := c.checkSize(t, v); err != nil {
			return t, err
		}
	}
	return t, nil
}

// goal reads a GOAL, and returns its items as written.
func (c *compiler) goal(v *edn.Value) ([]Item, error) {
	t, err := c.body(v, true)
	if err != nil {
		return nil, err
	}
	items := t.expand()[0]
	if !slices.ContainsFunc(items, func(item Item) bool { return item.Kind == Match }) {
		return nil, refuse(v, "a goal needs at least one literal; add one, or write the test directly in the rule's body")
	}
	return items, nil
}
