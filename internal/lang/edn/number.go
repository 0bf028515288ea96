package edn

import (
	"math"
	"math/big"
	"strconv"
	"strings"
)

const (
	maxRatioBytes = 100_000 // reducing a ratio takes quadratic time
	maxExponent   = 9999    // exact arithmetic on a decimal writes all its zeros out
	maxPadding    = 32      // a decimal that needs more zeros prints with an exponent
)

func unsigned(word string) string {
	if word != "" && (word[0] == '-' || word[0] == '+') {
		return word[1:]
	}
	return word
}

func startsNumber(word string) bool {
	word = unsigned(word)
	return word != "" && isDigit(word[0])
}

// cutDigits splits text after its leading digits.
func cutDigits(text string) (digits, rest string) {
	n := 0
	for n < len(text) && isDigit(text[n]) {
		n++
	}
	return text[:n], text[n:]
}

// SetNumber overwrites v with the number that word spells in EDN, and reports whether
// it spells one.
func (v *Value) SetNumber(pos Pos, word string) bool {
	v.Set(Nil, pos, "")
	return startsNumber(word) && parseNumber(v, word) == ""
}

// parseNumber sets the kind and content of v from a word that starts as a number,
// or returns what is wrong with it.
func parseNumber(v *Value, word string) string {
	whole, rest := cutDigits(unsigned(word))
	negative := word[0] == '-'
	switch {
	case len(whole) > 1 && whole[0] == '0' && (rest == "" || strings.IndexByte("NM./eE", rest[0]) >= 0):
		return Excerpt(word) + " has a leading zero; remove it, or write a code like this as a string"
	case rest == "" || rest == "N":
		setInteger(v, negative, whole)
		return ""
	case rest[0] == '/':
		return parseRatio(v, word, rest[1:])
	case whole == "0" && (rest[0] == 'x' || rest[0] == 'X'):
		n, err := strconv.ParseInt(word, 0, 64)
		if err != nil || strings.Contains(word, "_") {
			return notNumber(word)
		}
		v.Kind, v.Int = Int, n
		return ""
	}

	fraction, exponent := "", "0"
	if rest[0] == '.' {
		fraction, rest = cutDigits(rest[1:])
	}
	if rest != "" && (rest[0] == 'e' || rest[0] == 'E') && startsNumber(rest[1:]) {
		_, after := cutDigits(unsigned(rest[1:]))
		exponent, rest = rest[1:len(rest)-len(after)], after
	}
	switch rest {
	case "":
		f, err := strconv.ParseFloat(word, 64)
		if err != nil {
			return Excerpt(word) + " is too large for a float; write ##Inf, or end it with M to keep it exact"
		}
		v.Kind, v.Float = Float, NewFloat(f).Float
		return ""
	case "M":
		e, err := strconv.ParseInt(exponent, 10, 32)
		if err != nil || !setDecimal(v, negative, whole+fraction, int(e)-len(fraction)) {
			return Excerpt(word) + " has an exponent beyond ±" + strconv.Itoa(maxExponent) + "; write it as a string"
		}
		return ""
	}
	return notNumber(word)
}

func notNumber(word string) string {
	if fault := checkName(word); fault != "" {
		return fault
	}
	return Excerpt(word) + " starts like a number but is not one; write text in quotes, and a date as #inst \"2024-03-31\""
}

func setInteger(v *Value, negative bool, digits string) {
	const alwaysFits = 18
	if len(digits) <= alwaysFits {
		var n int64
		for i := range len(digits) {
			n = n*10 + int64(digits[i]-'0')
		}
		if negative {
			n = -n
		}
		v.Kind, v.Int = Int, n
		return
	}
	if negative {
		digits = "-" + digits
	}
	if n, err := strconv.ParseInt(digits, 10, 64); err == nil {
		v.Kind, v.Int = Int, n
	} else {
		v.Kind, v.Text = BigInt, digits
	}
}

func parseRatio(v *Value, word, denominator string) string {
	digits, rest := cutDigits(denominator)
	switch {
	case digits == "" || rest != "":
		return notNumber(word)
	case digits[0] == '0':
		return Excerpt(word) + " is not a ratio, as its denominator is or starts with 0; write text in quotes"
	case len(word) > maxRatioBytes:
		return Excerpt(word) + " has more than " + strconv.Itoa(maxRatioBytes) + " digits; write it as a string"
	}
	rat, _ := new(big.Rat).SetString(word)
	n := NewRatio(rat)
	v.Kind, v.Int, v.Text = n.Kind, n.Int, n.Text
	return ""
}

// setDecimal sets v to digits × 10^exponent, and reports whether that is in range.
func setDecimal(v *Value, negative bool, digits string, exponent int) bool {
	trimmed := strings.TrimRight(digits, "0")
	exponent += len(digits) - len(trimmed)
	digits = strings.TrimLeft(trimmed, "0")
	point := len(digits) + exponent
	var text string
	switch {
	case digits == "":
		text, negative = "0", false
	case 0 <= exponent && exponent <= maxPadding:
		text = digits + strings.Repeat("0", exponent)
	case exponent < 0 && point > 0:
		text = digits[:point] + "." + digits[point:]
	case exponent < 0 && point >= -maxPadding:
		text = "0." + strings.Repeat("0", -point) + digits
	case -maxExponent <= exponent && exponent <= maxExponent:
		text = digits + "e" + strconv.Itoa(exponent)
	default:
		return false
	}
	if negative {
		text = "-" + text
	}
	v.Kind, v.Text = Decimal, text
	return true
}

func symbolicFloat(v *Value, word string, pos Pos) error {
	*v = Value{Kind: Float, Pos: pos}
	switch word {
	case "##Inf":
		v.Float = math.Inf(1)
	case "##-Inf":
		v.Float = math.Inf(-1)
	case "##NaN":
		v.Float = math.NaN()
	default:
		return Errorf(pos, "%s is not ##Inf, ##-Inf or ##NaN; a comment starts with ;", Excerpt(word))
	}
	return nil
}
