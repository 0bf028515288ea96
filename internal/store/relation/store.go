// Package relation stores rows of interned values in flat, pointer-free pages,
// with their indexes, and gives each row a node of the truth-maintenance network.
//
// A row is present from its first mention until the commit after it is removed,
// whether or not it is believed. Rows added since the last commit roll back by
// watermark. One goroutine may write, or many may read: readers build indexes
// and estimates by need, each under a lock of its own, and the writer never sees the difference: see [Side].
package relation

import (
	"encoding/binary"
	"errors"
	"sync"
	"sync/atomic"

	"github.com/tms/tms/internal/store/slab"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/internal/tuning"
	"github.com/tms/tms/jtms"
)

// Row numbers a row within its table.
type Row uint32

// TableID numbers a table within its store.
type TableID uint32

// A page of rows is one block of nodes, so a row and its node convert by arithmetic.
const pageSize = jtms.BlockSize

type page struct {
	table TableID
	first Row
}

// Key returns values, or nodes, as the key of a Go map.
func Key[T ~uint32](ids []T) string {
	bytes := make([]byte, 0, 32)
	for _, id := range ids {
		bytes = binary.LittleEndian.AppendUint32(bytes, uint32(id))
	}
	return string(bytes)
}

// Store owns a set of tables and the network that labels their rows.
type Store struct {
	Net    jtms.Network
	Values *value.Table // of the rows; only ordered indexes and inner columns read it

	Switches tuning.Switches
	// GiveWay, unless nil, is asked before work that takes long and cannot be stopped. If it returns
	// true the work is left undone, and nothing found from then on counts. Any goroutine may call it.
	GiveWay func() bool

	pages     slab.Shelf[page] // by block of nodes; block 0 holds jtms.None and no rows
	freePages []jtms.Node
	rows      int
	copied    atomic.Int64 // the entries that a layer's indexes have copied from below

	revisions       revisions
	under           *Store // nil unless it is a layer
	laidAt, underAt int    // the ends of its revisions and of those below, when it was made one

	touched []*Table      // the tables changed since the last commit
	retold  []retoldEntry // the premises changed since then, on rows that are older

	missing      missing
	missingBelow missing // of a layer
	pool         slab.Pool
	quiescences  uint64
	pooling      sync.Mutex // for the writer's goroutines, while an index takes from pool
}

// Rows returns how many rows are present in all tables.
func (s *Store) Rows() int { return s.rows }

// ErrGaveWay stops the work of a writer for whom [Store.GiveWay] has returned true.
var ErrGaveWay = errors.New("the transaction has given way")

// GivesWay asks [Store.GiveWay], if there is one.
func (s *Store) GivesWay() bool { return s.GiveWay != nil && s.GiveWay() }

// Quiesce says that no slice from an index is in use. It is for the writer.
func (s *Store) Quiesce() { s.quiescences++ }

// Locate returns the table and row of a node.
func (s *Store) Locate(n jtms.Node) (TableID, Row) {
	p := s.pages.At(uint32(n / pageSize))
	return p.table, p.first + Row(n%pageSize)
}

func (s *Store) newPage(p page) jtms.Node {
	if last := len(s.freePages) - 1; last >= 0 {
		base := s.freePages[last]
		s.freePages = s.freePages[:last]
		s.pages.Set(int(base/pageSize), p)
		return base
	}
	if s.pages.Len() == 0 {
		s.pages.Append(page{})
	}
	s.pages.Append(p)
	return jtms.Node(s.pages.Len()-1) * pageSize
}

// Commit keeps every change to rows, premises and labels.
func (s *Store) Commit() {
	s.Net.Commit()
	for _, t := range s.touched {
		t.commit()
	}
	s.clearLogs()
}

// Rollback restores rows, premises and labels as of the last commit.
func (s *Store) Rollback() {
	s.Net.Rollback()
	for i := len(s.retold) - 1; i >= 0; i-- {
		e := s.retold[i]
		*e.table.premise(e.row) = e.old
	}
	for _, t := range s.touched {
		t.rollback()
	}
	s.clearLogs()
}

func (s *Store) clearLogs() {
	s.pool.End()
	clear(s.touched)
	clear(s.retold)
	s.touched, s.retold = s.touched[:0], s.retold[:0]
}
