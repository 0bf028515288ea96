package naive

import (
	"maps"
	"slices"
	"strconv"

	"github.com/tms/tms/internal/lang/edn"
)

// A premise is one told form: a fact or declaration, a rule, a nogood, or the request for best values.
type premise struct {
	source   string
	identity string // equal for two forms exactly when they are the same premise
	strength class

	fact   *literal
	rules  []rule // one for each branch of the body and each literal of the head
	nogood *conjunction

	best      node
	direction direction // of best, if the premise is about best values
}

func (p *premise) String() string { return p.source }

type rule struct {
	body *conjunction
	head literal
	of   *premise
}

// premises is a set of premises by identity. It is never changed in place.
type premises map[string]*premise

// after returns the premises that a transaction leaves, and their program.
func (old premises) after(text string) (_ premises, _ *program, err error) {
	defer catch(&err)
	next := premises{}
	maps.Copy(next, old)
	for _, form := range read(text) {
		head, args := split(form)
		retracts := head == "retract" && len(args) == 1
		if retracts {
			form = args[0]
		}
		if p := parsePremise(form); retracts {
			delete(next, p.identity)
		} else if told := next[p.identity]; told == nil || told.strength < p.strength {
			next[p.identity] = p
		}
	}
	return next, newProgram(next), nil
}

// An unwrapped form is a form with its set/ and exceptWhen wrappers taken off.
type unwrapped struct {
	core       edn.Value
	strength   class // absent if unmarked
	named      bool
	exceptions []edn.Value // as (unknown GOAL)
}

func unwrap(form edn.Value) unwrapped {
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
			return u
		}
		if u.strength != absent && u.strength != mark {
			refuse(form, "two strengths")
		}
		u.core, u.strength = args[len(args)-1], mark
	}
}

func isPriority(v edn.Value) bool { return v.Kind == edn.Int && 1 <= v.Int && v.Int <= 250 }

func parsePremise(form edn.Value) *premise {
	u := unwrap(withBlanksNamed(form))
	p := &premise{
		source:   written(form),
		identity: numbered(list("premise", append(u.exceptions, u.core)...)).String(),
		strength: monotonic,
	}
	if u.strength != absent {
		p.strength = u.strength
	}
	switch head, args := split(u.core); {
	case head == "implies" && len(args) == 2:
		p.parseRule(u, args[0], args[1])
	case len(u.exceptions) > 0:
		refuse(form, "an exception to what is not a rule")
	case head == "nogood" && len(args) == 1:
		if u.strength != absent {
			refuse(form, "a strength on a nogood")
		}
		p.nogood = parseGoal(args[0], nil)
	case u.named:
		refuse(form, "a name on what is not a rule or nogood")
	case directions[head] != "" && len(args) == 1:
		if u.strength != absent || !isPredicate(newTerm(args[0])) {
			refuse(form, "misused best values")
		}
		p.best, p.direction = atomNode(args[0].Text), directions[head]
	default:
		p.parseFact(u.core)
	}
	return p
}

func (p *premise) parseRule(u unwrapped, body, head edn.Value) {
	bodies := parseBody(list("and", append(u.exceptions, body)...))
	for _, item := range conjuncts(head) {
		conclusion := parseLiteral(item)
		if isDeclaration(conclusion.predicate) {
			refuse(item, "a rule concludes a declaration")
		}
		for _, b := range bodies {
			if !b.bound.hasAll(variablesOf(item)) {
				refuse(item, "an unbound variable")
			}
			if u.strength == absent && slices.ContainsFunc(b.guardedLiterals(), func(l literal) bool { return l.node == conclusion.opposite() }) {
				p.strength = byDefault
			}
			p.rules = append(p.rules, p.newRule(b, conclusion))
		}
	}
}

// newRule moves what a head builds into the body, where it can fail.
func (p *premise) newRule(body *conjunction, head literal) rule {
	head.args = slices.Clone(head.args)
	for i, arg := range head.args {
		if arg.isPattern {
			built := newTerm(edn.Value{Kind: edn.Symbol, Text: blankPrefix + "head" + strconv.Itoa(i)})
			body = body.and(&step{op: building, operands: []term{arg}, inputs: variablesOf(*arg.value), result: &built})
			head.args[i] = built
		}
	}
	return rule{body, head, p}
}

func (p *premise) parseFact(form edn.Value) {
	fact := parseSentence(form)
	if isDeclaration(fact.predicate) && (p.strength != monotonic || !isWellDeclared(fact)) {
		refuse(form, "a misused declaration")
	}
	p.fact = &fact
}

func parseSentence(form edn.Value) literal {
	if len(variablesOf(form)) > 0 {
		refuse(form, "a variable in a fact")
	}
	return parseLiteral(form)
}

func isPredicate(t term) bool {
	return isName(*t.value) && !isReserved(t.text) && !isDeclaration(t.text)
}

func isWellDeclared(d literal) bool {
	if d.denied || len(d.args) != declarationArity[d.predicate] {
		return false
	}
	if len(d.args) < 3 {
		return isPredicate(d.args[0]) && isPredicate(d.args[len(d.args)-1])
	}
	p, n, r := d.args[0], d.args[1].value, d.args[2]
	return isPredicate(p) && n.Kind == edn.Int && n.Int >= 1 && (isPredicate(r) || r.text == "genl")
}
