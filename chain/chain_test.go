package chain

import (
	"slices"
	"testing"

	"github.com/tms/tms/internal/join"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/limit"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A bench is a program whose gate believes whatever is offered.
type bench struct {
	*Program
	*Chainer
	Gate
	questioned []jtms.Node
}

func newBench(t *testing.T) *bench {
	b := &bench{Program: NewProgram(value.NewTable(edn.Limits{}), limit.Limits{}, nil)}
	b.Chainer = NewChainer(b.Program, b, 1)
	b.Runner.Begin(t.Context())
	return b
}

func (b *bench) relation(name string, arity int) *Relation {
	return b.Relation(b.Predicate(b.Values.Intern(&edn.Value{Kind: edn.Symbol, Text: name})), arity, false)
}

func (b *bench) ids(ints ...int64) (ids []value.ID) {
	for _, i := range ints {
		ids = append(ids, b.Values.Int(i))
	}
	return ids
}

func (b *bench) tell(rel *Relation, c jtms.Class, ints ...int64) {
	row, _ := rel.Add(b.ids(ints...))
	b.Facts.Tell(rel, row, relation.NewPremise(c, 0, 1))
}

// rule adds head(first, last) ← reads[0](first, x1), reads[1](x1, x2), …, unless absent(first, last).
func (b *bench) rule(head, absent *Relation, reads ...*Relation) *Rule {
	pr, q, ends := &Premise{Form: new(rule.Rule)}, join.NewBuilder(len(reads)+1, join.Scope{}), []join.Reg{0, join.Reg(len(reads))}
	b.AddPremise(pr)
	for i, rel := range reads {
		q.Literal(rel.Table, join.Consecutive(i, 2))
	}
	if absent != nil {
		q.Absence(absent.Table, ends)
	}
	return b.AddRule(&Rule{Query: q.Conclude(ends), Premise: pr, Strength: jtms.Monotonic, Head: head})
}

func (b *bench) believe(rel *Relation, row relation.Row, c jtms.Class, s jtms.Support) {
	if n := rel.Node(row); b.Store.Net.Class(n) == jtms.Out {
		b.Store.Net.Believe(n, c, s)
		rel.Gain(1, c)
		b.Agenda.Announce(rel, c, []relation.Row{row})
	}
}

func (b *bench) Offer(r *Rule, batch *join.Batch) {
	for i := range batch.Len {
		row, _ := r.Head.Add(batch.Args[2*i:][:2])
		b.believe(r.Head, row, batch.Class, jtms.Support{Informant: r.ID, Antecedents: batch.Antecedents[i*r.Literals():][:r.Literals()]})
	}
}

func (b *bench) Question(n jtms.Node, _ *Rule) bool { return b.Audit(n) }

func (b *bench) Audit(n jtms.Node) bool {
	b.questioned = append(b.questioned, n)
	return true
}

// run empties the agenda, commits, and returns the class of each task.
func (b *bench) run() (classes []jtms.Class) {
	b.Agenda.Schedule()
	for t := b.Agenda.Next(); t != nil; t = b.Agenda.Next() {
		switch classes = append(classes, t.Class); t.Work {
		case Supporting:
			for _, row := range t.Rows {
				b.believe(t.Relation, row, t.Class, jtms.Support{Informant: Told})
			}
		case Joining:
			b.Join(t, func(int) {})
		default:
			b.Review(t)
		}
		b.Agenda.Done(t)
	}
	b.Agenda.End()
	b.Commit()
	return classes
}

func (b *bench) node(rel *Relation, ints ...int64) jtms.Node {
	row, _ := rel.Find(b.ids(ints...))
	return rel.Node(row)
}

func TestTheAgendaRunsStrongerWorkFirst(t *testing.T) {
	b := newBench(t)
	e, p := b.relation("e", 2), b.relation("p", 2)
	b.rule(p, nil, e)
	b.tell(e, jtms.Default, 1, 2)
	b.tell(e, jtms.Default+5, 2, 3)
	b.tell(e, jtms.Monotonic, 3, 4)
	classes := slices.Compact(b.run())
	if want := []jtms.Class{jtms.Monotonic, jtms.Default + 5, jtms.Default}; !slices.Equal(classes, want) {
		t.Errorf("the classes came in the order %v, want %v", classes, want)
	}
	if got := b.Store.Net.Class(b.node(p, 2, 3)); got != jtms.Default+5 {
		t.Errorf("a conclusion has class %v, and not its antecedent's", got)
	}
}

func TestChainingJoinsOnlyWhatHasChanged(t *testing.T) {
	b := newBench(t)
	e, p := b.relation("e", 2), b.relation("p", 2)
	b.rule(p, nil, e)
	step := b.rule(p, nil, e, p).Premise
	for i := range int64(100) {
		b.tell(e, jtms.Monotonic, i, i+1)
	}
	b.run()
	loaded := step.Fired
	b.tell(e, jtms.Monotonic, -1, 97)
	b.run()
	if p.Len() != 5050+4 || step.Fired-loaded != 3 {
		t.Errorf("%d paths, and the edit fired %d times; want 5054 and 3", p.Len(), step.Fired-loaded)
	}
}

func TestAReviewQuestionsJustWhatANewBlockerShuts(t *testing.T) {
	b := newBench(t)
	e, p, q := b.relation("e", 2), b.relation("p", 2), b.relation("q", 2)
	r := b.rule(p, q, e)
	b.tell(e, jtms.Monotonic, 1, 2)
	b.tell(e, jtms.Monotonic, 3, 4)
	b.run()
	b.tell(q, jtms.Monotonic, 3, 4)
	b.tell(q, jtms.Monotonic, 5, 6)
	b.run()
	if want := []jtms.Node{b.node(p, 3, 4)}; !slices.Equal(b.questioned, want) {
		t.Errorf("questioned %v, want %v", b.questioned, want)
	}
	for pair, want := range map[[2]int64]jtms.Informant{{1, 2}: r.ID, {3, 4}: Told} {
		row, _ := p.Find(b.ids(pair[:]...))
		if s, c := b.Strongest(p, row, jtms.Monotonic); s.Informant != want || (c == jtms.Out) != (want == Told) {
			t.Errorf("%v has support %v at class %v", pair, s, c)
		}
	}
}

func TestARollbackRestoresTheCatalogue(t *testing.T) {
	b := newBench(t)
	e, p := b.relation("e", 2), b.relation("p", 2)
	first, second := b.rule(p, nil, e), b.rule(p, nil, e, p)
	b.tell(e, jtms.Monotonic, 1, 2)
	b.run()

	b.RemovePremise(first.Premise)
	b.Unwire()
	if !slices.Contains(b.questioned, b.node(p, 1, 2)) || len(p.Concluders) != 1 {
		t.Errorf("a removal audited %v, and left %d rules", b.questioned, len(p.Concluders))
	}
	added := b.relation("added", 2)
	b.rule(p, nil, added)
	b.Agenda.End()
	b.Rollback()
	if !slices.Equal(p.Concluders, []*Rule{first, second}) || first.Removed() || len(e.Triggers) != 2 || len(added.Predicate.Relations) > 0 {
		t.Errorf("a rollback left the rules %v", p.Concluders)
	}
}

func TestARowOutlivesItsSupportByOneCommit(t *testing.T) {
	b := newBench(t)
	e := b.relation("e", 2)
	row, _ := e.Add(b.ids(1, 2))
	b.Garbage.MayFree(e.Node(row))
	for _, want := range []int{1, 0} {
		b.run()
		if e.Len() != want {
			t.Errorf("%d rows, want %d", e.Len(), want)
		}
	}
	b.Garbage.Sweep()
	if predicates := slices.Collect(b.Predicates()); len(predicates) > 0 {
		t.Errorf("a sweep left %d predicates that nothing uses", len(predicates))
	}
}
