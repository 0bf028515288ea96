package journal

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
	"testing"

	"github.com/tms/tms/internal/journal/dbtest"
)

func check(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func eachJournal(t *testing.T, test func(*testing.T, *Journal)) {
	for i, kind := range dbtest.Kinds {
		t.Run(kind, func(t *testing.T) {
			j := &Journal{dbtest.Pool(t, dbtest.New(t, kind)), []*Dialect{SQLite, PostgreSQL}[i]}
			check(t, j.Create(t.Context()))
			test(t, j)
		})
	}
}

func commit(t *testing.T, j *Journal, changes ...*Change) Mark {
	w, err := j.Write(t.Context())
	check(t, err)
	defer w.Close()
	for _, c := range changes {
		w.Append(c)
	}
	check(t, w.Store(t.Context()))
	check(t, w.Commit())
	return w.Last()
}

func facts(retract bool, n int, padding string) *Change {
	c := new(Change)
	for i := range n {
		c.Add(Source{Name: "test"}, Edit{Retract: retract, Strength: 1}, fmt.Appendf(nil, "(p %d%s)", i, padding))
	}
	return c
}

func number(t *testing.T, j *Journal, query string) (n int) {
	check(t, j.DB.QueryRowContext(t.Context(), query).Scan(&n))
	return n
}

func since(t *testing.T, j *Journal, m Mark) (n int, err error) {
	s, err := j.Read(t.Context())
	check(t, err)
	defer s.Close()
	err = s.Since(t.Context(), m, func(Mark, *Change) error { n++; return nil })
	return n, err
}

func TestBlocksSplitAndGo(t *testing.T) {
	eachJournal(t, func(t *testing.T, j *Journal) {
		commit(t, j, facts(false, 20_000, ""))
		if largest := number(t, j, "SELECT max(length(block)) FROM tms_premises"); largest < splitAt || largest > splitAbove+4 {
			t.Errorf("the largest block has %d bytes", largest)
		}
		commit(t, j, facts(true, 20_000, ""))
		if n := number(t, j, "SELECT count(*) + (SELECT premises FROM tms_head) FROM tms_premises"); n != 1 {
			t.Errorf("%d blocks and premises are left, and only the first block should be", n)
		}
	})
}

func TestHistoryIsBounded(t *testing.T) {
	eachJournal(t, func(t *testing.T, j *Journal) {
		empty := make([]*Change, keptTransactions)
		for i := range empty {
			empty[i] = new(Change)
		}
		commit(t, j, empty[:keptTransactions/8]...)
		recent := commit(t, j, empty...)
		if n := number(t, j, "SELECT count(*) FROM tms_transaction"); n != keptTransactions {
			t.Errorf("the history has %d transactions", n)
		}
		commit(t, j, facts(false, 2, ""))
		if n, err := since(t, j, recent); n != 1 || err != nil {
			t.Errorf("since a recent mark: %d, %v", n, err)
		}
		if _, err := since(t, j, Mark{}); !errors.Is(err, ErrGone) {
			t.Errorf("since the start: %v", err)
		}
		commit(t, j, facts(true, 1, strings.Repeat(" ", maxPayload)))
		if _, err := since(t, j, recent); !errors.Is(err, ErrGone) {
			t.Errorf("across a large transaction: %v", err)
		}
	})
}

func TestEncodingsOfFormatVersion1(t *testing.T) {
	c := new(Change)
	c.Add(Source{Name: "a"}, Edit{Strength: 252, Line: 300, Column: 2}, []byte("(p)"))
	c.Add(Source{Name: "a"}, Edit{Key: "k", Retract: true}, []byte("(q)"))
	payload := encode([]*Change{c})
	if want := "\x02\xfc\xac\x02\x02\x01a\x00\x03(p)" + "\x01\x00\x00\x00\x01k\x03(q)"; string(payload[:len(payload)-4]) != want {
		t.Errorf("the payload is %q", payload)
	}
	if back, ok := decode(payload); !ok || !bytes.Equal(encode([]*Change{back}), payload) {
		t.Errorf("the payload decodes as %+v", back)
	}
	for i := range payload {
		if _, ok := decode(seal(nil, bytes.Clone(payload[:i]))); ok != (i == 0 || i == 12 || i == len(payload)-4) {
			t.Errorf("decoding the first %d bytes gives %v", i, ok)
		}
	}
}
