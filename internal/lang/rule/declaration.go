package rule

import "github.com/tms/tms/internal/lang/edn"

var declarations = [...]struct {
	name  string
	arity int
	usage string // the arguments, for messages
}{
	Genl:                   {"genl", 2, "SPECIFIC GENERAL"},
	Symmetric:              {"symmetric", 1, "PREDICATE"},
	Transitive:             {"transitive", 1, "PREDICATE"},
	TransitiveInArg:        {"transitiveInArg", 3, "PREDICATE N RELATION"},
	TransitiveInArgInverse: {"transitiveInArgInverse", 3, "PREDICATE N RELATION"},
	Disjoint:               {"disjoint", 2, "PREDICATE PREDICATE"},
	Functional:             {"functional", 1, "PREDICATE"},
	Irreflexive:            {"irreflexive", 1, "PREDICATE"},
	Asymmetric:             {"asymmetric", 1, "PREDICATE"},
	AntiTransitive:         {"antiTransitive", 1, "PREDICATE"},
}

// String returns the declaration's head, or "" for NoDeclaration.
func (d Declaration) String() string { return declarations[d].name }

// Arity returns the number of the declaration's arguments.
func (d Declaration) Arity() int { return declarations[d].arity }

// DeclarationOf returns the declaration whose head is name, or NoDeclaration.
func DeclarationOf(name string) Declaration {
	switch name {
	case "genl":
		return Genl
	case "symmetric":
		return Symmetric
	case "transitive":
		return Transitive
	case "transitiveInArg":
		return TransitiveInArg
	case "transitiveInArgInverse":
		return TransitiveInArgInverse
	case "disjoint":
		return Disjoint
	case "functional":
		return Functional
	case "irreflexive":
		return Irreflexive
	case "asymmetric":
		return Asymmetric
	case "antiTransitive":
		return AntiTransitive
	}
	return NoDeclaration
}

// checkShape checks what must hold of a declaration both as a fact and as a pattern.
func (d Declaration) checkShape(literal, atom *edn.Value) error {
	if literal != atom {
		return refuse(literal, "a declaration cannot be denied; withdraw it with retract, or test for its absence with unknown")
	}
	if len(atom.Items)-1 == d.Arity() {
		return nil
	}
	return needArguments(atom, d.Arity(), "("+d.String()+" "+declarations[d].usage+")")
}

// checkArguments checks the arguments of a declaration that is told.
func (d Declaration) checkArguments(atom *edn.Value, opts *Options) error {
	inherits := d == TransitiveInArg || d == TransitiveInArgInverse
	for i := 1; i < len(atom.Items); i++ {
		switch arg := &atom.Items[i]; {
		case inherits && i == 2:
			if arg.Kind != edn.Int || arg.Int < 1 {
				return refuse(arg, "%s is not the place of an argument; write an integer, counting from 1", show(arg))
			}
		case arg.Kind == edn.Keyword:
		case arg.Kind != edn.Symbol:
			return refuse(arg, "%s names predicates, and %s is not one; write a symbol or a keyword", d, show(arg))
		case inherits && i == 3 && arg.Text == Genl.String():
		case Reserved(arg.Text):
			return refuse(arg, "a declaration cannot name the reserved word %s; name a predicate of your own", show(arg))
		case opts.isHost(arg.Text):
			return hostAsPredicate(arg)
		}
	}
	return nil
}
