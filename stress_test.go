package tms_test

import (
	"context"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"runtime"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/dbtest"
	"github.com/tms/tms/profile"
)

var (
	crowds    = flag.Uint64("crowds", 12, "how many engines TestEveryAnswerOfACrowdedEngine crowds")
	firstSeed = flag.Uint64("seed", 0, "the seed of the first")
)

// A crowd is writers and readers on one engine. They note what they did and saw, and it is judged once they have
// ended. The seed fixes what each goroutine tries, but not how they interleave.
type crowd struct {
	*world
	t      *testing.T
	e      *tms.Engine
	stored bool

	mu        sync.Mutex
	writes    map[uint64]write // by the version that each made
	sightings []sighting
	heard     []hearing
	cancelled int
}

// A write can be made again, on an engine that has had the same ones before it.
type write struct {
	what    string
	make    func(context.Context, *tms.Engine) (tms.Outcome, error)
	changes []string // nil unless they were listed
}

// A standpoint is where a question is asked: in a version, after some steps.
type standpoint struct {
	view  tms.View
	steps []step
}

func (at standpoint) inContext() bool {
	return slices.ContainsFunc(at.steps, func(s step) bool { return s.context != "" })
}

// A step is a context to enter, or else an edit that is not kept.
type step struct{ context, edit string }

// A sighting is an answer, which must be right for one of some versions.
type sighting struct {
	first, last uint64
	steps       []step
	question
	answer string
}

// A hearing is all that a subscription was told of the versions after one, up to another.
type hearing struct {
	since, until uint64
	updates      map[uint64][]string
}

func TestEveryAnswerOfACrowdedEngine(t *testing.T) {
	seen := map[string]int{}
	for seed := *firstSeed; seed < *firstSeed+*crowds && !t.Failed(); seed++ {
		c := &crowd{t: t, world: newWorld(seed), stored: seed%4 == 2, writes: map[uint64]write{}}
		c.run(seed)
		c.judge()
		if t.Failed() {
			t.Fatalf("go test -run %s -seed %d -crowds 1", t.Name(), seed)
		}
		tally := c.e.Tally()
		for what, n := range map[string]int{
			"made in place": tally.InPlace, "made apart": tally.Apart, "given way": tally.GaveWay, "folded": tally.Folded, "merged": tally.Merged,
			"flattened": tally.Flattened, "flattened aside": tally.Aside, "cancelled": c.cancelled, "answered": len(c.sightings), "heard": len(c.heard),
		} {
			seen[what] += n
		}
	}
	t.Log(seen)
	for what, n := range seen {
		if n == 0 && *crowds >= uint64(len(sides)) {
			t.Errorf("nothing was %s", what)
		}
	}
}

func (c *crowd) run(seed uint64) {
	o := worldOptions
	if o.Shared = seed%2 == 1; c.stored {
		c.e = must(tms.Open(c.t.Context(), connect(c.t, dbtest.New(c.t, "sqlite")).Database, o))
	} else {
		c.e = must(tms.New(o))
	}
	first := telling("ballast", c.ballast)
	c.wrote(must(first.make(c.t.Context(), c.e)), first)
	s, doubling := must(c.e.Snapshot(c.t.Context())), telling("ballast", "(doubled)")
	c.write(c.t.Context(), doubling) // in a layer as large as what is below, which is still being flattened as the others start
	s.Close()
	// Each turn of a writer lets the others take some, so that none of them starves or floods.
	turns := make(chan struct{}, 4)
	var writers, others sync.WaitGroup
	for id := range uint64(2) {
		writers.Go(func() {
			w := writer{crowd: c, Rand: rand.New(rand.NewPCG(seed, id))}
			for range c.turns {
				w.act()
				for range w.IntN(4) {
					turns <- struct{}{}
				}
			}
		})
	}
	for id := range uint64(3) {
		others.Go(func() {
			r := reader{crowd: c, Rand: rand.New(rand.NewPCG(seed, 10+id))}
			for range turns {
				r.act()
			}
			r.letGo()
			r.hangUp()
		})
	}
	writers.Wait()
	close(turns)
	others.Wait()
	if open := c.e.Layers().Snapshots; open != 0 {
		c.t.Errorf("%d snapshots are counted after all were closed", open)
	}
	last := reader{crowd: c, Rand: rand.New(rand.NewPCG(seed, 20))}
	for _, q := range wholeQuestions {
		last.ask(standpoint{view: c.e.View}, q)
	}
}

func (c *crowd) note(f func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	f()
}

// impatient returns a context that may end in the midst of the work.
func (c *crowd) impatient(r *rand.Rand) (context.Context, func()) {
	if r.IntN(5) > 0 {
		return c.t.Context(), func() {}
	}
	f := newFuse(c.t.Context(), r.IntN(12)<<r.IntN(4))
	return f, f.cancel
}

