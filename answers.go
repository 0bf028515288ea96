package tms

import (
	"cmp"
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/tms/tms/internal/store/value"
)

// maxFailures bounds the failed matches that a [Tally] describes.
const maxFailures = 20

// A Tally counts the results of a query.
type Tally struct {
	Count    int       // distinct answers, of any status
	InDoubt  int       // those of them that are contested or doubtful
	Failed   int       // failed matches, which give no answer
	Failures []Failure // the first 20 that were met
}

// Err returns a [*FailureError] if some match failed, and otherwise nil.
func (t Tally) Err() error {
	if t.Failed == 0 {
		return nil
	}
	return &FailureError{t.Failed, t.Failures}
}

// A FailureError says that matches of a query failed, so that answers may be missing.
type FailureError struct {
	Failed   int
	Failures []Failure // the first 20 that were met
}

func (e *FailureError) Error() string {
	if e.Failed == 1 {
		return e.Failures[0].String()
	}
	return fmt.Sprintf("%s (one of %d failed matches)", e.Failures[0], e.Failed)
}

// Answers are the results of a query: a copy, which later transactions neither change
// nor wait for. Until [Answers.Sort], their order may depend on the engine's history.
type Answers struct {
	Tally

	names    []string
	values   []Value    // each once
	cells    []value.ID // indexes into values, row after row
	statuses []Status   // by row; nil if all are firm
	order    []uint32   // of the rows; nil until sorted
}

// Vars returns the variables of each answer, as [Query.Vars] does.
func (a *Answers) Vars() []string { return slices.Clone(a.names) }

// Firm yields the answers that are [Believed].
func (a *Answers) Firm() iter.Seq[Answer] {
	return func(yield func(Answer) bool) {
		for status, answer := range a.Marked() {
			if status == Believed && !yield(answer) {
				return
			}
		}
	}
}

// Marked yields every answer, after its status: [Believed], [Doubtful] or [Contested],
// whichever is the best among the matches that give it.
func (a *Answers) Marked() iter.Seq2[Status, Answer] {
	return func(yield func(Status, Answer) bool) {
		for row := range a.Count {
			if a.order != nil {
				row = int(a.order[row])
			}
			status := Believed
			if a.statuses != nil {
				status = a.statuses[row]
			}
			if !yield(status, Answer{a, row}) {
				return
			}
		}
	}
}

// Sort orders the answers variable by variable: numbers first, by value, and then the
// other values bytewise as printed. The distinct values are sorted once, and the answers
// take a counting sort for each variable. If ctx ends first, the order is as it was.
func (a *Answers) Sort(ctx context.Context) error {
	ranks, width := a.ranks(ctx), len(a.names)
	order, next, starts := make([]uint32, a.Count), make([]uint32, a.Count), make([]uint32, len(ranks)+1)
	for row := range order {
		order[row] = uint32(row)
	}
	for column := width - 1; column >= 0 && ctx.Err() == nil; column-- {
		clear(starts)
		for row := 0; row < a.Count && (row%4096 != 0 || ctx.Err() == nil); row++ {
			starts[ranks[a.cells[row*width+column]]+1]++
		}
		for i := range ranks {
			starts[i+1] += starts[i]
		}
		for i, row := range order {
			if i%4096 == 0 && ctx.Err() != nil {
				break
			}
			start := &starts[ranks[a.cells[int(row)*width+column]]]
			next[*start] = row
			*start++
		}
		order, next = next, order
	}
	if ctx.Err() != nil {
		return cancelled(ctx)
	}
	a.order = order
	return nil
}

