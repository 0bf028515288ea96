package naive

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// Contexts is a knowledge base with contexts. The root has no name. The zero value is empty.
type Contexts struct{ told map[statement]*premise }

// A statement is a premise of a context. Its object is the identity of a premise, or a context that is seen.
type statement struct{ context, verb, object string }

// Apply applies the forms of text as one transaction, unless that would leave some context with refused premises.
func (c *Contexts) Apply(text string) (err error) {
	defer catch(&err)
	next := Contexts{map[statement]*premise{}}
	maps.Copy(next.told, c.told)
	for _, form := range read(text) {
		head, args := split(form)
		retracts := head == "retract" && len(args) == 1
		if retracts {
			form = args[0]
		}
		if s, p := parseStatement(form); retracts {
			delete(next.told, s)
		} else if told := next.told[s]; told == nil || told.strength < p.strength {
			next.told[s] = p
		}
	}
	for _, name := range append(next.Names(), "") {
		newProgram(next.premises(name))
	}
	*c = next
	return nil
}

func parseStatement(form edn.Value) (statement, *premise) {
	s := statement{verb: "tells"}
	switch head, args := split(form); {
	case head == "set/sees" && len(args) == 2:
		return statement{args[0].Text, "sees", args[1].Text}, new(premise)
	case head == "set/in" && len(args) == 2:
		s.context, form = args[0].Text, args[1]
		if head, args = split(form); head == "set/without" && len(args) == 1 {
			s.verb, form = "hides", args[0]
		}
	}
	p := parsePremise(form)
	s.object = p.identity
	return s, p
}

// Names returns the contexts that some premise names, sorted.
func (c *Contexts) Names() []string {
	names := set[string]{}
	for s := range c.told {
		if names.add(s.context); s.verb == "sees" {
			names.add(s.object)
		}
	}
	delete(names, "")
	return slices.Sorted(maps.Keys(names))
}

// In returns the knowledge base that has the premises of a context. It fails if that does not come to an end.
func (c *Contexts) In(context string) (_ *KB, err error) {
	defer catch(&err)
	all := c.premises(context)
	return &KB{all, settle(newProgram(all))}, nil
}

func (c *Contexts) premises(context string, heirs ...string) premises {
	if slices.Contains(heirs, context) {
		panic(refusal{errors.New("contexts see each other")})
	}
	all, parents := premises{}, []string(nil)
	for s, p := range c.told {
		if s.context == context && s.verb == "tells" {
			all[s.object] = p
		} else if s.context == context && s.verb == "sees" {
			parents = append(parents, s.object)
		}
	}
	if parents == nil && context != "" {
		parents = []string{""}
	}
	for _, parent := range parents {
		for identity, p := range c.premises(parent, append(heirs, context)...) {
			if has := all[identity]; c.told[statement{context, "hides", identity}] == nil && (has == nil || has.strength < p.strength) {
				all[identity] = p
			}
		}
	}
	return all
}

// HistoryOfContexts returns a [History] whose forms are spread over the root and a few
// contexts, which come to see each other and to hide what they inherit.
func HistoryOfContexts(seed uint64) (history []string) {
	rng, names := rand.New(rand.NewPCG(seed, 1)), []string{"c1", "c2", "c3", "c4"}
	var bare, placed []string
	for _, text := range History(seed) {
		forms, err := wellFormed(text)
		if err != nil {
			continue
		}
		var edits []string
		tell := func(form string) { edits, placed = append(edits, form), append(placed, form) }
		in := func(form string) string { return "(set/in " + pick(rng, names) + " " + form + ")" }
		for _, form := range forms {
			if head, _ := split(form); head == "retract" {
				edits = append(edits, written(form))
			} else if bare = append(bare, written(form)); rng.IntN(3) > 0 {
				tell(written(form))
			} else {
				tell(in(written(form)))
			}
		}
		for n := rng.IntN(4); n > 0 && len(bare) > 0; n-- {
			switch roll := rng.IntN(10); {
			case roll < 2:
				tell("(set/sees " + pick(rng, names[1:]) + " " + pick(rng, names[:3]) + ")")
			case roll < 5:
				tell(in("(set/without " + pick(rng, bare) + ")"))
			case roll < 7:
				tell(in(pick(rng, bare)))
			default:
				edits = append(edits, "(retract "+pick(rng, placed)+")")
			}
		}
		history = append(history, strings.Join(edits, "\n"))
	}
	return history
}

// wellFormed returns the forms of a transaction, unless one of them is refused for itself.
func wellFormed(text string) (forms []edn.Value, err error) {
	defer catch(&err)
	for _, form := range read(text) {
		if head, args := split(form); head == "retract" && len(args) == 1 {
			parsePremise(args[0])
		} else {
			parsePremise(form)
		}
		forms = append(forms, form)
	}
	return forms, nil
}
