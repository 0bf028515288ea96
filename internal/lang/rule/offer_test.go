package rule

import (
	"strings"
	"testing"

	"github.com/tms/tms/internal/store/value"
)

func TestOnlyWhatKeepsOrderMayComeBetweenAValueAndItsOffer(t *testing.T) {
	for body, fault := range map[string]string{
		"(c ?a ?d) (e ?a ?b)": "",
		"(c ?a ?c) (e ?a ?b ?w) (evaluate ?d (+ ?c (* ?w -2)))":              "",
		"(c ?a ?c) (c ?b ?w) (evaluate ?m (+ ?c ?w)) (evaluate ?d (+ ?m 1))": "",
		"(c ?a ?c) (e ?a ?b ?w) (evaluate ?d (max ?c ?w)) (> 9 ?d)":          "",
		"(c ?a ?d) (e ?a ?b ?w) (not (>= (+ ?d ?w) 9)) (unknown (x ?b))":     "",

		"(c ?a 0) (e ?a ?b ?d)":                                 "one value",
		"(c ?a _) (e ?a ?b ?d)":                                 "does not take",
		"(c ?a ?d) (e ?d ?b)":                                   "joins on",
		"(c ?a ?d) (e ?a {:k [?b ?d]})":                         "joins on",
		"(c ?a ?d) (evaluate ?b (+ ?d 1))":                      "another argument",
		"(c ?a ?c) (e ?a ?b) (evaluate ?d (* ?c 2))":            "something else",
		"(c ?a ?c) (e ?a ?b) (evaluate ?d (min ?c 2))":          "something else",
		"(c ?a ?d) (e ?a ?b) (unknown (x ?d))":                  "something else",
		"(c ?a ?d) (e ?a ?b ?w) (evaluate ?d (+ ?w 1))":         "equality",
		"(c ?a ?d) (e ?a ?b ?w) (evaluate [?d] ?w)":             "equality",
		"(c ?a ?d) (e ?a ?b) (> ?d 2)":                          "good side",
		"(c ?a ?d) (e ?a ?b) (not= ?d 2)":                       "good side",
		"(c ?a ?c) (c ?b ?w) (evaluate ?d (+ ?c ?w)) (< ?c ?w)": "good side",
	} {
		r := accept(t, "(implies (and "+body+") (c ?b ?d))", &Options{}).Rule
		_, err := r.CheckOffer(r.Concluding(r.Branches[0], 0, true), 0, value.Min, func(l *Literal) bool { return l.Pred.Text == "c" })
		if (err == nil) != (fault == "") || err != nil && !strings.Contains(err.Error(), fault) {
			t.Errorf("%s gives %v, want %q", body, err, fault)
		}
	}
}

func TestPatternsThatMatchAlikeAreOnePremise(t *testing.T) {
	key := func(pattern string) string { return accept(t, "(implies (p "+pattern+") (q))", &Options{}).Rule.Key }
	if a, b := key("{:a [f ?x] :b ?y}"), key("{:b ?u :a (f ?v)}"); a != b {
		t.Errorf("%s and %s differ", a, b)
	}
	seen := map[string]string{}
	for _, pattern := range []string{"[?x ?y]", "[?x ?x]", "[?x & ?y]", "[[?x] ?y]", "{:a ?x}", "[:a ?x]", "{:b ?x}", "[?x {:a 1}]", "[?x {:a 2}]"} {
		if other, twice := seen[key(pattern)]; twice {
			t.Errorf("%s and %s are one premise", pattern, other)
		}
		seen[key(pattern)] = pattern
	}
}
