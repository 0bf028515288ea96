package builtin

import (
	"fmt"
	"strings"
	"sync"

	"github.com/tms/tms/internal/store/value"
)

// A cache holds what recent texts compile to, for all the engines of a process. When it is full it
// starts again, so texts that come from data cannot grow it. A hit takes no lock.
type cache[T any] struct {
	what    string                            // what a text must be: "a valid pattern"
	compile func(text string) (T, int, error) // also returns about how many bytes the result holds

	byText sync.Map // of compiled[T]
	mu     sync.Mutex
	bytes  int
}

type compiled[T any] struct {
	result T
	err    error
}

const (
	cacheBytes = 32 << 20
	entryBytes = 1 << 10 // beyond its text and what compile reports
)

// get returns what a string compiles to, or a failure that names it.
func (m *cache[T]) get(c call, id value.ID) (T, error) {
	held, ok := m.byText.Load(c.Text(id))
	if !ok {
		held = m.add(strings.Clone(c.Text(id)))
	}
	entry, _ := held.(compiled[T])
	if entry.err != nil {
		return entry.result, fmt.Errorf("%w: %w", c.Fail("%s is not "+m.what, id), entry.err)
	}
	return entry.result, nil
}

func (m *cache[T]) add(text string) compiled[T] {
	result, bytes, err := m.compile(text)
	bytes += len(text) + entryBytes
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.bytes += bytes; m.bytes > cacheBytes {
		m.byText.Clear()
		m.bytes = bytes
	}
	m.byText.Store(text, compiled[T]{result, err})
	return compiled[T]{result, err}
}
