package chain

import "container/heap"

// taskQueue is a heap of tasks. It holds their keys too, so that ordering reads no task.
type taskQueue []queued

type queued struct {
	level  Level
	order  uint32
	number int64
	task   *Task
}

func (q *taskQueue) push(t *Task) {
	*q = append(*q, queued{t.Level, t.order, t.number, t})
	heap.Fix(q, len(*q)-1)
}

func (q *taskQueue) pop() *Task {
	t := (*q)[0].task
	heap.Pop(q)
	return t
}

func (q *taskQueue) Len() int      { return len(*q) }
func (q *taskQueue) Swap(i, j int) { (*q)[i], (*q)[j] = (*q)[j], (*q)[i] }

func (q *taskQueue) Less(i, j int) bool {
	a, b := &(*q)[i], &(*q)[j]
	if a.level != b.level {
		return a.level < b.level
	}
	if a.order != b.order {
		return a.order < b.order
	}
	return a.number < b.number
}

// Push and Pop serve container/heap, and spare it from boxing an element.
func (q *taskQueue) Push(any) { panic("chain: tasks are queued by push") }

func (q *taskQueue) Pop() any {
	last := len(*q) - 1
	(*q)[last].task, *q = nil, (*q)[:last]
	return nil
}
