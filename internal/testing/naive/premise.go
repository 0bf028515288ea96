package naive

import (
	"maps"
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// A premise is one told form: a fact or declaration, a rule, or a nogood.
type premise struct {
	source   string
	identity string // equal for two forms exactly when they are the same premise
	strength class

	fact   *literal
	rules  []rule // one for each branch of the body and each literal of the head
	nogood *conjunction
}

type rule struct {
	body     *conjunction
	head     literal
	strength class
}

// premises is a set of premises by identity. It is never changed in place.
type premises map[string]*premise

// after returns the premises that a transaction leaves, and their program.
func (old premises) after(text string) (premises, *program, error) {
	forms, err := read(text)
	if err != nil {
		return nil, nil, err
	}
	next := premises{}
	maps.Copy(next, old)
	for _, form := range forms {
		head, args := split(form)
		retracts := head == "retract" && len(args) == 1
		if retracts {
			form = args[0]
		}
		p, err := parsePremise(form)
		if err != nil {
			return nil, nil, err
		}
		if retracts {
			delete(next, p.identity)
		} else if told := next[p.identity]; told == nil || told.strength < p.strength {
			next[p.identity] = p
		}
	}
	prog, err := newProgram(next)
	return next, prog, err
}

// An unwrapped form is a form with its set/ and exceptWhen wrappers taken off.
type unwrapped struct {
	core       edn.Value
	strength   class // absent if unmarked
	named      bool
	exceptions []edn.Value // as (unknown GOAL)
}

func unwrap(form edn.Value) (unwrapped, error) {
	u := unwrapped{core: form, strength: absent}
	for {
		head, args := split(u.core)
		mark := u.strength
		switch {
		case head == "exceptWhen" && len(args) == 2:
			u.exceptions = append(u.exceptions, list("unknown", args[0]))
		case head == "set/name" && len(args) == 2:
			u.named = true
		case (head == "set/default" || head == "set/defaultRule") && len(args) == 1:
			mark = byDefault
		case head == "set/monotonic" && len(args) == 1:
			mark = monotonic
		case head == "set/priority" && len(args) == 2 && isPriority(args[0]):
			mark = class(args[0].Int)
		default:
			return u, nil
		}
		if u.strength != absent && u.strength != mark {
			return u, refuse(form, "two strengths")
		}
		u.core, u.strength = args[len(args)-1], mark
	}
}

func isPriority(v edn.Value) bool { return v.Kind == edn.Int && 1 <= v.Int && v.Int <= 250 }

func parsePremise(form edn.Value) (*premise, error) {
	u, err := unwrap(withBlanksNamed(form))
	if err != nil {
		return nil, err
	}
	p := &premise{
		source:   form.String(),
		identity: numbered(list("premise", append(u.exceptions, u.core)...)).String(),
		strength: monotonic,
	}
	if u.strength != absent {
		p.strength = u.strength
	}
	switch head, args := split(u.core); {
	case head == "implies" && len(args) == 2:
		err = p.parseRule(u, args[0], args[1])
	case len(u.exceptions) > 0:
		err = refuse(form, "an exception to what is not a rule")
	case head == "nogood" && len(args) == 1:
		if u.strength != absent {
			return nil, refuse(form, "a strength on a nogood")
		}
		p.nogood, err = parseGoal(args[0], nil)
	case u.named:
		err = refuse(form, "a name on what is not a rule or nogood")
	default:
		err = p.parseFact(u.core)
	}
	return p, err
}

func (p *premise) parseRule(u unwrapped, body, head edn.Value) error {
	bodies, err := parseBody(list("and", append(u.exceptions, body)...))
	if err != nil {
		return err
	}
	var conclusions []literal
	for _, item := range conjuncts(head) {
		conclusion, err := parseLiteral(item)
		if err != nil {
			return err
		}
		if isDeclaration(conclusion.predicate) {
			return refuse(item, "a rule concludes a declaration")
		}
		for _, b := range bodies {
			if !b.bound.hasAll(variablesOf(item)) {
				return refuse(item, "an unbound variable")
			}
			if u.strength == absent && slices.Contains(b.guardedNodes(), conclusion.opposite()) {
				p.strength = byDefault
			}
		}
		conclusions = append(conclusions, conclusion)
	}
	for _, conclusion := range conclusions {
		for _, b := range bodies {
			p.rules = append(p.rules, rule{b, conclusion, p.strength})
		}
	}
	return nil
}

func (p *premise) parseFact(form edn.Value) error {
	fact, err := parseSentence(form)
	if err != nil {
		return err
	}
	if isDeclaration(fact.predicate) && (p.strength != monotonic || !isWellDeclared(fact)) {
		return refuse(form, "a misused declaration")
	}
	p.fact = &fact
	return nil
}

func parseSentence(form edn.Value) (literal, error) {
	if len(variablesOf(form)) > 0 {
		return literal{}, refuse(form, "a variable in a fact")
	}
	return parseLiteral(form)
}

func isWellDeclared(d literal) bool {
	isPredicate := func(t term) bool { return isName(*t.value) && !isReserved(t.text) && !isDeclaration(t.text) }
	if d.denied || len(d.args) != declarationArity[d.predicate] {
		return false
	}
	if len(d.args) < 3 {
		return isPredicate(d.args[0]) && isPredicate(d.args[len(d.args)-1])
	}
	p, n, r := d.args[0], d.args[1].value, d.args[2]
	return isPredicate(p) && n.Kind == edn.Int && n.Int >= 1 && (isPredicate(r) || r.text == "genl")
}
