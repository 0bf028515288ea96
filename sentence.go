package tms

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/tms/tms/internal/govalue"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// A Sentence is an atom with no variable, such as (flies Robin), or its denial.
type Sentence struct {
	Predicate string // a symbol, or a keyword with its colon
	Args      []Value
	Denied    bool
}

// Atom returns the sentence (predicate args…).
func Atom(predicate string, args ...Value) Sentence {
	return Sentence{Predicate: predicate, Args: args}
}

// AtomOf returns the atom whose arguments are the exported fields of a struct, in
// order, each as by [ValueOf]. A field's tag adjusts that:
//
//	User string `tms:",symbol"`   // its strings are symbols; likewise ",keyword"
//	Note string `tms:"-"`         // it is left out
//	Doc  string `tms:"r"`         // Answer.ScanStruct fills it from ?r, and not from ?doc
func AtomOf(predicate string, record any) (Sentence, error) {
	x := reflect.Indirect(reflect.ValueOf(record))
	if x.Kind() != reflect.Struct {
		return Sentence{}, fmt.Errorf("a %T is not a struct; give a struct, or use Atom", record)
	}
	fields, err := govalue.Fields(x.Type())
	if err != nil {
		return Sentence{}, err
	}
	s := Atom(predicate, make([]Value, len(fields))...)
	for i, f := range fields {
		form, err := codec.Form(x.Field(f.Index), f.Text)
		if err != nil {
			return Sentence{}, fmt.Errorf("field %s: %w", x.Type().Field(f.Index).Name, err)
		}
		s.Args[i] = fromEDN(&form)
	}
	return s, nil
}

// Not returns the denial of an atom, or the atom of a denial.
func (s Sentence) Not() Sentence {
	s.Denied = !s.Denied
	return s
}

// ParseSentence returns the sentence that text spells, with args in place of $1, $2
// and so on, as in [Tell].
func ParseSentence(text string, args ...any) (Sentence, error) {
	form, err := parseBound(edn.Limits{}.OrDefault(), text, args)
	return sentenceFrom(new(rule.Options), form, err)
}

// ParseSentence is the function of that name, under the engine's limits.
func (v View) ParseSentence(text string, args ...any) (Sentence, error) {
	form, err := parseBound(v.base.Reading, text, args)
	return sentenceFrom(&v.base.Checking, form, err)
}

func sentenceFrom(check *rule.Options, form *edn.Value, err error) (Sentence, error) {
	var checked rule.Form
	if err == nil {
		err = rule.CheckSentence(form, check, &checked)
	}
	if err != nil {
		return Sentence{}, refusal(err)
	}
	return sentenceOf(checked.Denied, checked.Atom), nil
}

func sentenceOf(denied bool, atom *edn.Value) Sentence {
	return Sentence{atom.Items[0].Text, valuesOf(atom.Items[1:]), denied}
}

// Equal reports whether s and t are the same sentence.
func (s Sentence) Equal(t Sentence) bool {
	return s.Predicate == t.Predicate && s.Denied == t.Denied && slices.Equal(s.Args, t.Args)
}

// Append appends the printed form of s.
func (s Sentence) Append(dst []byte) []byte {
	if s.Denied {
		return append(s.Not().Append(append(dst, "(not "...)), ')')
	}
	dst = append(append(dst, '('), s.Predicate...)
	for _, arg := range s.Args {
		dst = arg.Append(append(dst, ' '))
	}
	return append(dst, ')')
}

// String returns the printed form of s.
func (s Sentence) String() string { return string(s.Append(make([]byte, 0, 64))) }

// MarshalText returns the printed form of s.
func (s Sentence) MarshalText() ([]byte, error) { return s.Append(nil), nil }

func (s Sentence) predicate() Value {
	if strings.HasPrefix(s.Predicate, ":") {
		return Value{kind: KindKeyword, text: s.Predicate}
	}
	return Symbol(s.Predicate)
}

// check describes s in out, as an unmarked fact. Its errors are for fault.In.
func (s Sentence) check(c *kb.Config, pos edn.Pos, out *rule.Form) (err error) {
	form := &edn.Value{Kind: edn.List, Pos: pos, Items: make([]edn.Value, 1+len(s.Args))}
	for i := range form.Items {
		v := s.predicate()
		if i > 0 {
			v = s.Args[i-1]
		}
		if form.Items[i], err = v.admit(c.Reading); err != nil {
			return govalue.At(pos, err)
		}
		form.Items[i].Pos = pos
	}
	if s.Denied {
		form = &edn.Value{Kind: edn.List, Pos: pos, Items: []edn.Value{Symbol("not").edn(), *form}}
	}
	return rule.CheckSentence(form, &c.Checking, out)
}

// nodeOf returns the node of a sentence, whatever its label, or None. It allocates nothing for up to eight arguments.
func nodeOf(r *kb.Reader, s *Sentence) jtms.Node {
	values, args := r.Beliefs.Interned, make([]value.ID, 0, 8)
	for _, arg := range s.Args {
		args = append(args, arg.lookup(values))
	}
	return r.Beliefs.Node(s.predicate().lookup(values), s.Denied, args)
}

// sentenceAt returns the sentence of a node, sharing no memory with the engine.
func sentenceAt(r *kb.Reader, n jtms.Node) Sentence {
	l := r.Beliefs.Literal(n)
	args := seq.Map(l.Args, func(id value.ID) Value { return valueAt(r, id) })
	return Sentence{valueAt(r, l.Name).text, args, l.Denied}
}

func sentencesAt(r *kb.Reader, nodes []jtms.Node) []Sentence {
	return convert(nodes, func(n jtms.Node) Sentence { return sentenceAt(r, n) })
}
