package naive

import (
	"errors"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// History returns a random edit history that depends on the seed alone: a first
// load and then small transactions, each a text with one form to a line. A few
// must be refused, which [KB.Apply] tells; the later ones go on without them.
//
// Consecutive seeds take the themes of grammar.txt in turn.
func History(seed uint64) []string {
	rng := rand.New(rand.NewPCG(seed, 0))
	themes := fullGrammar["$Theme"]
	a := author{rng: rng, grammar: fullGrammar.narrowed(rng), theme: themes[seed%uint64(len(themes))]}
	a.stray = pick(rng, []int{0, 10, 25})

	history := []string{a.transaction(pick(rng, []int{8, 16, 24, 36}), a.tell)}
	for range 14 {
		if a.chance(6) {
			history = append(history, a.refusedTransaction())
		}
		history = append(history, a.transaction(pick(rng, []int{1, 1, 1, 2, 4}), a.edit))
	}
	return history
}

// An author writes one history.
type author struct {
	rng     *rand.Rand
	grammar grammar
	theme   string
	stray   int // the percentage of forms drawn from all themes

	told      premises
	retracted []*premise
	cyclic    []string // edits that were passed over because they closed a cycle
}

func (a *author) chance(percent int) bool { return a.rng.IntN(100) < percent }

// transaction joins size edits, passing over those that would be refused.
func (a *author) transaction(size int, edit func() string) string {
	var text strings.Builder
	for tries := 0; size > 0 && tries < 200; tries++ {
		forms := edit() + "\n"
		told, _, err := a.told.after(forms)
		if err == nil {
			a.told, size = told, size-1
			text.WriteString(forms)
		} else if errors.Is(err, errCycle) {
			a.cyclic = append(a.cyclic, forms)
		}
	}
	return text.String()
}

// ends returns the error that stops a program's settle, or nil.
func ends(p *program) (err error) {
	defer catch(&err)
	believe(p)
	return nil
}

// refusedTransaction hides one fault among sound edits, which must then leave no trace.
func (a *author) refusedTransaction() string {
	before := a.told
	defer func() { a.told = before }()
	text := a.transaction(a.rng.IntN(3), a.edit)
	for {
		fault := a.expand("$Fault") + "\n"
		if len(a.cyclic) > 0 && a.chance(60) {
			fault = pick(a.rng, a.cyclic)
		}
		refused := text + fault + a.transaction(a.rng.IntN(2), a.tell)
		if _, prog, err := before.after(refused); err != nil || ends(prog) != nil {
			return refused
		}
		a.told, text = before, ""
	}
}

func (a *author) expand(template string) string {
	return a.grammar.expand(a.rng, template, map[string]string{})
}

func (a *author) tell() string {
	theme := a.theme
	if a.chance(a.stray) {
		theme = "$Theme"
	}
	form := readOne(a.expand(theme))
	a.shuffle(form)
	return written(form)
}

// shuffle reorders the items of every `and` in place.
func (a *author) shuffle(form edn.Value) {
	head, args := split(form)
	if head == "and" {
		a.rng.Shuffle(len(args), func(i, j int) { args[i], args[j] = args[j], args[i] })
	}
	for _, arg := range args {
		a.shuffle(arg)
	}
}

func (a *author) edit() string {
	if len(a.told) < 6 {
		return a.tell()
	}
	p := a.told[pick(a.rng, slices.Sorted(maps.Keys(a.told)))]
	switch roll := a.rng.IntN(100); {
	case roll < 32:
		a.retracted = append(a.retracted, p)
		return a.retract(p)
	case roll < 40:
		return a.retract(p) + "\n" + a.atAnyStrength(p)
	case roll < 43:
		return a.retract(p) + "\n" + p.source
	case roll < 49:
		return a.atAnyStrength(p)
	case roll < 52:
		form := a.tell()
		return form + "\n(retract " + form + ")"
	case roll < 54:
		return "(retract " + a.tell() + ")"
	case roll < 64 && len(a.retracted) > 0:
		return pick(a.rng, a.retracted).source
	}
	return a.tell()
}

func (a *author) retract(p *premise) string {
	return "(retract " + pick(a.rng, []string{p.source, respelt(p)}) + ")"
}

func (a *author) atAnyStrength(p *premise) string {
	return a.grammar.expand(a.rng, "$Retold", map[string]string{"$Form1": respelt(p)})
}

// respelt prints the same premise with other names for its variables and no set/ wrappers.
func respelt(p *premise) string {
	u := unwrap(readOne(p.source))
	form := u.core
	for _, exception := range slices.Backward(u.exceptions) {
		form = list("exceptWhen", exception.Items[1], form)
	}
	return written(renamed(form, func(name string) string {
		if name == "_" {
			return name
		}
		return name + "2"
	}))
}
