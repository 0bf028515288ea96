package chain

import "github.com/tms/tms/internal/seq"

// taskQueue is a heap of tasks. It holds their keys too, so that ordering reads no task.
type taskQueue = seq.Heap[queued]

type queued struct {
	level  Level
	order  uint32
	number int64
	task   *Task
}

func (a *Agenda) enqueue(t *Task) { a.queue.Push(queued{t.Level, t.order, t.number, t}, queued.before) }

func (a queued) before(b queued) bool {
	if a.level != b.level {
		return a.level < b.level
	}
	if a.order != b.order {
		return a.order < b.order
	}
	return a.number < b.number
}
