package builtin

import (
	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
)

// A Domain is the kinds of value that a built-in takes or gives.
type Domain struct {
	schema.Kinds
	Noun string // "a string"
}

func domain(noun string, kinds ...edn.Kind) Domain {
	d := Domain{Noun: noun}
	for _, k := range kinds {
		d.Kinds |= schema.KindsOf(k)
	}
	return d
}

// orNil returns the domain of a result that may be missing.
func (d Domain) orNil() Domain { return Domain{d.Kinds | schema.KindsOf(edn.Nil), d.Noun} }

var (
	anything    = Domain{schema.Any.Admits(), "any value"}
	aNumber     = Domain{schema.Number.Admits(), "a number"}
	anInteger   = Domain{schema.Int.Admits(), "an integer"}
	aLong       = domain("a 64-bit integer", edn.Int)
	aFloat      = domain("a float", edn.Float)
	aDecimal    = domain("a decimal", edn.Decimal)
	aBoolean    = domain("true or false", edn.Bool)
	aString     = domain("a string", edn.String)
	aSymbol     = domain("a symbol", edn.Symbol)
	aKeyword    = domain("a keyword", edn.Keyword)
	aName       = domain("a string, a symbol or a keyword", edn.String, edn.Symbol, edn.Keyword)
	anInstant   = domain("an instant", edn.Inst)
	aList       = domain("a list", edn.List, edn.Vector)
	aListOrSet  = domain("a list or a set", edn.List, edn.Vector, edn.Set)
	aMapOrList  = domain("a map or a list", edn.List, edn.Vector, edn.Map)
	aCollection = domain("a collection", edn.List, edn.Vector, edn.Map, edn.Set)
	aCountable  = Domain{aCollection.Kinds | aString.Kinds, "a collection or a string"}
	aTextOrTime = Domain{aString.Kinds | anInstant.Kinds, "a string or an instant"}
	aTextOrList = Domain{aString.Kinds | aList.Kinds, "a string or a list"}
	aSummand    = Domain{aNumber.Kinds | anInstant.Kinds, "a number or an instant"}

	// Ordered is all numbers, all strings or all instants. As a result, it is one of the arguments.
	Ordered = Domain{aNumber.Kinds | aTextOrTime.Kinds, "a number, a string or an instant"}
)

// inferSum returns what + gives, or else what - does, as it folds left over numbers and instants.
func inferSum(add bool) func(args []schema.Kinds) Domain {
	return func(args []schema.Kinds) Domain {
		number, instant := args[0]&aNumber.Kinds != 0, args[0].Has(edn.Inst) && len(args) > 1
		for _, arg := range args[1:] {
			byNumber, byInstant := arg&aNumber.Kinds != 0, arg.Has(edn.Inst)
			number, instant = number && byNumber || !add && instant && byInstant, instant && byNumber || add && number && byInstant
		}
		switch {
		case number && instant:
			return aSummand
		case instant:
			return anInstant
		}
		return aNumber
	}
}
