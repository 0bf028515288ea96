package tms

import (
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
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

// Not returns the denial of an atom, or the atom of a denial.
func (s Sentence) Not() Sentence {
	s.Denied = !s.Denied
	return s
}

// ParseSentence returns the sentence that text spells, with args in place of $1, $2
// and so on, as in [Tell].
func ParseSentence(text string, args ...any) (Sentence, error) {
	c := config{read: edn.Limits{}.OrDefault()}
	return c.sentenceFrom(c.parseBound(text, args))
}

func (c *config) sentenceFrom(form *edn.Value, err error) (Sentence, error) {
	var checked rule.Form
	if err == nil {
		err = rule.CheckSentence(form, &c.check, &checked)
	}
	if err != nil {
		return Sentence{}, inputError("", err)
	}
	return sentenceOf(checked.Denied, checked.Atom), nil
}

func sentenceOf(denied bool, atom *edn.Value) Sentence {
	s := Sentence{atom.Items[0].Text, make([]Value, len(atom.Items)-1), denied}
	for i := range s.Args {
		s.Args[i] = fromEDN(&atom.Items[i+1])
	}
	return s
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

// checkSentence describes s in out, as an unmarked fact. Its errors are for inputError.
func (c *config) checkSentence(s Sentence, pos edn.Pos, out *rule.Form) (err error) {
	form := &edn.Value{Kind: edn.List, Pos: pos, Items: make([]edn.Value, 1+len(s.Args))}
	for i := range form.Items {
		v := s.predicate()
		if i > 0 {
			v = s.Args[i-1]
		}
		if form.Items[i], err = c.admit(v); err != nil {
			return at(pos, err)
		}
		form.Items[i].Pos = pos
	}
	if s.Denied {
		form = &edn.Value{Kind: edn.List, Pos: pos, Items: []edn.Value{Symbol("not").edn(), *form}}
	}
	return rule.CheckSentence(form, &c.check, out)
}

// node returns the node of a sentence, or None. It allocates nothing for up to eight arguments.
func (k *base) node(s Sentence) jtms.Node {
	p := k.engine.Program
	rel := p.FindRelation(s.predicate().lookup(p.Values), len(s.Args), s.Denied)
	if rel == nil {
		return jtms.None
	}
	args := make([]value.ID, 0, 8)
	for i, arg := range s.Args {
		if args = append(args, arg.lookup(p.Values)); args[i] == value.None {
			return jtms.None
		}
	}
	if row, ok := rel.Find(args); ok {
		return rel.Node(row)
	}
	return jtms.None
}

// sentence returns the sentence of a node, sharing no memory with the engine.
func (k *base) sentence(n jtms.Node) Sentence {
	p := k.engine.Program
	rel, row := p.Locate(n)
	s := Sentence{fromTable(p.Values, rel.Predicate.Name).text, make([]Value, rel.Arity()), rel.Denied}
	for i, arg := range rel.Args(row) {
		s.Args[i] = fromTable(p.Values, arg)
	}
	return s
}

// sentences returns the sentences among some nodes, each once, sorted as printed.
func (k *base) sentences(nodes []jtms.Node) (all []Sentence) {
	for _, n := range nodes {
		if rel, _ := k.engine.Program.Locate(n); rel.Predicate != nil {
			all = append(all, k.sentence(n))
		}
	}
	slices.SortFunc(all, func(a, b Sentence) int { return strings.Compare(a.String(), b.String()) })
	return slices.CompactFunc(all, Sentence.Equal)
}

func joinSentences(sentences []Sentence) string {
	var text []byte
	for _, s := range sentences {
		text = s.Append(append(text, ' '))
	}
	return strings.TrimPrefix(string(text), " ")
}
