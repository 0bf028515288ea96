package rule

import "github.com/tms/tms/internal/lang/edn"

// checkLiteral checks v apart from its arguments. It returns the atom, which is
// v itself unless v is a denial, and the declaration that heads it, if any.
func checkLiteral(v *edn.Value, opts *Options) (*edn.Value, Declaration, error) {
	atom := v
	if headOf(v) == "not" {
		if err := needArguments(v, 1, "(not ATOM)"); err != nil {
			return nil, 0, err
		}
		atom = &v.Items[1]
	}
	if atom.Kind != edn.List || len(atom.Items) == 0 {
		return nil, 0, refuse(atom, "%s is not an atom; write a list that starts with a predicate, such as (bird Robin)", atom.Brief())
	}
	switch pred := &atom.Items[0]; {
	case pred.Kind == edn.Keyword:
	case pred.Kind != edn.Symbol:
		return nil, 0, refuse(pred, "%s cannot be a predicate; start the list with a symbol or a keyword", pred.Brief())
	case isVariable(pred):
		return nil, 0, refuse(pred, "the variable %s cannot be a predicate; name the predicate, or make it an argument", pred.Brief())
	case Reserved(pred.Text), pred.Text == "settle" && len(atom.Items) == 1:
		d, err := checkReserved(v, atom)
		return atom, d, err
	case opts.isHost(pred.Text):
		return nil, 0, hostAsPredicate(pred)
	}
	return atom, NoDeclaration, nil
}

// checkReserved checks a literal whose predicate is a reserved word.
func checkReserved(literal, atom *edn.Value) (Declaration, error) {
	pred := &atom.Items[0]
	if d := DeclarationOf(pred.Text); d != NoDeclaration {
		return d, d.checkShape(literal, atom)
	}
	if literal != atom && pred.Text != "not" && roleOf(pred.Text) == connective {
		return 0, refuse(atom, "not denies one atom, and %s is none; use unknown for the absence of a match, and (not TEST) only in a body", atom.Brief())
	}
	return 0, misplaced(pred)
}

func hostAsPredicate(name *edn.Value) error {
	return refuse(name, "%s is a host function, so it cannot be a predicate; rename one of them", name.Brief())
}

// CheckSentence checks that v is a bare literal with no variable, and describes
// it in out as an unmarked Fact.
func CheckSentence(v *edn.Value, opts *Options, out *Form) error {
	atom, d, err := checkLiteral(v, opts)
	if err != nil {
		return err
	}
	for i := 1; i < len(atom.Items); i++ {
		if arg := &atom.Items[i]; isVariable(arg) || len(arg.Items) > 0 {
			if found := firstVariable(arg); found != nil {
				return refuse(found, "a fact cannot hold the variable %s; give a value, or write a rule with (implies BODY HEAD)", found.Brief())
			}
		}
	}
	if d != NoDeclaration {
		if err := d.checkArguments(atom, opts); err != nil {
			return err
		}
	}
	*out = Form{Kind: Fact, Strength: opts.unmarked(d), Pos: v.Pos, Denied: atom != v, Atom: atom, Declaration: d}
	return nil
}
