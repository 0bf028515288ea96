package workload

import (
	"fmt"
	"strconv"
	"strings"
)

// numeric computes and tests integers and floats for every fact.
func numeric(b *builder) {
	b.Answer = "(large ?o ?gross)"
	b.Rules = `
(implies (and (order ?o ?units ?price) (> ?units 0) (evaluate ?net (* ?units ?price))) (net ?o ?net))
(implies (and (net ?o ?net) (evaluate ?gross (+ (* ?net 1.2) 5)) (>= ?gross 10000)) (large ?o ?gross))`
	for i := range b.scaled(500_000) {
		b.tell("order", symbol("o", i), b.oneOf("", 50), b.oneOf("", 1000))
	}
}

// groups aggregates a million members, spread over about n groups.
func groups(n int) func(*builder) {
	return func(b *builder) {
		b.Answer = "(summary ?g ?count ?sum ?min)"
		b.Rules = `
(implies (and (group ?g)
              (agg/count ?count (member ?g _ _))
              (agg/sum ?sum ?v (member ?g _ ?v))
              (agg/min ?min ?v (member ?g _ ?v)))
         (summary ?g ?count ?sum ?min))`
		count := min(n, b.scaled(n))
		for i := range b.scaled(1_000_000) {
			b.tell("group", symbol("g", i%count))
			b.tell("member", symbol("g", i%count), symbol("m", i), b.oneOf("", 1_000_000))
		}
	}
}

// transitive closes a chain of 2,000 links by declaration.
func transitive(b *builder) {
	b.Answer, b.Rules, b.updates = "(before ?a ?b)", "(transitive before)", 10
	for i := range b.side(2000) {
		b.tell("before", symbol("n", i), symbol("n", i+1))
	}
}

// tied gives one functional key 10,000 values of equal strength.
func tied(b *builder) {
	b.Answer = "(colour ?x ?v)"
	b.Rules = "(functional colour)\n(set/default (implies (reported ?x ?v) (colour ?x ?v)))"
	for i := range b.scaled(10_000) {
		b.tell("reported", "car", symbol("v", i))
	}
}

// taxonomy is a random tree of genl edges, each kind a predicate, with instances.
func taxonomy(b *builder) {
	b.Answer, b.updates = "(k0 ?x)", 4000
	kinds := b.scaled(100_000)
	for i := range kinds {
		b.tell("genl", symbol("k", i+1), b.oneOf("k", i+1))
	}
	for i := range kinds {
		b.tell(b.oneOf("k", kinds), symbol("x", i))
	}
}

// defeats has three ranked sources that mostly disagree on each key.
func defeats(b *builder) {
	b.Answer, b.Rules = "(setting ?k ?v)", "(functional setting)"
	for rank := 1; rank <= 3; rank++ {
		b.Rules += fmt.Sprintf("\n(set/priority %d (implies (source%[1]d ?k ?v) (setting ?k ?v)))", rank)
		for i := range b.scaled(300_000) {
			b.tell(symbol("source", rank), symbol("k", i), strconv.Itoa(b.IntN(10)))
		}
	}
}

// policies has 6,000 rules that differ only in their constants, each with an exception and a count.
func policies(b *builder) {
	b.Answer = "(must ?x ?p)"
	var rules strings.Builder
	count := b.scaled(6000)
	for i := range count {
		fmt.Fprintf(&rules, `
(exceptWhen (exempt ?x p%d) (implies (has ?x kind k%[1]d) (must ?x p%[1]d)))
(implies (agg/count ?n (has _ kind k%[1]d)) (size k%[1]d ?n))`, i)
	}
	b.Rules = rules.String()
	for i := range b.scaled(150_000) {
		thing, kind := symbol("x", i), b.IntN(count)
		b.tell("has", thing, "kind", symbol("k", kind))
		if i%3 == 0 {
			b.tell("exempt", thing, symbol("p", kind))
		}
	}
}

// partition has 170 kinds that are all disjoint, and two sources that give each thing a kind.
func partition(b *builder) {
	b.Answer = "(k0 ?x)"
	var rules strings.Builder
	kinds := b.side(170)
	for i := range kinds {
		fmt.Fprintf(&rules, "\n(implies (known ?x k%d) (k%[1]d ?x))\n(set/default (implies (guessed ?x k%[1]d) (k%[1]d ?x)))", i)
		for j := range i {
			fmt.Fprintf(&rules, "\n(disjoint k%d k%d)", i, j)
		}
	}
	b.Rules = rules.String()
	things := b.scaled(300_000)
	for range things / 2 {
		b.tell("known", b.oneOf("x", things), b.oneOf("k", kinds))
		b.tell("guessed", b.oneOf("x", things), b.oneOf("k", kinds))
	}
}

// invoices sums exact prices by order, and averages those sums by customer.
func invoices(b *builder) {
	b.Answer = "(spends ?c ?mean)"
	b.Rules = `
(implies (and (order ?o _) (agg/sum ?total ?v (and (line ?o _ ?units ?price) (evaluate ?v (* ?units ?price))))) (total ?o ?total))
(implies (and (order _ ?c) (agg/avg ?mean ?v (and (order ?o ?c) (total ?o ?v)))) (spends ?c ?mean))`
	orders := b.scaled(100_000)
	for i := range orders {
		b.tell("order", symbol("o", i), b.oneOf("c", orders/4))
	}
	for i := range 5 * orders {
		b.tell("line", b.oneOf("o", orders), strconv.Itoa(i), b.oneOf("", 9), fmt.Sprintf("%d.%02dM", b.IntN(100), b.IntN(100)))
	}
}

// dilemmas has 10,000 that share no sentence.
func dilemmas(b *builder) {
	b.Answer = "(pacifist ?x)"
	b.Rules = `
(set/default (implies (quaker ?x) (pacifist ?x)))
(set/default (implies (republican ?x) (not (pacifist ?x))))`
	for i := range b.scaled(10_000) {
		b.tell("quaker", symbol("p", i))
		b.tell("republican", symbol("p", i))
	}
}

// idleBirds is birds with 3,000 more rules, each in a stratum of its own, that no fact reaches.
func idleBirds(b *builder) {
	birds(b)
	var idle strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&idle, "\n(implies (and (dormant ?x) (unknown (idle%d ?x))) (idle%d ?x))", i, i+1)
	}
	b.Rules, b.datalog = b.Rules+idle.String(), ""
}
