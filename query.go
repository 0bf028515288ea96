package tms

import (
	"context"
	"fmt"
	"iter"
	"reflect"
	"slices"
	"strings"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/govalue"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/query"
	"github.com/tms/tms/internal/store/value"
)

// A Query is a rule body that has been read and checked, to be run any number of times.
// It never changes: goroutines may share it, and so may engines.
type Query struct{ body *query.Query }

// NewQuery reads a rule body. The variables named in params, such as "?user", are
// bound to the arguments of each run, and are not among the variables of an answer.
// Nothing binds a $1, which is refused.
func (v View) NewQuery(body string, params ...string) (*Query, error) {
	form, err := parseBound(v.base.Reading, body, nil)
	return queryFrom(v.base.Config, params, form, err)
}

// ParseQuery reads a rule body, with args in place of $1, $2 and so on, as in [Tell].
func (v View) ParseQuery(body string, args ...any) (*Query, error) {
	form, err := parseBound(v.base.Reading, body, args)
	return queryFrom(v.base.Config, nil, form, err)
}

func queryFrom(c *kb.Config, params []string, form *edn.Value, err error) (*Query, error) {
	if err != nil {
		return nil, refusal(err)
	}
	body, err := query.New(form, &c.Checking, params)
	if err != nil {
		return nil, public(err)
	}
	return &Query{body}, nil
}

// Vars returns the variables of an answer, such as "?x", in the order of their first mention.
func (q *Query) Vars() []string { return slices.Clone(q.body.Names) }

// String returns the body as printed.
func (q *Query) String() string { return q.body.Form.Source.String() }

// Find returns the answers of a rule body, with args in place of $1, $2 and so on, as in
// [Tell]. For a body that is run often, [View.NewQuery] and [View.Query] are faster.
func (v View) Find(ctx context.Context, body string, args ...any) (*Answers, error) {
	q, err := v.ParseQuery(body, args...)
	if err != nil {
		return nil, err
	}
	return v.Query(ctx, q)
}

// Query returns the answers of q: the distinct bindings of its variables. There is an
// argument for each parameter, as by [ValueOf]. It stores nothing in the engine but indexes.
func (v View) Query(ctx context.Context, q *Query, args ...any) (*Answers, error) {
	return search(ctx, v, q.body, args, query.All, func(r *kb.Reader, found *query.Result) *Answers {
		return &Answers{Tally: tallyOf(r, found), names: q.body.Names, values: valuesAt(r, found.Values), cells: found.Cells, statuses: found.Statuses}
	})
}

// Count returns the number of answers of q, and how many of them are in doubt. It joins
// nothing for one literal whose arguments are distinct variables.
func (v View) Count(ctx context.Context, q *Query, args ...any) (Tally, error) {
	return search(ctx, v, q.body, args, query.Count, tallyOf)
}

// Any reports whether q has an answer that is [Believed], and stops at the first. If it has
// none and some match failed, the error is a [*FailureError].
func (v View) Any(ctx context.Context, q *Query, args ...any) (bool, error) {
	t, err := search(ctx, v, q.body, args, query.First, tallyOf)
	if err != nil || t.Count > 0 {
		return err == nil, err
	}
	return false, t.Err()
}

// search runs a query, and returns what copyOut makes of the result.
func search[T any](ctx context.Context, v View, q *query.Query, args []any, goal query.Goal, copyOut func(*kb.Reader, *query.Result) T) (none T, _ error) {
	if len(args) != len(q.Params) {
		return none, refusef("the query has the parameters %v, and %d arguments; give one for each", q.Params, len(args))
	}
	forms := make([]edn.Value, 0, 4)
	for i, arg := range args {
		form, err := argument(v.base.Reading, arg)
		if err != nil {
			return none, public(fault.In(q.Params[i], govalue.At(edn.Pos{}, err)))
		}
		forms = append(forms, form)
	}
	r, err := v.base.Borrow(ctx)
	if err != nil {
		return none, public(err)
	}
	defer r.Release()
	found, err := r.Search(q, forms, goal)
	if err != nil {
		return none, public(err)
	}
	answer := copyOut(r, found)
	if err := r.Err(); err != nil {
		return none, public(err)
	}
	return answer, nil
}

// A Tally counts the results of a query.
type Tally struct {
	Count    int       // distinct answers, of any status
	InDoubt  int       // those of them that are contested or doubtful
	Failed   int       // failed matches, which give no answer
	Failures []Failure // the first 20 that were met
}

func tallyOf(r *kb.Reader, found *query.Result) Tally {
	return Tally{found.Count, found.InDoubt, found.Failed, failuresOf(r, found.Failures)}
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
	values   []Value         // each once
	cells    []value.ID      // indexes into values, row after row
	statuses []belief.Status // by row; nil if all are firm
	order    []uint32        // of the rows; nil until sorted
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
				status = Status(a.statuses[row])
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
	order := query.Order(ctx, a.Count, a.cells, a.values, Value.number)
	if ctx.Err() != nil {
		return public(fault.Cancelled(ctx))
	}
	a.order = order
	return nil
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
	fields, err := govalue.Fields(x.Type().Elem())
	if err != nil {
		return err
	}
	for _, f := range fields {
		i := slices.IndexFunc(a.of.names, func(name string) bool { return name[1:] == f.Name })
		if i < 0 {
			i = slices.IndexFunc(a.of.names, func(name string) bool { return strings.EqualFold(name[1:], f.Name) })
		}
		if i < 0 {
			return fmt.Errorf("?%s is not among the variables %v; name one in the field's tag, or leave it out with `tms:\"-\"`", f.Name, a.of.names)
		}
		if err := codec.Scan(a.At(i), x.Elem().Field(f.Index)); err != nil {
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
