// Package naive is the language as a slow, plain program, and a source of random
// edit histories. Tests compare the engine with it, so it shares only the EDN
// reader with the engine and nothing else may import it.
//
// Every transaction is evaluated from nothing, every round repeats every rule,
// and every join is a nested loop: it suits hundreds of beliefs, not millions.
// Of the language's limits it has only the reader's, and one of its own on rounds.
package naive

import (
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// KB is a knowledge base. The zero KB is empty and ready to use.
type KB struct {
	premises premises
	world    *world
}

// Apply applies the forms of text as one transaction. If it returns an error,
// the transaction was refused and the KB is as it was.
func (kb *KB) Apply(text string) (err error) {
	defer catch(&err)
	next, prog, err := kb.premises.after(text)
	if err == nil {
		*kb = KB{next, settle(prog)}
	}
	return err
}

// Premises returns one form for each premise, at its strength, sorted. Telling
// them to an empty KB, in any order, gives the same beliefs.
func (kb *KB) Premises() []string {
	return sortedOnce(slices.Collect(maps.Values(kb.premises)))
}

// Dump returns the lines of `tms dump`.
func (kb *KB) Dump() []string {
	w := kb.current()
	lines := set[string]{}
	for text, b := range w.believed.byText {
		lines.add("in " + b.class.String() + " " + text)
		if w.standing(b.literal) == Doubtful {
			lines.add("doubtful " + text)
		}
	}
	for text := range w.offered {
		if w.believed.byText[text] == nil {
			lines.add("defeated " + text)
		}
	}
	for _, members := range w.nogoods {
		if w.believed.from(monotonic).hasAll(members) {
			lines.add(line("conflict", members))
		} else {
			lines.add(line("dilemma", members))
		}
	}
	for _, members := range w.failures {
		lines.add(line("failed", members))
	}
	return slices.Sorted(maps.Keys(lines))
}

func (kb *KB) current() *world { return cmp.Or(kb.world, settle(newProgram(nil))) }

// line prints a word and then the sentences, sorted, each once.
func line(word string, sentences []literal) string {
	return strings.Join(append([]string{word}, sortedOnce(sentences)...), " ")
}

// Transactions splits text at each (settle), and prints each part with one form to a line.
func Transactions(text string) (done []string, err error) {
	defer catch(&err)
	open := ""
	for _, form := range read(text) {
		if isSettle(form) {
			done, open = append(done, open), ""
		} else {
			open += written(form) + "\n"
		}
	}
	if open != "" || len(done) == 0 {
		done = append(done, open)
	}
	return done, nil
}

func read(text string) []edn.Value {
	forms, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		panic(refusal{err})
	}
	return forms
}

func readOne(text string) edn.Value {
	forms := read(text)
	if len(forms) != 1 {
		panic(refusal{errors.New("want exactly one form")})
	}
	return forms[0]
}
