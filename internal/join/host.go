package join

import (
	"fmt"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
)

// HostFunc is a pure function of the embedding program. Readers may call it concurrently.
type HostFunc func(args []edn.Value) (edn.Value, error)

// Hosts are the host functions of one engine, and a memory of their answers, so that
// each is called once for each distinct input. The memory is bounded: when it outgrows
// the knowledge base it keeps only the answers that were asked for lately.
type Hosts struct {
	funcs map[string]HostFunc

	mu          sync.Mutex
	recent, old map[string]*answer
}

type answer struct {
	once  sync.Once
	known atomic.Bool
	value edn.Value
	err   error
}

// NewHosts returns hosts with an empty memory. The map must not change afterwards.
func NewHosts(funcs map[string]HostFunc) *Hosts { return &Hosts{funcs: funcs} }

func (h *Hosts) answer(call []byte, room int) *answer {
	h.mu.Lock()
	defer h.mu.Unlock()
	a := h.recent[string(call)]
	if a != nil {
		return a
	}
	if a = h.old[string(call)]; a == nil {
		a = new(answer)
	}
	if h.recent == nil || len(h.recent) >= room {
		h.recent, h.old = map[string]*answer{}, h.recent
	}
	h.recent[string(call)] = a
	return a
}

func (r *Runner) call(name string, args []value.ID) (value.ID, error) {
	const leastRoom = 1 << 15
	r.text = append(r.text[:0], name...)
	for _, arg := range args {
		r.text = r.Values.Append(append(r.text, ' '), arg)
	}
	hosts := r.hosts
	a := hosts.answer(r.text, leastRoom+2*r.store.Rows())
	if !a.known.Load() && r.store.GivesWay() {
		r.Stop(relation.ErrGaveWay)
		return value.Failed, relation.ErrGaveWay
	}
	a.once.Do(func() {
		defer a.known.Store(true)
		defer func() {
			if cause := recover(); cause != nil {
				a.err = fmt.Errorf("%s panicked: %v", name, cause)
			}
		}()
		if a.value, a.err = hosts.funcs[name](seq.Map(args, r.Values.Value)); a.err != nil {
			a.err = fmt.Errorf("%s: %w", name, a.err)
		}
	})
	if r.Poll() != nil || a.err != nil { // a call may have taken any time
		return value.Failed, a.err
	}
	return r.Values.Intern(&a.value), nil
}
