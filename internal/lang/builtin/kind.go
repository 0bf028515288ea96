package builtin

import (
	"math"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/schema"
	"github.com/tms/tms/internal/store/value"
)

// otherTypes names the kinds of value that no kind of column stands for.
var otherTypes = map[edn.Kind]string{
	edn.Nil: ":nil", edn.Ratio: ":ratio", edn.Char: ":char", edn.List: ":list", edn.Vector: ":list", edn.Map: ":map", edn.Set: ":set", edn.Tagged: ":tagged",
}

func typeOf(c call, args []value.ID) (value.ID, error) {
	kind := c.Kind(args[0])
	word, ok := otherTypes[kind]
	if !ok {
		word = schema.Narrowest(schema.KindsOf(kind)).String()
	}
	return c.Result(edn.Value{Kind: edn.Keyword, Text: word})
}

// fullName returns the text of a string, or that of a symbol or a keyword with its namespace and no colon.
func fullName(c call, id value.ID) string {
	if c.Kind(id) == edn.Keyword {
		return c.Text(id)[1:]
	}
	return c.Text(id)
}

func name(c call, args []value.ID) (value.ID, error) {
	text := fullName(c, args[0])
	if namespace, rest, ok := strings.Cut(text, "/"); ok && namespace != "" && c.Kind(args[0]) != edn.String {
		text = rest
	}
	return c.str(text)
}

// naming makes the function that gives a symbol or a keyword, if that is one that a file could hold.
func naming(kind schema.Kind, prefix string) func(call, []value.ID) (value.ID, error) {
	return func(c call, args []value.ID) (value.ID, error) {
		text := fullName(c, args[0])
		if len(args) > 1 {
			text += "/" + fullName(c, args[1])
		}
		var v edn.Value
		if kind.Read(&v, prefix+text) {
			return c.Result(v)
		}
		id, err := c.str(text)
		if err != nil {
			return id, err
		}
		return c.fail("%s cannot be the name of a "+kind.String()[1:], id)
	}
}

func parseLong(c call, args []value.ID) (value.ID, error) {
	n, err := strconv.ParseInt(c.Text(args[0]), 10, 64)
	if err != nil {
		return c.null()
	}
	return c.Int(n), nil
}

func parseDouble(c call, args []value.ID) (value.ID, error) {
	text := strings.TrimSpace(c.Text(args[0]))
	f, err := strconv.ParseFloat(text, 64)
	if strings.Trim(text, "+-.0123456789eE") != "" || err != nil && !math.IsInf(f, 0) { // Go also reads "inf" and "0x1p4"
		return c.null()
	}
	return c.Result(edn.NewFloat(f))
}

func parseDecimal(c call, args []value.ID) (value.ID, error) {
	const longest = 10_000 // the digits of exact arithmetic
	var v edn.Value
	switch text := strings.TrimSpace(c.Text(args[0])); {
	case !schema.Decimal.Read(&v, text):
		return c.null()
	case len(text) > longest:
		return c.fail("%s has more than 10,000 digits", args[0])
	}
	return c.Result(v)
}
