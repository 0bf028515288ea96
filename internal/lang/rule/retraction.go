package rule

import (
	"github.com/tms/tms/internal/lang/edn"
)

// CheckRetracted checks the X of (retract X), which may be a literal with variables, and describes its retraction in out.
func CheckRetracted(v *edn.Value, opts *Options, out *Form) error {
	err := checkPlaced(v, opts, out, checkRetractable)
	out.Retract, out.Pos = true, v.Pos
	return err
}

func checkRetractable(v *edn.Value, opts *Options, out *Form) error {
	if !IsGround(v) {
		if _, _, err := checkLiteral(v, opts); err == nil {
			return CheckPattern(v, opts, out)
		}
	}
	return checkPremise(v, opts, out)
}

// CheckPattern checks that v is a literal, with or without variables, and describes it in out as a Pattern.
func CheckPattern(v *edn.Value, opts *Options, out *Form) error {
	atom, _, err := checkLiteral(v, opts)
	if err != nil {
		return err
	}
	*out = Form{Kind: Pattern, Denied: atom != v, Atom: atom}
	return checkShapes(v, opts)
}

// IsGround reports whether v holds no variable.
func IsGround(v *edn.Value) bool { return firstVariable(v) == nil }
