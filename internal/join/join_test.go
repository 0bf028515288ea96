package join

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// A world is binary tables of small integers, whose rows are out, default or monotonic.
type world struct {
	store   relation.Store
	tables  map[string]*relation.Table
	classes map[string]map[[2]int64]jtms.Class
}

func newWorld(seed uint64, rows, among int) *world {
	w := &world{tables: map[string]*relation.Table{}, classes: map[string]map[[2]int64]jtms.Class{}}
	w.store.Values = value.NewTable(edn.Limits{})
	random := rand.New(rand.NewPCG(seed, 0))
	for id, name := range []string{"e", "f", "head"} {
		t := new(relation.Table)
		t.Init(&w.store, relation.TableID(id), 2)
		w.tables[name], w.classes[name] = t, map[[2]int64]jtms.Class{}
		for i := 0; i < rows && name != "head"; i++ {
			pair := [2]int64{random.Int64N(int64(among)), random.Int64N(int64(among))}
			c := []jtms.Class{jtms.Out, jtms.Default, jtms.Monotonic, jtms.Monotonic}[random.IntN(4)]
			if row, added := t.Add(w.ids(pair)); added && c != jtms.Out {
				w.store.Net.Believe(t.Node(row), c, jtms.Support{Informant: 1})
				t.Gain(1, c)
				w.classes[name][pair] = c
			}
		}
	}
	return w
}

func (w *world) ids(pair [2]int64) []value.ID {
	return []value.ID{w.store.Values.Int(pair[0]), w.store.Values.Int(pair[1])}
}

func (w *world) pair(args []value.ID) [2]int64 {
	return [2]int64{w.store.Values.Value(args[0]).Int, w.store.Values.Value(args[1]).Int}
}

// compile returns the query of a rule that concludes (head ?a ?c).
func (w *world) compile(t *testing.T, body string) *Query {
	t.Helper()
	forms, err := edn.Parse("(implies (and "+body+") (head ?a ?c))", edn.Limits{})
	var f rule.Form
	if err != nil || rule.Check(&forms[0], &rule.Options{}, &f) != nil {
		t.Fatalf("%s is no body", body)
	}
	b := NewBuilder(len(f.Rule.Vars), Scope{Values: w.store.Values, Intern: true, Table: func(l *rule.Literal) *relation.Table { return w.tables[l.Pred.Text] }})
	b.Items(f.Rule.Branches[0])
	q := b.Conclude(b.Terms(f.Rule.Heads[0].Args))
	q.Into = w.tables["head"]
	return &q
}

// heads is a sink that keeps the strongest class of each conclusion.
type heads struct {
	*world
	got map[[2]int64]jtms.Class
}

func (h heads) Offer(b *Batch) {
	for args := range slices.Chunk(b.Args, 2) {
		h.Postpone(b.Query, args, b.Class)
	}
}

func (h heads) Postpone(_ *Query, args []value.ID, c jtms.Class) {
	h.got[h.pair(args)] = max(h.got[h.pair(args)], c)
}

func (heads) Settled(*Query, jtms.Class) bool { return true }
func (heads) Reindexes(*Query) bool           { return false }

// Each body extends (e ?a ?b) (f ?b ?c), and has a plain twin that gives the class of the rest.
var bodies = map[string]func(w *world, a, b, c int64) jtms.Class{
	"":                                  func(*world, int64, int64, int64) jtms.Class { return jtms.Monotonic },
	"(e ?c ?a)":                         func(w *world, a, _, c int64) jtms.Class { return w.classes["e"][[2]int64{c, a}] },
	"(f ?c 3)":                          func(w *world, _, _, c int64) jtms.Class { return w.classes["f"][[2]int64{c, 3}] },
	"(evaluate ?s (+ ?a ?b)) (< ?s ?c)": func(_ *world, a, b, c int64) jtms.Class { return when(a+b < c) },
	"(unknown (e ?c ?b))":               func(w *world, _, b, c int64) jtms.Class { return when(w.classes["e"][[2]int64{c, b}] == jtms.Out) },
	"(agg/count ?n (e ?c _)) (> ?n 3)": func(w *world, _, _, c int64) jtms.Class {
		count := 0
		for pair := range w.classes["e"] {
			if pair[0] == c {
				count++
			}
		}
		return when(count > 3)
	},
}

