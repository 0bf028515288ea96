package tms

import (
	"bytes"
	"cmp"
	"context"
	"io"

	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/premise"
)

// Export writes the premises as EDN that loads back to the same beliefs: rules and nogoods,
// then declarations, then facts, each sorted bytewise and on a line of its own. The lines
// are made first, so a slow w holds up no transaction.
func (v View) Export(ctx context.Context, w io.Writer) error {
	lines, err := v.premiseLines(ctx)
	if err != nil {
		return err
	}
	sortUntilDone(ctx, lines, func(a, b premiseLine) int {
		return cmp.Or(cmp.Compare(a.section, b.section), bytes.Compare(a.text, b.text))
	})
	texts := make([][]byte, len(lines))
	for i, line := range lines {
		texts[i] = line.text
	}
	return writeLines(ctx, w, texts, nil)
}

type premiseLine struct {
	section int
	text    []byte
}

func (v View) premiseLines(ctx context.Context) (lines []premiseLine, _ error) {
	r, err := v.borrow(ctx)
	if err != nil {
		return nil, err
	}
	defer r.release()
	var text []byte
	for told := range r.engine.Premises() {
		if !r.runner.Spend(16) {
			break
		}
		f, section := &told.Form, 2
		if f.Kind != rule.Fact {
			section = 0
		} else if f.Declaration != rule.NoDeclaration {
			section = 1
		}
		text = append(appendAtStrength(text[:0], f), '\n')
		lines = append(lines, premiseLine{section, bytes.Clone(text)})
	}
	return lines, r.err()
}

// appendAtStrength marks a premise unless it is sure to be read at its strength.
func appendAtStrength(dst []byte, f *rule.Form) []byte {
	if f.Strength == Monotonic && (f.Kind != rule.Implies || !f.Rule.Guarded) {
		return premise.AppendForm(dst, f)
	}
	return premise.AppendAtStrength(dst, premise.AppendForm(nil, f), f.Strength)
}
