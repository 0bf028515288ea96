package journal

import (
	"bytes"
	"fmt"
	"testing"

	"github.com/tms/tms/internal/premise"
	"github.com/tms/tms/internal/testing/dbtest"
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

func commit(t *testing.T, j *Journal, changes ...*premise.Change) Mark {
	w, err := j.Write(t.Context())
	check(t, err)
	defer w.Close()
	check(t, w.Begin(t.Context()))
	for _, c := range changes {
		_, err = w.Append(c)
		check(t, err)
	}
	_, err = w.Store(t.Context())
	check(t, err)
	check(t, w.Commit())
	return w.Last()
}

func facts(op premise.Op, n int) *premise.Change {
	c := &premise.Change{Inputs: []premise.Input{{Name: "test"}}}
	for i := range n {
		c.Add(premise.Edit{Op: op, Strength: 1}, fmt.Appendf(nil, "(p %d)", i))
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
	err = s.Since(t.Context(), m, func(Mark, *premise.Change) error { n++; return nil })
	return n, err
}

func TestBlocksSplitAndGo(t *testing.T) {
	eachJournal(t, func(t *testing.T, j *Journal) {
		commit(t, j, facts(premise.Tell, 20_000))
		if largest := number(t, j, "SELECT max(length(block)) FROM tms_premises"); largest < splitAt || largest > splitAbove+4 {
			t.Errorf("the largest block has %d bytes", largest)
		}
		commit(t, j, facts(premise.Retract, 20_000))
		if n := number(t, j, "SELECT count(*) + (SELECT premises FROM tms_head) FROM tms_premises"); n != 1 {
			t.Errorf("%d blocks and premises are left, and only the first block should be", n)
		}
	})
}

func TestHistoryKeepsEveryTransaction(t *testing.T) {
	eachJournal(t, func(t *testing.T, j *Journal) {
		changes := make([]*premise.Change, 20_000)
		for i := range changes {
			changes[i] = facts(premise.Op(i%2), 1)
		}
		commit(t, j, changes...)
		if n, err := since(t, j, Mark{}); n != len(changes) || err != nil {
			t.Errorf("since the start: %d, %v", n, err)
		}
	})
}

func TestEncodingOfAStep(t *testing.T) {
	var p payload
	told := []premise.Telling{{Origin: 1, Strength: 252, Line: 300, Column: 2}}
	p.add(&premise.Step{Key: []byte("(p 1)"), After: told})
	p.add(&premise.Step{Key: []byte("(p 2)"), Before: told})
	p.close(0)
	const telling = "\x01\xfc\xac\x02\x02\x00\x00"
	const first, second = "\x00\x05(p 1)\x00\x01" + telling, "\x03\x022)\x01" + telling + "\x00"
	part := p.parts[0][:len(p.parts[0])-4]
	if string(part) != "\x00"+first+second {
		t.Errorf("the part is %q", part)
	}
	d := premise.NewDirectory(premise.Origin{ID: 1})
	for i := range len(part) + 1 {
		if _, ok := readPart(seal(nil, bytes.Clone(part[:i])), d, func(*premise.Step) {}); ok != (i == 1 || i == 1+len(first) || i == len(part)) {
			t.Errorf("reading the first %d bytes gives %v", i, ok)
		}
	}
}
