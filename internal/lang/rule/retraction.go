package rule

import (
	"slices"

	"github.com/tms/tms/internal/lang/edn"
)

// CheckRetracted checks the X of (retract X), which may be a literal with variables, and describes its retraction in out.
func CheckRetracted(v *edn.Value, opts *Options, out *Form) error {
	if !IsGround(v) {
		if atom, _, err := checkLiteral(v, opts); err == nil {
			*out = Form{Kind: Pattern, Retract: true, Pos: v.Pos, Denied: atom != v, Atom: atom}
			return checkShapes(v, opts)
		}
	}
	err := checkPremise(v, opts, out)
	out.Retract, out.Pos = true, v.Pos
	return err
}

// IsGround reports whether v holds no variable.
func IsGround(v *edn.Value) bool { return firstVariable(v) == nil }

// Matches reports whether some values of a pattern's variables make it v. A list may end in
// & and a variable for the rest, unless it is an atom, and a map matches one with at least its keys.
func Matches(pattern, v *edn.Value) bool {
	if headOf(pattern) == "not" {
		return headOf(v) == "not" && len(v.Items) == 2 && Matches(&pattern.Items[1], &v.Items[1])
	}
	return new(matcher).each(pattern.Items, v.Items, false)
}

type matcher struct {
	names  []string
	values []*edn.Value
}

func (m *matcher) each(patterns, values []edn.Value, inside bool) bool {
	return slices.EqualFunc(patterns, values, func(p, v edn.Value) bool { return m.match(&p, &v, inside) })
}

func (m *matcher) match(p, v *edn.Value, inside bool) bool {
	switch {
	case !inside && IsGround(p):
		return edn.Equal(p, v)
	case isVariable(p):
		if i := slices.Index(m.names, p.Text); i >= 0 && p.Text != "_" {
			return edn.Equal(m.values[i], v)
		}
		m.names, m.values = append(m.names, p.Text), append(m.values, v)
		return true
	case p.IsSequence() && v.IsSequence():
		if n := len(p.Items) - 2; n >= 0 && isAmpersand(&p.Items[n]) && isVariable(&p.Items[n+1]) {
			return len(v.Items) >= n && m.each(p.Items[:n], v.Items[:n], true) && m.match(&p.Items[n+1], new(edn.NewVector(v.Items[n:]...)), true)
		}
		return m.each(p.Items, v.Items, true)
	case p.Kind == edn.Map && v.Kind == edn.Map:
		for entry := range slices.Chunk(p.Items, 2) {
			i := 0
			for i < len(v.Items) && !edn.Equal(&entry[0], &v.Items[i]) {
				i += 2
			}
			if i == len(v.Items) || !m.match(&entry[1], &v.Items[i+1], true) {
				return false
			}
		}
		return true
	}
	return edn.Equal(p, v)
}
