package profile

// NoLiteral stands for the literal of a span that no body literal drives.
const NoLiteral = -1

// Span is a stretch of a run with one owner. Spans nest.
type Span struct {
	Start   int64  // nanoseconds from the start of the run
	Nanos   int64  // length, including the spans inside it
	Settle  int64  // for the span of a whole settle, its number; else 0
	Rule    *Rule  // or nil
	Literal int    // an index into Rule.Literals, or NoLiteral
	Centre  Centre // Glue for the span of a whole settle
	Stage   Stage  // meaningful only for Outside
}

// Enter opens a span of centre c, and pauses the one that was open.
// Nothing in a settle is outside it, so there [Outside] counts as [Glue].
func (p *Profiler) Enter(c Centre) {
	if p.On() {
		p.enter(c, Rest, NoRule, NoLiteral)
	}
}

// EnterStage opens a span of [Outside] that is charged to stage s too.
func (p *Profiler) EnterStage(s Stage) {
	if p.On() {
		p.enter(Outside, s, NoRule, NoLiteral)
	}
}

// EnterRule opens a span of centre c that is charged to a rule too, and to the
// body literal that drives its join, unless that is [NoLiteral].
func (p *Profiler) EnterRule(c Centre, rule RuleID, literal int) {
	if p.On() {
		p.enter(c, Rest, rule, literal)
	}
}

// Leave closes the innermost span. It does nothing when none is open, as after a
// start in mid-span, and never closes a settle or a span around one.
func (p *Profiler) Leave() {
	if p != nil {
		p.leave()
	}
}

// Switch is [Profiler.Leave] and then [Profiler.EnterRule] on one reading of the
// clock, or on none if the span would be the same. The rule may be [NoRule].
func (p *Profiler) Switch(c Centre, rule RuleID, literal int) {
	if p.On() {
		p.replace(c, rule, literal)
	}
}

// Depth returns a mark for [Profiler.Unwind]: the number of open spans, of which
// an open settle is one.
func (p *Profiler) Depth() int {
	if p == nil {
		return 0
	}
	return len(p.stack) - 1
}

// Unwind closes the spans that a panic or an error left open, down to a depth
// that [Profiler.Depth] gave. The innermost rule among them is [Report.Running]
// until the next settle begins, and a settle among them is recorded as aborted.
// With nothing to close it does nothing, so it may be deferred:
//
//	defer p.Unwind(p.Depth())
func (p *Profiler) Unwind(depth int) {
	if depth = max(depth, 0); depth < p.Depth() {
		p.tick()
		p.abandon(depth + 1)
	}
}

func (p *Profiler) enter(c Centre, s Stage, rule RuleID, literal int) {
	p.tick()
	p.push(p.effective(c), s, p.account(rule, literal), literal)
}

func (p *Profiler) leave() {
	if n := len(p.stack); n > p.floor {
		p.tick()
		p.truncate(n - 1)
	}
}

func (p *Profiler) replace(c Centre, rule RuleID, literal int) {
	n := len(p.stack)
	if n == p.floor {
		p.enter(c, Rest, rule, literal)
		return
	}
	c = p.effective(c)
	r := p.account(rule, literal)
	if s := &p.stack[n-1]; s.Centre == c && s.Stage == Rest && s.Rule == r && (r == nil || s.Literal == literal) {
		return
	}
	p.tick()
	p.truncate(n - 1)
	p.push(c, Rest, r, literal)
}

// effective keeps Outside out of settles, so that six centres sum to each one.
func (p *Profiler) effective(c Centre) Centre {
	if c == Outside && p.settling() {
		return Glue
	}
	return c
}

// push opens a span at the latest reading of the clock.
func (p *Profiler) push(c Centre, stage Stage, r *Rule, literal int) {
	if r == nil {
		literal = NoLiteral
	}
	p.stack = append(p.stack, Span{})
	s := &p.stack[len(p.stack)-1]
	s.Start, s.Centre, s.Stage, s.Rule, s.Literal = p.last, c, stage, r, literal
}

// truncate closes all but the first n spans at the latest reading of the clock, and traces them.
// The innermost goes first, so the ring never drops a span before the spans inside it.
func (p *Profiler) truncate(n int) {
	for i := len(p.stack) - 1; p.trace.size > 0 && i >= n; i-- {
		event := p.trace.next()
		*event = p.stack[i]
		event.Nanos = p.last - event.Start
	}
	p.stack = p.stack[:n]
}

// abandon is truncate for spans whose work did not finish.
func (p *Profiler) abandon(n int) {
	if r := innermostRule(p.stack[n:]); r != nil {
		p.interrupted = r
	}
	if n < p.floor {
		p.closeSettle(0, 0, true, &Cause{})
	}
	p.truncate(n)
}

func innermostRule(spans []Span) *Rule {
	for i := len(spans) - 1; i >= 0; i-- {
		if r := spans[i].Rule; r != nil {
			return r
		}
	}
	return nil
}
