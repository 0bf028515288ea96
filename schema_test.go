package tms_test

import (
	"strings"
	"testing"

	"github.com/tms/tms"
)

const ownsSchema = "(set/schema (owns [person :symbol] [count :int] [note :string :optional]))\n"

func TestWhatDoesNotFitASchemaIsRefusedInAnyOrder(t *testing.T) {
	for text, want := range map[string]string{
		`(owns ann 1)`:                                                          "owns has 2 arguments here, but the schema of owns (s:1) has 3",
		`(owns "ann" 1 nil)`:                                                    `"ann" does not fit [person :symbol] in the schema of owns (s:1); write ann`,
		`(not (owns ann 1.5 nil))`:                                              "1.5 does not fit [count :int]",
		`(owns ann nil nil)`:                                                    "make the column [count :int :optional]",
		`(implies (owns ?p _) (q ?p))`:                                          "t:1:11: owns has 2 arguments",
		`(implies (q ?p) (owns ?p))`:                                            "owns has 1 argument",
		`(nogood (owns :ann _ _))`:                                              ":ann does not fit [person :symbol]",
		`(implies (owns ?p ?p _) (q ?p))`:                                       "?p can never be both [person :symbol]",
		`(implies (owns ?p ?n _) (owns ?n ?p nil))`:                             "?n can never be both",
		`(implies (and (owns ?p _ _) (unknown (owns _ ?p _))) (q ?p))`:          "?p can never be both",
		`(implies (and (owns ?p _ _) (not= ?p "ann")) (q ?p))`:                  `of the kind of "ann"`,
		`(implies (and (owns _ ?n _) (str/includes? ?n "1")) (q ?n))`:           "a string for str/includes?",
		`(implies (and (owns ?p _ _) (evaluate ?m (+ ?p 1))) (q ?m))`:           "a number or an instant for +",
		`(implies (and (q ?p) (evaluate ?n (str ?p))) (owns ?p ?n nil))`:        "a string from str",
		`(implies (agg/sum ?n ?p (owns ?p _ _)) (q ?n))`:                        "a number for agg/sum",
		`(set/schema (has [person :string] [n :int] [s :any])) (genl owns has)`: "make their schemas agree",
		`(set/schema (owns [person :any]))`:                                     "owns has another schema",
		`(set/schema :closed) (implies (onws ?p _ _) (q ?p))`:                   "did you mean owns?",
	} {
		schema, other := tms.Tell(ownsSchema).From("s"), tms.Tell(text).From("t")
		for _, order := range [][]tms.Edit{{schema, other}, {other, schema}} {
			_, err := must(tms.New(tms.Options{})).Apply(t.Context(), order...)
			fails(t, err, want)

			e := must(tms.New(tms.Options{}))
			if _, err = e.Apply(t.Context(), order[0]); err == nil {
				before := exported(t, e)
				_, err = e.Apply(t.Context(), order[1])
				fails(t, err, want)
				same(t, exported(t, e), before)
			}
		}
	}
}

func TestASchemaChangesNoBelief(t *testing.T) {
	const program = `(owns ann 2 nil) (owns bob 99999999999999999999 "x") (genl rich known)
		(implies (and (owns ?p ?n ?s) (< 2.5 ?n) (not= ?s nil)) (rich ?p))
		(implies (and (agg/count ?c (owns ?x _ _)) (agg/max ?m ?x (owns _ ?x _)) (known _) (genl _ _)) (stats ?c ?m))`
	with, without := loaded(t, tms.Options{}, ownsSchema+"(set/schema :closed)"+program), loaded(t, tms.Options{}, program)
	same(t, dump(t, with.View), dump(t, without.View))
	same(t, must(with.Summary(t.Context())), must(without.Summary(t.Context())))
	same(t, len(must(with.Check(t.Context(), tms.CheckOptions{})).Lints), len(must(without.Check(t.Context(), tms.CheckOptions{})).Lints))
	same(t, exported(t, loaded(t, tms.Options{}, exported(t, with))), exported(t, with))
	same(t, strings.Contains(exported(t, with), ownsSchema), true)
}

func TestASchemaIsRetractedLikeAnyPremise(t *testing.T) {
	e := loaded(t, tms.Options{}, ownsSchema+"(set/schema :closed) (implies (owns ?p _ _) (q ?p)) (implies (q ?p) (r ?p))")
	for _, needed := range []string{ownsSchema, "(implies (owns ?p _ _) (q ?p))"} {
		_, err := e.Apply(t.Context(), tms.Retract(needed))
		fails(t, err, "has no schema and no rule concludes it")
	}
	must(e.Apply(t.Context(), tms.Tell("(owns 1) (retract (owns 1))")))
	_, undo, err := e.TransactWithUndo(t.Context(), tms.Retract(ownsSchema+"(set/schema :closed)"), tms.Tell("(owns 1)"))
	same(t, err, nil)
	must(e.Apply(t.Context(), undo))
	_, err = e.Apply(t.Context(), tms.Tell("(owns 1)"))
	fails(t, err, "owns has 1 argument")
	must(e.Replace(t.Context(), tms.Text("new.edn", "(set/schema (owns [n :int])) (owns 1)")))
	same(t, exported(t, e), "(set/schema (owns [n :int]))\n(owns 1)\n")
}

func TestMalformedSchemas(t *testing.T) {
	for text, want := range map[string]string{
		"(set/schema)":                         "needs a predicate",
		"(set/schema (p name))":                "name is not a column",
		"(set/schema (p [1 :int]))":            "cannot name a column",
		"(set/schema (p [a :text]))":           "use one of :string",
		"(set/schema (p) (q))":                 "a set/schema of its own",
		"(set/schema (p) :total :no-total)":    "contradict",
		"(set/schema (genl [a :any]))":         "cannot have a schema",
		"(set/default (set/schema :closed))":   "no strength",
		"(set/shema :closed)":                  "did you mean set/schema?",
		"(implies (set/schema :closed) (p 1))": "reserved word",
	} {
		_, err := must(tms.New(tms.Options{})).Apply(t.Context(), tms.Tell(text))
		fails(t, err, want)
	}
}

func TestASchemaIsStored(t *testing.T) {
	eachDatabase(t, func(t *testing.T, db testDB) {
		must(db.open(t).Apply(t.Context(), tms.Tell(ownsSchema)))
		_, err := db.open(t).Apply(t.Context(), tms.Tell("(owns 1)"))
		fails(t, err, "owns has 1 argument")
		must(db.open(t).Apply(t.Context(), tms.Retract(strings.ReplaceAll(ownsSchema, "person", `"person"`)), tms.Tell("(owns 1)")))
		same(t, db.stored(t), []string{"in monotonic (owns 1)"})
	})
}
