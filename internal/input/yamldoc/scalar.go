package yamldoc

// Scalars are resolved here, by the core schema of YAML 1.2. The library's own resolution mixes in
// YAML 1.1, so that 0123 is 83 and 1_0 is 10, and it rounds an integer past 64 bits to a float.

import (
	"cmp"
	"math"
	"math/big"
	"regexp"
	"strings"

	"go.yaml.in/yaml/v4"

	"github.com/tms/tms/internal/lang/edn"
)

// standardTags say only what sort of data a node is.
var standardTags = map[string]bool{
	"!!str": true, "!!int": true, "!!float": true, "!!bool": true, "!!null": true, "!!binary": true, "!!timestamp": true,
	"!!map": true, "!!seq": true, "!!set": true, "!!omap": true, "!!pairs": true,
}

// tagKinds are those of the standard tags whose scalars are no strings.
var tagKinds = map[string]edn.Kind{"!!int": edn.Int, "!!float": edn.Float, "!!bool": edn.Bool, "!!null": edn.Nil}

const mostRadixDigits = 256

var (
	decimal = regexp.MustCompile(`^([-+]?)([0-9]*)(\.[0-9]*)?([eE][-+]?[0-9]+)?$`)
	radix   = regexp.MustCompile(`^0(x[0-9a-fA-F]+|o[0-7]+)$`)
)

func (r *Reader) scalar(n *yaml.Node) (edn.Value, error) {
	if n.Style == 0 && n.Tag != "!" {
		return r.plain(n)
	}
	wanted, isTyped := tagKinds[n.Tag]
	if !isTyped || n.Style&yaml.TaggedStyle == 0 {
		return edn.Value{Kind: edn.String, Text: n.Value}, nil
	}
	v, err := r.plain(n)
	isInteger := v.Kind == edn.Int || v.Kind == edn.BigInt
	switch {
	case err != nil, v.Kind == wanted, isInteger && wanted == edn.Int:
		return v, err
	case isInteger && wanted == edn.Float:
		return number(n, cmp.Or(v.Text, v.String())+".0")
	}
	return v, edn.Errorf(posOf(n), `"%s" is not a %s; correct it, or remove the tag`, edn.Excerpt(n.Value), n.Tag)
}

func (r *Reader) plain(n *yaml.Node) (edn.Value, error) {
	switch n.Value {
	case "", "~", "null", "Null", "NULL":
		return edn.Value{}, nil
	case "true", "True", "TRUE":
		return edn.NewBool(true), nil
	case "false", "False", "FALSE":
		return edn.NewBool(false), nil
	case ".inf", ".Inf", ".INF", "+.inf", "+.Inf", "+.INF":
		return edn.NewFloat(math.Inf(1)), nil
	case "-.inf", "-.Inf", "-.INF":
		return edn.NewFloat(math.Inf(-1)), nil
	case ".nan", ".NaN", ".NAN":
		return edn.NewFloat(math.NaN()), nil
	case "yes", "Yes", "YES", "no", "No", "NO", "on", "On", "ON", "off", "Off", "OFF":
		r.note(n, "%s is read as a string, though YAML 1.1 and Kubernetes read it as a Boolean; write true or false, or put it in quotes")
	}
	if strings.IndexByte("0123456789+-.", n.Value[0]) >= 0 {
		return r.numeral(n)
	}
	return edn.Value{Kind: edn.String, Text: n.Value}, nil
}

// numeral resolves a scalar that starts as a number does.
func (r *Reader) numeral(n *yaml.Node) (edn.Value, error) {
	if len(n.Value) <= len("0x")+mostRadixDigits && radix.MatchString(n.Value) {
		integer, _ := new(big.Int).SetString(n.Value, 0)
		return edn.NewBigInt(integer), nil
	}
	text := edn.Value{Kind: edn.String, Text: n.Value}
	parts := decimal.FindStringSubmatch(n.Value)
	if parts == nil {
		return text, nil
	}
	switch sign, whole, fraction, exponent := parts[1], parts[2], parts[3], parts[4]; {
	case whole == "" && len(fraction) <= len("."):
		return text, nil
	case len(whole) > 1 && whole[0] == '0':
		r.note(n, "%s is read as a string, since its leading zero may make it a code, a decimal or an octal number; put it in quotes, or write 644 or 0o644")
		return text, nil
	default:
		return number(n, sign+cmp.Or(whole, "0")+fraction+exponent)
	}
}

func number(n *yaml.Node, word string) (v edn.Value, _ error) {
	if !v.SetNumber(posOf(n), word) {
		return v, edn.Errorf(posOf(n), "%s is too large for a float; put it in quotes", edn.Excerpt(n.Value))
	}
	return v, nil
}

func (r *Reader) note(n *yaml.Node, format string) {
	if !r.noted[format] {
		r.noted[format] = true
		r.opts.Note(posOf(n), format, edn.Excerpt(n.Value))
	}
}