// wasCancelled fails the test for an error that is neither that nor the fault of the premises.
func (c *crowd) wasCancelled(err error) bool {
	if errors.Is(err, context.Canceled) {
		c.note(func() { c.cancelled++ })
		return true
	}
	_, refused := errors.AsType[*tms.RefusalError](err)
	if stop, ok := errors.AsType[*tms.StopError](err); err != nil && !refused && (!ok || !strings.Contains(stop.Error(), "without end")) {
		c.t.Errorf("unexpected: %v", err)
	}
	return false
}

func (c *crowd) write(ctx context.Context, w write) bool {
	out, err := w.make(ctx, c.e)
	if c.wasCancelled(err); err == nil {
		c.wrote(out, w)
	}
	return err == nil
}

func (c *crowd) wrote(out tms.Outcome, w write) {
	w.changes = printed(out.Changes)
	c.note(func() {
		if was, twice := c.writes[out.Version]; twice {
			c.t.Errorf("version %d is both %s and %s", out.Version, was.what, w.what)
		}
		c.writes[out.Version] = w
	})
}

func editing(what string, transact func(*tms.Engine, context.Context, ...tms.Edit) (tms.Outcome, error), edit func() tms.Edit) write {
	return write{what: what, make: func(ctx context.Context, e *tms.Engine) (tms.Outcome, error) { return transact(e, ctx, edit()) }}
}

func telling(source, text string) write {
	return editing(source+" tells "+text, (*tms.Engine).Apply, func() tms.Edit { return tms.TellFrom(tms.Text(source, text)) })
}

type writer struct {
	*crowd
	*rand.Rand
	undo *write
}

func (w *writer) act() {
	ctx, cancel := w.impatient(w.Rand)
	defer cancel()
	text, source := w.edit(w.Rand), fmt.Sprint("source", w.IntN(3))
	transact := pick(w.Rand, (*tms.Engine).Apply, (*tms.Engine).Apply, (*tms.Engine).Transact)
	switch n := w.IntN(40); {
	case n < 3:
		w.load(ctx, source, text, w.edit(w.Rand))
	case n < 6:
		w.write(ctx, editing(source+" is "+text, transact, func() tms.Edit { return tms.TellFrom(tms.Text(source, text).As("whole " + source).Forced()) }))
	case n < 7:
		w.write(ctx, editing("forget "+source, transact, func() tms.Edit { return tms.Forget(source) }))
	case n < 9:
		w.write(ctx, editing(source+" streams "+text, transact, func() tms.Edit { return tms.TellFrom(tms.Reader(source, strings.NewReader(text))) }))
	case n < 10:
		w.write(ctx, telling(source, junk(w.Rand)))
	case n < 11 && !w.stored:
		w.write(ctx, write{what: "replace with " + text, make: func(ctx context.Context, e *tms.Engine) (tms.Outcome, error) {
			return e.Replace(ctx, tms.Text("ballast", w.ballast), tms.Text(source, text))
		}})
	case n < 15 && !w.stored:
		w.tellOrUndo(ctx, text)
	case n < 20:
		w.write(ctx, telling(source, text))
	default:
		first := must(w.e.Version(w.t.Context()))
		if !w.write(ctx, editing(text, transact, func() tms.Edit { return tms.Tell(text) })) && ctx.Err() == nil {
			last := must(w.e.Version(w.t.Context()))
			w.note(func() { w.sightings = append(w.sightings, sighting{first, last, []step{{edit: text}}, letIn, refused}) })
		}
	}
}

// load makes two transactions of one text. Each is noted as a write of its own, on the lines that it had.
func (w *writer) load(ctx context.Context, source, first, second string) {
	parts := []string{first, strings.Repeat("\n", strings.Count(first, "\n")+2) + second}
	_, err := w.e.LoadWith(ctx, tms.LoadOptions{Changes: w.IntN(2) == 0, After: func(out tms.Outcome) error {
		w.wrote(out, telling(source, parts[0]))
		parts = parts[1:]
		return nil
	}}, tms.Text(source, first+"\n(settle)\n"+second))
	w.wasCancelled(err)
}

func (w *writer) tellOrUndo(ctx context.Context, text string) {
	if w.undo != nil {
		w.write(ctx, *w.undo)
		w.undo = nil
		return
	}
	undos := map[*tms.Engine]tms.Edit{}
	if w.write(ctx, write{what: "for now " + text, make: func(ctx context.Context, e *tms.Engine) (out tms.Outcome, err error) {
		out, undos[e], err = e.TransactWithUndo(ctx, tms.Tell(text))
		return out, err
	}}) {
		w.undo = &write{what: "undo " + text, make: func(ctx context.Context, e *tms.Engine) (tms.Outcome, error) { return e.Apply(ctx, undos[e]) }}
	}
}

