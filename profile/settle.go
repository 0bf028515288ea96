package profile

// keptSlowest is the length of [Report.Slowest].
const keptSlowest = 10

// Settle is the record of one settle.
type Settle struct {
	Number  int64 // from 1, in the order that they ended
	Nanos   Nanos // Nanos[Outside] is 0
	Total   int64 // the sum of Nanos
	Region  int   // sentences whose label or support it reconsidered
	Passes  int   // levels that it visited
	Aborted bool  // closed without EndSettle, so Region and Passes are unknown and 0
}

// Cause is the transaction that led to a settle.
type Cause struct {
	Source string // the place of Form
	Line   int
	Form   string // one of its edits, as printed
	Edits  int    // how many edits it had

	Context string // that it was made in, if any
}

// SlowSettle is one of the slowest settles of a run.
type SlowSettle struct {
	Settle
	Cause Cause
}

// SizeClass sums the settles whose region is from Low to High, inclusive.
// The classes are 0, 1 to 9, 10 to 99, and so on.
type SizeClass struct {
	Low, High int64
	Settles   int64
	Nanos     int64 // their total time
	MaxNanos  int64 // the time of the slowest
}

// BeginSettle opens a settle, whose time is [Glue] unless a span names it.
// Settles do not nest: one that is still open is recorded as aborted.
func (p *Profiler) BeginSettle() {
	if p.On() {
		p.beginSettle()
	}
}

// WantsCause reports whether the open settle may be among the slowest, the only
// ones whose [Cause] is kept. It reads no clock, and assumes that the settle was
// at least half over when a span last opened or closed. One that stalls after
// that is still listed, so pass the cheap fields of a Cause to every EndSettle.
func (p *Profiler) WantsCause() bool {
	return p != nil && p.settling() && 2*(p.last-p.stack[p.floor-1].Start) >= p.run.bar.Load()
}

// EndSettle closes the settle and the spans open in it, and records it.
// A settle that began before the run did gets no record.
func (p *Profiler) EndSettle(region, passes int, cause Cause) {
	if p.On() {
		p.endSettle(region, passes, &cause)
	}
}

func (p *Profiler) settling() bool { return p.floor > 1 }

func (p *Profiler) beginSettle() {
	p.tick()
	if p.settling() {
		p.abandon(p.floor - 1)
	}
	p.interrupted = nil
	p.before = p.totals.Run
	p.push(Glue, Rest, nil, NoLiteral)
	p.floor = len(p.stack)
}

func (p *Profiler) endSettle(region, passes int, cause *Cause) {
	p.tick()
	if p.settling() {
		p.closeSettle(region, passes, false, cause)
	} else {
		p.truncate(1) // the run began inside the settle, and so did every open span
	}
}

// closeSettle ends the open settle at the latest reading of the clock.
func (p *Profiler) closeSettle(region, passes int, aborted bool, cause *Cause) {
	own := &p.stack[p.floor-1]
	s := Settle{Total: p.last - own.Start, Nanos: p.totals.Run.Sub(p.before), Region: max(region, 0), Passes: max(passes, 0), Aborted: aborted}
	p.run.record(&s, cause)
	own.Settle = s.Number
	p.truncate(p.floor - 1)
	p.floor = 1
}

// record numbers a settle that has ended, and logs it.
func (run *Run) record(s *Settle, cause *Cause) {
	run.mu.Lock()
	defer run.mu.Unlock()
	if run.stopped {
		return
	}
	l := &run.settles
	s.Number, run.interrupted = l.recent.count+1, nil
	*l.recent.next() = *s
	l.tally(s)
	if l.slowest.admits(s.Total) {
		if l.slowest.add(s.Total, SlowSettle{*s, *cause}); len(l.slowest.weights) == keptSlowest {
			run.bar.Store(l.slowest.weights[keptSlowest-1] + 1)
		}
	}
}

// settleLog knows all the settles of a run in bounded memory.
type settleLog struct {
	recent               ring[Settle]
	slowest              top[SlowSettle]
	time, region, passes tally
	sizes                []SizeClass // by the number of digits in the region
}

func (l *settleLog) tally(s *Settle) {
	l.time.add(s.Total)
	l.region.add(int64(s.Region))
	l.passes.add(int64(s.Passes))

	class := l.sizeClass(s.Region)
	class.Settles++
	class.Nanos += s.Total
	class.MaxNanos = max(class.MaxNanos, s.Total)
}

func (l *settleLog) sizeClass(region int) *SizeClass {
	digits := 0
	for ; region > 0; region /= 10 {
		digits++
	}
	for len(l.sizes) <= digits {
		below := l.sizes[len(l.sizes)-1].High
		l.sizes = append(l.sizes, SizeClass{Low: below + 1, High: below*10 + 9})
	}
	return &l.sizes[digits]
}