// ranks returns the place of each value in the order of [Answers.Sort].
func (a *Answers) ranks(ctx context.Context) []uint32 {
	type keyed[K any] struct {
		key   K
		index int
	}
	var numbers []keyed[value.Number]
	var others []keyed[string]
	for i := 0; i < len(a.values) && ctx.Err() == nil; i++ {
		if n, ok := a.values[i].number(); ok {
			numbers = append(numbers, keyed[value.Number]{n, i})
		} else {
			others = append(others, keyed[string]{a.values[i].String(), i})
		}
	}
	sortUntilDone(ctx, numbers, func(x, y keyed[value.Number]) int { return x.key.Compare(y.key) })
	sortUntilDone(ctx, others, func(x, y keyed[string]) int { return cmp.Compare(x.key, y.key) })
	ranks := make([]uint32, len(a.values))
	for rank, n := range numbers {
		ranks[n.index] = uint32(rank)
	}
	for rank, other := range others {
		ranks[other.index] = uint32(len(numbers) + rank)
	}
	return ranks
}

// An Answer is one binding of a query's variables.
type Answer struct {
	of  *Answers
	row int
}

// At returns the value of the i'th variable of [Answers.Vars]. It is the zero Value if
// the answer comes from a branch of an or that does not bind that variable.
func (a Answer) At(i int) Value {
	width := len(a.of.names)
	return a.of.values[a.of.cells[a.row*width:][:width][i]]
}

// Get returns the value of a variable, such as "?x". It panics if the query has no such variable.
func (a Answer) Get(name string) Value {
	i := slices.Index(a.of.names, name)
	if i < 0 {
		panic(fmt.Sprintf("tms: %q is not among the variables %v", name, a.of.names))
	}
	return a.At(i)
}

// String returns the bindings as an EDN map, such as {?x Robin ?n 2}.
func (a Answer) String() string {
	var parts []string
	for i, name := range a.of.names {
		if v := a.At(i); v.kind != KindNone {
			parts = append(parts, name, v.String())
		}
	}
	return "{" + strings.Join(parts, " ") + "}"
}

// Scan stores the value of each variable, in the order of [Answers.Vars], as [Value.Scan] does.
func (a Answer) Scan(dst ...any) error {
	if len(dst) != len(a.of.names) {
		return fmt.Errorf("the answer has the variables %v, and Scan has %d arguments; give one for each", a.of.names, len(dst))
	}
	for i, name := range a.of.names {
		if err := a.At(i).Scan(dst[i]); err != nil {
			return fmt.Errorf("%s: %w", name, err)
		}
	}
	return nil
}

// ScanStruct fills each exported field of the struct that dst points to from the variable
// of its name, in any case, or of its tag as in [AtomOf]. A field with no variable is an error.
func (a Answer) ScanStruct(dst any) error {
	x := reflect.ValueOf(dst)
	if x.Kind() != reflect.Pointer || x.Elem().Kind() != reflect.Struct {
		return fmt.Errorf("cannot scan into a %T; give a pointer to a struct", dst)
	}
	fields, err := fieldsOf(x.Type().Elem())
	if err != nil {
		return err
	}
	for _, f := range fields {
		i := slices.IndexFunc(a.of.names, func(name string) bool { return name[1:] == f.name })
		if i < 0 {
			i = slices.IndexFunc(a.of.names, func(name string) bool { return strings.EqualFold(name[1:], f.name) })
		}
		if i < 0 {
			return fmt.Errorf("?%s is not among the variables %v; name one in the field's tag, or leave it out with `tms:\"-\"`", f.name, a.of.names)
		}
		if err := a.At(i).store(x.Elem().Field(f.index)); err != nil {
			return fmt.Errorf("%s: %w", a.of.names[i], err)
		}
	}
	return nil
}

// Collect returns the firm answers as Go values: by [Answer.ScanStruct] if T is a struct
// with exported fields, and otherwise by [Answer.Scan] of the only variable. If some match
// failed, it returns them together with a [*FailureError].
func Collect[T any](a *Answers) ([]T, error) {
	scan := func(a Answer, dst any) error { return a.Scan(dst) }
	if t := reflect.TypeFor[T](); t.Kind() == reflect.Struct && slices.ContainsFunc(reflect.VisibleFields(t), reflect.StructField.IsExported) {
		scan = Answer.ScanStruct
	}
	var all []T
	for answer := range a.Firm() {
		all = append(all, *new(T))
		if err := scan(answer, &all[len(all)-1]); err != nil {
			return nil, err
		}
	}
	return all, a.Err()
}