type reader struct {
	*crowd
	*rand.Rand
	held         []held
	subscription *tms.Subscription
}

type held struct {
	standpoint
	snapshot *tms.Snapshot
}

func (r *reader) act() {
	at := standpoint{view: r.e.View}
	if len(r.held) > 0 && r.IntN(2) == 0 {
		at = pick(r.Rand, r.held...).standpoint
	}
	if r.IntN(4) == 0 && !at.inContext() {
		name := pick(r.Rand, contextNames...)
		at = standpoint{at.view.In(name), slices.Concat(at.steps, []step{{context: name}})}
	}
	switch n := r.IntN(40); {
	case n < 3:
		r.hold(at, "")
	case n < 10:
		r.hold(at, r.rootEdit(r.Rand))
	case n < 16:
		r.letGo()
	case n < 18 && r.subscription == nil:
		r.subscription = must(r.e.Subscribe(r.t.Context(), 1<<20))
	case n < 20:
		r.hangUp()
	case n < 21:
		r.wasCancelled(r.e.Prepare(r.t.Context()))
	case n < 23:
		pick(r.Rand, func() { r.e.StartProfile(profile.Options{}) }, func() { r.e.Profile() }, func() { r.e.StopProfile() }, runtime.GC)()
	case n < 25:
		r.wasCancelled(at.view.Read(r.t.Context(), func(v tms.View) error {
			r.ask(standpoint{v, at.steps}, r.question(r.Rand))
			return nil
		}))
	default:
		r.ask(at, r.question(r.Rand))
	}
}

// sight notes an answer, with the versions that it may be of.
func (r *reader) sight(at standpoint, q question, ask func(context.Context) (string, error)) {
	ctx, cancel := r.impatient(r.Rand)
	defer cancel()
	version := func() uint64 {
		if n, err := at.view.Version(r.t.Context()); err == nil { // or else its context does not exist
			return n
		}
		return 0
	}
	first := version()
	answer, err := ask(ctx)
	if last := version(); !r.wasCancelled(err) && first > 0 && last > 0 {
		r.note(func() { r.sightings = append(r.sightings, sighting{first, last, at.steps, q, orRefused(answer, err)}) })
	}
}

func (r *reader) ask(at standpoint, q question) {
	if q.ofSources && (r.stored || at.inContext()) { // a database has only its latest sources
		return
	} else if q.ofSources && len(at.steps) > 0 { // a fresh engine has other sources for the rest
		q = passingSources
	}
	r.sight(at, q, func(ctx context.Context) (string, error) { return q.ask(ctx, at.view) })
}

// hold takes a snapshot, which has an edit unless that is empty, and keeps it for later questions.
func (r *reader) hold(at standpoint, edit string) {
	var edits []tms.Edit
	next := standpoint{steps: at.steps}
	if edit != "" {
		next.steps = slices.Concat(at.steps, []step{{edit: edit}})
		edits = append(edits, passing(edit, len(next.steps)))
	}
	var s *tms.Snapshot
	r.sight(standpoint{at.view, next.steps}, letIn, func(ctx context.Context) (_ string, err error) {
		s, err = at.view.With(ctx, edits...)
		return "", err
	})
	if s != nil {
		next.view = s.View
		r.held = append(r.held, held{next, s})
		r.ask(next, r.question(r.Rand))
	}
}

// letGo asks each snapshot a last question, and closes it.
func (r *reader) letGo() {
	for _, h := range r.held {
		r.ask(h.standpoint, pick(r.Rand, wholeQuestions...))
		h.snapshot.Close()
		if _, err := h.view.Version(r.t.Context()); !errors.Is(err, tms.ErrViewExpired) {
			r.t.Errorf("a closed snapshot gives %v", err)
		}
	}
	r.held = nil
}

func (r *reader) hangUp() {
	s := r.subscription
	if s == nil {
		return
	}
	end := must(r.e.Version(r.t.Context()))
	r.e.Profile() // waits for the turn, and so for that version to be published
	s.Close()
	u, err := s.Next(r.t.Context())
	h := hearing{max(s.Since, u.Version), end, map[uint64][]string{}} // the first update may span several transactions
	for ; err == nil; u, err = s.Next(r.t.Context()) {
		h.updates[u.Version] = append(h.updates[u.Version], printed(u.Changes)...)
	}
	if r.subscription = nil; !errors.Is(err, tms.ErrClosed) {
		r.t.Errorf("a subscription ends with %v", err)
	}
	if len(h.updates) > 0 { // or else it may have been closed while it was catching up
		r.note(func() { r.heard = append(r.heard, h) })
	}
}

