package rule

import (
	"slices"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// Declaration names the head of a declaration: a fact that stands for rules or nogoods about
// the predicates that it names. To add one, give it a constant and a row of definitions.
// docs/architecture.md lists the other places that name the declarations.
type Declaration uint8

// The declarations.
const (
	NoDeclaration Declaration = iota
	Genl
	Symmetric
	Transitive
	TransitiveInArg
	TransitiveInArgInverse
	Disjoint
	Functional
	Irreflexive
	Asymmetric
	AntiTransitive
)

// Definition says how a declaration is written, and what it means for each relation of its subject,
// which is its first argument: Body implies Head or, if there is no Head, Body is a nogood.
// So a definition is one rule, in one direction. Its object is the declaration's last argument.
type Definition struct {
	Name      string
	Arguments []string // for messages

	Body []Template
	Head *Template

	Keyed    bool // the members of the nogood differ in their last column, and in no other
	Inherits bool // it has no Body: a sentence of the subject holds again with one argument moved along the object
	Inverse  bool // and the argument moves from the object's first column to its second
}

// Template is a literal of a [Definition].
type Template struct {
	Object bool  // its predicate is the declaration's last argument, and not its first
	Vars   []int // the variable of each column; nil for one to a column, at any arity
	Link   bool  // it matches only the beliefs that rest on more than this declaration
}

func subject(vars ...int) Template { return Template{Vars: vars} }

var (
	object       = Template{Object: true}
	onePredicate = []string{"PREDICATE"}
	inheritance  = []string{"PREDICATE", "N", "RELATION"}
)

var definitions = [...]Definition{
	Genl:                   {Name: "genl", Arguments: []string{"SPECIFIC", "GENERAL"}, Body: []Template{subject()}, Head: &object},
	Symmetric:              {Name: "symmetric", Arguments: onePredicate, Body: []Template{subject(0, 1)}, Head: new(subject(1, 0))},
	Transitive:             {Name: "transitive", Arguments: onePredicate, Body: []Template{{Vars: []int{0, 1}, Link: true}, subject(1, 2)}, Head: new(subject(0, 2))},
	TransitiveInArg:        {Name: "transitiveInArg", Arguments: inheritance, Inherits: true},
	TransitiveInArgInverse: {Name: "transitiveInArgInverse", Arguments: inheritance, Inherits: true, Inverse: true},
	Disjoint:               {Name: "disjoint", Arguments: []string{"PREDICATE", "PREDICATE"}, Body: []Template{subject(), object}},
	Functional:             {Name: "functional", Arguments: onePredicate, Body: []Template{subject(), subject()}, Keyed: true},
	Irreflexive:            {Name: "irreflexive", Arguments: onePredicate, Body: []Template{subject(0, 0)}},
	Asymmetric:             {Name: "asymmetric", Arguments: onePredicate, Body: []Template{subject(0, 1), subject(1, 0)}},
	AntiTransitive:         {Name: "antiTransitive", Arguments: onePredicate, Body: []Template{subject(0, 1), subject(1, 2), subject(0, 2)}},
}

// Definition returns the declaration's definition, which must not be changed.
func (d Declaration) Definition() *Definition { return &definitions[d] }

// Generalises reports whether the definition copies every sentence of its subject to its object.
func (def *Definition) Generalises() bool {
	return def.Head != nil && def.Head.Object && def.Head.Vars == nil && len(def.Body) == 1
}

// Governs reports whether the definition's Body is about relations of some arity.
func (def *Definition) Governs(arity int) bool {
	return def.Body != nil && (def.Body[0].Vars == nil || len(def.Body[0].Vars) == arity) && (!def.Keyed || arity > 0)
}

// Spell returns the definition as a rule or nogood about some predicates, at an arity that it governs. That has every
// match that the declaration has, and may have more: a link is any sentence, and the members of a tie need not differ.
func (def *Definition) Spell(subject, object *edn.Value, arity int) *Rule {
	r := &Rule{Branches: make([][]Item, 1), Vars: seq.Times(arity+1, func(v int) string { return "?" + strconv.Itoa(v) })}
	literal := func(t *Template) Literal {
		l := Literal{Pred: subject, Args: seq.Times(arity, func(column int) Term { return Term{Var: Var(column)} })}
		for column, v := range t.Vars {
			l.Args[column].Var = Var(v)
		}
		if t.Object {
			l.Pred = object
		}
		return l
	}
	for i := range def.Body {
		r.Branches[0] = append(r.Branches[0], newItem(Match, nil))
		r.Branches[0][i].Literal = literal(&def.Body[i])
	}
	if def.Keyed {
		r.Branches[0][1].Literal.Args[arity-1].Var++
	} else if def.Head != nil {
		r.Heads = []Literal{literal(def.Head)}
	}
	return r
}

// Declarations yields each kind of declaration.
func Declarations(yield func(Declaration) bool) {
	for d := NoDeclaration + 1; int(d) < len(definitions) && yield(d); d++ {
	}
}

// String returns the declaration's head, or "" for NoDeclaration.
func (d Declaration) String() string { return definitions[d].Name }

// Arity returns the number of the declaration's arguments.
func (d Declaration) Arity() int { return len(definitions[d].Arguments) }

// DeclarationOf returns the declaration whose head is name, or NoDeclaration.
func DeclarationOf(name string) Declaration {
	if name == "" || len(name) >= 32 || lengths[name[0]]&(1<<len(name)) == 0 { // as for nearly every fact
		return NoDeclaration
	}
	return Declaration(max(0, slices.IndexFunc(definitions[:], func(def Definition) bool { return def.Name == name })))
}

// lengths has, for each first byte, a bit for the length of each declaration's name.
var lengths = func() (bits [256]uint32) {
	for _, def := range definitions[1:] {
		bits[def.Name[0]] |= 1 << len(def.Name)
	}
	return bits
}()

// checkShape checks what must hold of a declaration both as a fact and as a pattern.
func (d Declaration) checkShape(literal, atom *edn.Value) error {
	if literal != atom {
		return refuse(literal, "a declaration cannot be denied; withdraw it with retract, or test for its absence with unknown")
	}
	if len(atom.Items)-1 == d.Arity() {
		return nil
	}
	return needArguments(atom, d.Arity(), "("+d.String()+" "+strings.Join(definitions[d].Arguments, " ")+")")
}

// checkArguments checks the arguments of a declaration that is told.
func (d Declaration) checkArguments(atom *edn.Value, opts *Options) error {
	inherits := definitions[d].Inherits
	for i := 1; i < len(atom.Items); i++ {
		switch arg := &atom.Items[i]; {
		case inherits && i == 2:
			if arg.Kind != edn.Int || arg.Int < 1 {
				return refuse(arg, "%s is not the place of an argument; write an integer, counting from 1", arg.Brief())
			}
		case arg.Kind == edn.Keyword:
		case arg.Kind != edn.Symbol:
			return refuse(arg, "%s names predicates, and %s is not one; write a symbol or a keyword", d, arg.Brief())
		case inherits && i == 3 && arg.Text == Genl.String():
		case Reserved(arg.Text):
			return refuse(arg, "a declaration cannot name the reserved word %s; name a predicate of your own", arg.Brief())
		case opts.isHost(arg.Text):
			return hostAsPredicate(arg)
		}
	}
	return nil
}
