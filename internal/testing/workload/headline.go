package workload

import (
	"fmt"
	"math"
	"os"
	"strconv"
	"strings"
)

// side returns the n whose square grows with the scale.
func (b *builder) side(n int) int { return max(4, int(float64(n)*math.Sqrt(b.scale))) }

func (b *builder) randomGraph(nodes, edges int) {
	for range edges {
		b.tell("edge", b.oneOf("n", nodes), b.oneOf("n", nodes))
	}
}

// reach is the transitive closure of a random graph with cycles.
func reach(b *builder) {
	b.plain("(path ?a ?b)", `
(implies (edge ?a ?b) (path ?a ?b))
(implies (and (edge ?a ?b) (path ?b ?c)) (path ?a ?c))`)
	b.randomGraph(b.side(2000), 3*b.side(2000))
	b.updates = 600
}

// pointsTo is field-sensitive points-to analysis: mutual recursion and three-way joins.
func pointsTo(b *builder) {
	b.plain("(pointsTo ?v ?o)", `
(implies (alloc ?v ?o) (pointsTo ?v ?o))
(implies (and (assign ?v ?w) (pointsTo ?w ?o)) (pointsTo ?v ?o))
(implies (and (store ?b ?w ?f) (pointsTo ?b ?h) (pointsTo ?w ?o)) (heap ?h ?f ?o))
(implies (and (load ?v ?b ?f) (pointsTo ?b ?h) (heap ?h ?f ?o)) (pointsTo ?v ?o))`)
	for module := range b.scaled(500) {
		variable := func() string { return b.oneOf(symbol("v", module)+"x", 250) }
		for i := range 50 {
			b.tell("alloc", variable(), symbol(symbol("o", module)+"x", i))
		}
		for range 230 {
			b.tell("assign", variable(), variable())
		}
		for _, kind := range []string{"load", "store"} {
			for range 45 {
				b.tell(kind, variable(), variable(), b.oneOf("f", 4))
			}
		}
	}
	b.updates = 4000
}

// birds is defaults at scale: defeats, exceptions and standing dilemmas over short derivations.
func birds(b *builder) {
	b.Answer, b.updates = "(travels ?x)", 200_000
	b.Rules = `
(genl sparrow bird) (genl eagle bird) (genl penguin bird)
(exceptWhen (injured ?x) (set/default (implies (bird ?x) (flies ?x))))
(implies (penguin ?x) (not (flies ?x)))
(set/default (implies (heavy ?x) (not (flies ?x))))
(implies (flies ?x) (travels ?x))`
	b.datalog = `
(implies (sparrow ?x) (bird ?x)) (implies (eagle ?x) (bird ?x)) (implies (penguin ?x) (bird ?x))
(implies (penguin ?x) (cannotFly ?x))
(implies (heavy ?x) (mayNotFly ?x))
(implies (and (bird ?x) (unknown (injured ?x)) (unknown (cannotFly ?x))) (flies ?x))
(implies (and (flies ?x) (mayNotFly ?x)) (dilemma ?x))
(implies (flies ?x) (travels ?x))`
	for i := range b.scaled(800_000) {
		bird := symbol("b", i)
		switch roll := b.IntN(10); {
		case roll < 6:
			b.tell("sparrow", bird)
		case roll < 9:
			b.tell("eagle", bird)
		default:
			b.tell("penguin", bird)
		}
		if b.IntN(5) == 0 {
			b.tell("injured", bird)
		}
		if b.IntN(20) == 0 {
			b.tell("heavy", bird)
		}
	}
}

// access is authorisation: nested groups and folders, grants, and a suspension that overrides them.
func access(b *builder) {
	b.plain("(canRead ?u ?r)", `
(implies (memberOf ?u ?g) (within ?u ?g))
(implies (and (within ?u ?g) (subgroup ?g ?h)) (within ?u ?h))
(implies (grant ?g ?r) (opens ?g ?r))
(implies (and (opens ?g ?f) (inside ?r ?f)) (opens ?g ?r))
(implies (and (within ?u ?g) (opens ?g ?r) (unknown (suspended ?u))) (canRead ?u ?r))`)
	users, groups, folders := b.scaled(40_000), b.scaled(4000), b.scaled(10_000)
	forest := func(predicate, prefix string, n int) {
		for i := n / 4; i < n; i++ {
			b.tell(predicate, symbol(prefix, i), b.oneOf(prefix, n/4))
		}
	}
	for u := range 2 * users {
		b.tell("memberOf", symbol("u", u/2), b.oneOf("g", groups))
	}
	forest("subgroup", "g", groups)
	forest("inside", "f", folders)
	for d := range b.scaled(60_000) {
		b.tell("inside", symbol("d", d), b.oneOf("f", folders))
	}
	for range 2 * groups {
		b.tell("grant", b.oneOf("g", groups), b.oneOf("f", folders))
	}
	for _, u := range b.Perm(users)[:users/50] {
		b.tell("suspended", symbol("u", u))
	}
}

// wordNet is the noun hierarchy of WordNet 3.0, by Princeton University, with parts inherited down it.
func wordNet(b *builder) {
	b.plain("(kindOf ?a ?b)", `;; Facts from WordNet 3.0, Copyright 2006 by Princeton University.
(implies (isa ?a ?b) (kindOf ?a ?b))
(implies (and (isa ?a ?b) (kindOf ?b ?c)) (kindOf ?a ?c))
(implies (part ?a ?p) (hasPart ?a ?p))
(implies (and (kindOf ?a ?b) (part ?b ?p)) (hasPart ?a ?p))`)
	data, err := os.ReadFile("/usr/share/wordnet/data.noun")
	if err != nil {
		b.err = fmt.Errorf("wordnet needs Debian's wordnet-base package: %w", err)
		return
	}
	predicates := map[string]string{"@": "isa", "@i": "isa", "%p": "part"}
	for line := range strings.Lines(string(data)) {
		if strings.HasPrefix(line, " ") { // the licence
			continue
		}
		// offset, file, type, word count in hex, two fields a word, pointer count, four fields a pointer | gloss
		entry, _, _ := strings.Cut(line, " | ")
		fields := strings.Fields(entry)
		words, err := strconv.ParseInt(fields[3], 16, 0)
		if err != nil {
			b.err = fmt.Errorf("wordnet synset %s: %w", fields[0], err)
			return
		}
		for pointer := fields[5+2*words:]; len(pointer) >= 4; pointer = pointer[4:] {
			if predicate, ok := predicates[pointer[0]]; ok {
				b.tell(predicate, "s"+fields[0], "s"+pointer[1])
			}
		}
	}
}
