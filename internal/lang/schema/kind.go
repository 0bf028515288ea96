package schema

import (
	"regexp"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
)

// A Kind is what a column holds.
type Kind uint8

// The kinds. Where two admit the same values, [Narrowest] gives the earlier.
const (
	String Kind = iota
	Symbol
	Keyword
	Boolean
	Int
	Float
	Decimal
	Number
	Inst
	UUID
	Any
	Row // a string that no cell gives: the file and line of the row
)

var kindNames = [...]string{
	String: ":string", Symbol: ":symbol", Keyword: ":keyword", Boolean: ":boolean", Int: ":int", Float: ":float",
	Decimal: ":decimal", Number: ":number", Inst: ":inst", UUID: ":uuid", Any: ":any", Row: ":row",
}

func (k Kind) String() string { return kindNames[k] }

// Kinds is a set of the kinds of value.
type Kinds uint32

// KindsOf returns the set of one kind of value.
func KindsOf(k edn.Kind) Kinds { return 1 << k }

// Has reports whether the set holds a kind of value.
func (s Kinds) Has(k edn.Kind) bool { return s&KindsOf(k) != 0 }

// WithoutNil returns the set with no nil, which says nothing of a column's kind.
func (s Kinds) WithoutNil() Kinds { return s &^ KindsOf(edn.Nil) }

var admitted = [...]Kinds{
	String: 1 << edn.String, Symbol: 1 << edn.Symbol, Keyword: 1 << edn.Keyword, Boolean: 1 << edn.Bool,
	Int: 1<<edn.Int | 1<<edn.BigInt, Float: 1 << edn.Float, Decimal: 1 << edn.Decimal,
	Number: 1<<edn.Int | 1<<edn.BigInt | 1<<edn.Ratio | 1<<edn.Decimal | 1<<edn.Float,
	Inst:   1 << edn.Inst, UUID: 1 << edn.UUID, Any: ^Kinds(0), Row: 1 << edn.String,
}

// Admits returns the kinds of value that are of kind k.
func (k Kind) Admits() Kinds { return admitted[k] }

// IsNumeric reports whether k admits only numbers.
func (k Kind) IsNumeric() bool { return Int <= k && k <= Number }

// Narrowest returns the kind that admits all of some values and the fewest others. It
// passes over nil.
func Narrowest(values Kinds) Kind {
	values = values.WithoutNil()
	for k := range Any {
		if values != 0 && values&^k.Admits() == 0 {
			return k
		}
	}
	return Any
}

// Read sets v to the value of kind k that text spells, and reports whether it spells one.
// The decimal mark is a point. No text spells a value of the kinds [Any] and [Row].
func (k Kind) Read(v *edn.Value, text string) (ok bool) {
	var err error
	switch k {
	case String:
		v.Set(edn.String, edn.Pos{}, text)
		return true
	case Symbol:
		*v, err = edn.NewSymbol(text)
		return err == nil && text != "_" && text[0] != '?'
	case Keyword:
		*v, err = edn.NewKeyword(text)
		return err == nil
	case Boolean:
		truth, ok := truths[strings.ToLower(text)]
		*v = edn.NewBool(truth)
		return ok
	case Inst:
		if strings.Contains(text, "-") {
			*v, ok = edn.ParseInst(strings.Replace(text, " ", "T", 1))
		}
	case UUID:
		*v, ok = edn.ParseUUID(text)
	default:
		return k.IsNumeric() && k.readNumber(v, text)
	}
	return ok
}

var truths = map[string]bool{"true": true, "yes": true, "1": true, "false": false, "no": false, "0": false}

// numberPattern splits a number into its sign, its whole part with no leading zero, its fraction and its exponent.
var numberPattern = regexp.MustCompile(`^([-+]?)0*(\d*)(?:\.(\d*))?([eE][-+]?\d+)?$`)

func (k Kind) readNumber(v *edn.Value, text string) bool {
	if strings.Trim(text, "+-.0123456789eE") != "" || !strings.ContainsAny(text[:strings.IndexAny(text+"e", "eE")], "0123456789") {
		return false
	}
	word := text
	if k == Decimal {
		word += "M"
	}
	if v.SetNumber(edn.Pos{}, word) && k.Admits().Has(v.Kind) {
		return true
	}
	parts := numberPattern.FindStringSubmatch(text)
	if parts == nil {
		return false
	}
	whole, fraction, exponent := parts[1]+parts[2], parts[3], parts[4]
	if parts[2] == "" {
		whole += "0"
	}
	switch {
	case k == Int:
		return strings.Trim(fraction, "0")+exponent == "" && v.SetNumber(edn.Pos{}, whole)
	case k == Number && fraction+exponent == "":
		return v.SetNumber(edn.Pos{}, whole)
	case k == Decimal:
		exponent += "M"
	}
	return v.SetNumber(edn.Pos{}, whole+"."+fraction+"0"+exponent)
}

// Spelling returns the text of the cell that stands for v.
func Spelling(v *edn.Value) string {
	if v.Kind == edn.Keyword {
		return v.Text[1:]
	}
	if v.Kind == edn.String || v.Text != "" && v.Kind != edn.Tagged {
		return v.Text
	}
	return v.String()
}
