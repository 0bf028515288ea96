// Package contrast finds the edits that turn the premises of one view into those of another.
// It keeps nothing, and any goroutine may call it.
package contrast

import (
	"context"

	"github.com/tms/tms/internal/belief"
	"github.com/tms/tms/internal/kb"
	"github.com/tms/tms/internal/lang/rule"
)

// Edits returns the retractions, and then the tellings, that give from the premises of to, each at
// its strength and its place there. Neither view may change meanwhile.
func Edits(ctx context.Context, from, to kb.View) ([]kb.Part, error) {
	return kb.Ask(ctx, from, func(a *kb.Reader) ([]kb.Part, error) {
		return kb.Ask(ctx, to, func(b *kb.Reader) ([]kb.Part, error) {
			return appendOwn(appendOwn(nil, a, b, true), b, a, false), nil
		})
	})
}

// appendOwn appends the premises of a reader that the other lacks, or has at another strength.
func appendOwn(parts []kb.Part, own, other *kb.Reader, retract bool) []kb.Part {
	for told := range own.Beliefs.Premises.All() {
		if !own.Runner.Spend(16) {
			break
		}
		if there, found := other.Beliefs.Premises.Find(&told.Form); !found || there.Form.Strength != told.Form.Strength {
			told.Form.Retract = retract
			parts = appendTold(parts, &own.Beliefs.Premises, told)
		}
	}
	return parts
}

func appendTold(parts []kb.Part, among *belief.Premises, told belief.Told) []kb.Part {
	source := among.SourceName(told.Source)
	if last := len(parts) - 1; last >= 0 && parts[last].Source == source {
		parts[last].Forms = append(parts[last].Forms, told.Form)
		return parts
	}
	return append(parts, kb.Part{Source: source, Forms: []rule.Form{told.Form}})
}
