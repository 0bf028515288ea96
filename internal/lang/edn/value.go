package edn

// Kind is the type of a [Value].
type Kind uint8

// The kinds, each with the fields of [Value] that carry it.
const (
	Nil     Kind = iota
	Bool         // Int is 0 or 1
	Int          // Int
	BigInt       // Text: decimal digits of an integer that does not fit 64 bits
	Ratio        // Text: "n/d" in lowest terms, with d above 1
	Decimal      // Text: the canonical digits, without the M
	Float        // Float
	Char         // Int is the code point
	String       // Text, unescaped
	Symbol       // Text
	Keyword      // Text, with its colon
	Inst         // Text: RFC 3339 in UTC
	UUID         // Text, in lower case
	List         // Items
	Vector       // Items
	Map          // Items: key, value, key, value…
	Set          // Items
	Tagged       // Text is the tag without its #; Items holds the one element
	Packed       // a document as the argument of a fact that is told, and nowhere else: see [Packer]
)

// Pos is a place in a source. Both numbers start at 1; zero means unknown.
type Pos struct{ Line, Column int32 }

// Value is one EDN value and where it was read. The zero Value is nil.
type Value struct {
	Kind  Kind
	Pos   Pos
	Int   int64
	Float float64
	Text  string
	Items []Value
}