// judge makes the writes again, one after another, on a twin that nobody else uses. That gives the premises of each
// version. An answer must be that of a fresh engine of those premises.
func (c *crowd) judge() {
	t, twin := c.t, must(tms.New(worldOptions))
	same(t, must(c.e.Version(t.Context())), uint64(len(c.writes)))
	var story []string
	for version := uint64(1); version <= uint64(len(c.writes)) && !t.Failed(); version++ {
		w, ok := c.writes[version]
		if !ok {
			t.Fatalf("no write has owned up to version %d", version)
		}
		story = append(story, fmt.Sprintf("%d: %.300q", version, w.what))
		c.makeAgain(twin, version, w)
		truth := oracle{t: t, twin: twin, fresh: map[string]*tms.Engine{}}
		for i := range c.sightings {
			if s := &c.sightings[i]; s.first <= version && version <= s.last {
				want := truth.answer(s.steps, s.question)
				if s.answer == want {
					s.last = 0
				} else if version == s.last {
					t.Errorf("%s, in versions %d to %d after %q:", s.what, s.first, s.last, s.steps)
					same(t, lines(s.answer), lines(want))
				}
			}
		}
	}
	if t.Failed() {
		t.Log("the last writes:\n" + strings.Join(story[max(0, len(story)-8):], "\n"))
	}
}

func (c *crowd) makeAgain(twin *tms.Engine, version uint64, w write) {
	t := c.t
	listeners := slices.DeleteFunc(slices.Clone(c.heard), func(h hearing) bool { return version <= h.since || version > h.until })
	if len(listeners) == 0 && w.changes == nil {
		must(w.make(t.Context(), twin))
		return
	}
	s := must(twin.Subscribe(t.Context(), 1<<20))
	must(w.make(t.Context(), twin))
	s.Close()
	u, _ := s.Next(t.Context()) // there is none if nothing has changed
	want := printed(u.Changes)
	if w.changes != nil {
		same(t, w.changes, want)
	}
	for _, h := range listeners {
		same(t, h.updates[version], want)
	}
}

// An oracle answers for the version that its twin has.
type oracle struct {
	t     *testing.T
	twin  *tms.Engine
	fresh map[string]*tms.Engine // by steps; nil where one is refused
}

func (o *oracle) answer(steps []step, q question) string {
	if q.ofSources {
		return orRefused(q.ask(o.t.Context(), o.twin.View))
	}
	key := fmt.Sprint(steps)
	e, known := o.fresh[key]
	if !known {
		e = o.build(steps)
		o.fresh[key] = e
	}
	switch {
	case e == nil:
		return refused
	case q.inPlace != nil:
		return orRefused(q.inPlace(o.t.Context(), o.build(steps)))
	}
	return orRefused(q.ask(o.t.Context(), e.View))
}

func (o *oracle) build(steps []step) *tms.Engine {
	e, err := freshOf(o.t.Context(), o.twin.View)
	for i := 0; i < len(steps) && err == nil; i++ {
		if s := steps[i]; s.context != "" {
			e, err = freshOf(o.t.Context(), e.In(s.context))
		} else {
			_, err = e.Apply(o.t.Context(), passing(s.edit, i+1))
		}
	}
	if err != nil {
		return nil
	}
	return e
}

func TestRulesLendToManyAtOnce(t *testing.T) {
	for seed := *firstSeed; seed < *firstSeed+*crowds/3; seed++ {
		w := newWorld(seed)
		rules, err := tms.Compile(t.Context(), worldOptions, tms.Text("rules", w.ballast))
		if err != nil {
			t.Fatal(err)
		}
		var all sync.WaitGroup
		for id := range uint64(3) {
			all.Go(func() {
				for r, n := rand.New(rand.NewPCG(seed, id)), 0; n < w.turns/8; n++ {
					edit, q := tms.Tell(w.rootEdit(r)), pick(r, w.question(r), wholeQuestions[0])
					var got, want string
					err := rules.With(t.Context(), func(v tms.View) (err error) {
						got, err = q.ask(t.Context(), v)
						return err
					}, edit)
					e, wantErr := rules.New(t.Context(), edit)
					if wantErr == nil {
						want, wantErr = q.ask(t.Context(), e.View)
					}
					if !q.ofSources {
						same(t, lines(orRefused(got, err)), lines(orRefused(want, wantErr)))
					}
				}
			})
		}
		if all.Wait(); t.Failed() {
			t.Fatal("seed", seed)
		}
	}
}