func when(holds bool) jtms.Class {
	if holds {
		return jtms.Monotonic
	}
	return jtms.Out
}

func TestEveryWayToJoinAgreesWithNestedLoops(t *testing.T) {
	for seed, size := range [][2]int{{6, 4}, {60, 12}, {500, 30}} {
		for rest, classOf := range bodies {
			w, want := newWorld(uint64(seed), size[0], size[1]), map[[2]int64]jtms.Class{}
			for e, ce := range w.classes["e"] {
				for f, cf := range w.classes["f"] {
					if e[1] != f[0] {
						continue
					}
					if head, c := [2]int64{e[0], f[1]}, min(ce, cf, classOf(w, e[0], e[1], f[1])); c > want[head] {
						want[head] = c
					}
				}
			}
			q := w.compile(t, "(e ?a ?b) (f ?b ?c) "+rest)
			for way, run := range map[string]func(*Runner, heads){
				"forwards": func(r *Runner, _ heads) {
					f := q.Forward(r, jtms.Monotonic)
					f.All()
					f.Close()
				},
				"from rows": func(r *Runner, _ heads) {
					f := q.Forward(r, jtms.Monotonic)
					f.From(1, w.tables["f"].Beliefs())
					f.Close()
				},
				"backwards": func(r *Runner, h heads) {
					for i := range int64(size[1] * size[1]) {
						args := w.ids([2]int64{i / int64(size[1]), i % int64(size[1])})
						if _, c := q.Strongest(r, args, jtms.Out, jtms.Monotonic); c != jtms.Out {
							h.Postpone(q, args, c)
						}
					}
				},
				"for a visitor": func(r *Runner, h heads) {
					q.All(r, Search{Visit: func(x *Match) bool {
						c := jtms.Monotonic
						for _, n := range x.Nodes() {
							c = min(c, w.store.Net.Class(n))
						}
						h.Postpone(q, x.key(q.Args(Head)), c)
						return true
					}})
				},
			} {
				h := heads{w, map[[2]int64]jtms.Class{}}
				r := NewWriter(&w.store, limit.Limits{}.OrDefault(), nil, h, 2)
				r.Begin(t.Context())
				run(r, h)
				if !maps.Equal(h.got, want) {
					t.Errorf("%d rows, %q, %s: %d conclusions, want %d", size[0], rest, way, len(h.got), len(want))
				}
			}
		}
	}
}

func TestThePlanStartsFromTheSelectiveLiteral(t *testing.T) {
	w := newWorld(1, 2000, 100)
	r := NewWriter(&w.store, limit.Limits{}.OrDefault(), nil, heads{w, map[[2]int64]jtms.Class{}}, 1)
	r.Begin(t.Context())
	f := w.compile(t, "(e ?a ?b) (e ?b ?c) (f ?c 7)").Forward(r, jtms.Monotonic)
	f.All()
	var got []string
	_, order := f.Close()
	for _, item := range order.Items() {
		got = append(got, item.Source.String())
	}
	if want := "[(f ?c 7) (e ?b ?c) (e ?a ?b)]"; fmt.Sprint(got) != want {
		t.Errorf("the order is %v, want %s", got, want)
	}
}

func TestACancelledJoinStopsWithinAPoll(t *testing.T) {
	w := newWorld(1, 2000, 100)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	r := NewReader(&w.store, limit.Limits{}.OrDefault(), nil)
	r.Begin(ctx)
	ended := w.compile(t, "(e ?a _) (f _ ?c)").All(r, Search{Visit: func(*Match) bool {
		cancel()
		return true
	}})
	if ended || !errors.Is(r.Err(), context.Canceled) || r.Work() > 2*tuning.PollEvery {
		t.Errorf("ran to the end: %t, with error %v, after %d rows", ended, r.Err(), r.Work())
	}
}
