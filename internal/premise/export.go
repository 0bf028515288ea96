package premise

// An export that keeps its sources is a stream of forms with three more of its own:
//
//	(set/source {:name "grants.edn" :path "/etc/grants.edn" …})   what follows is from this origin
//	(set/told LINE COLUMN FORM)                                   FORM, which is :monotonic unless it is marked
//	(set/retracted "DIGEST" STRENGTH)                             a Mark

import (
	"bytes"
	"cmp"
	"context"
	"encoding/hex"
	"fmt"
	"math"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/jtms"
)

const (
	sourceHead = "set/source"
	toldHead   = "set/told"
	markHead   = "set/retracted"
)

// A field is an entry in the map of a set/source.
type field struct {
	key  string
	text *string
}

func (in *Input) fields() []field {
	return []field{
		{":name", &in.Source}, {":label", &in.Label}, {":path", &in.Path}, {":resolved", &in.Resolved},
		{":predicate", &in.Predicate}, {":header", &in.Header}, {":evidence", &in.Evidence}, {":context", &in.Context},
	}
}

// Export returns the lines of an export: each origin, with its tellings as it had them in order, and its marks.
func Export(ctx context.Context, k Keeper) (lines [][]byte, _ error) {
	d, err := k.Directory(ctx)
	if err != nil {
		return nil, err
	}
	type line struct {
		line, column int32
		text         []byte
	}
	told := map[OriginID][]line{}
	err = k.Tellings(ctx, func(tellings []Telling) error {
		for _, t := range tellings {
			text := t.Text()
			if strength := jtms.Class(t.Strength); strength != jtms.Monotonic {
				text = AppendAtStrength(nil, text, strength)
			}
			told[t.Origin] = append(told[t.Origin], line{t.Line, t.Column, fmt.Appendf(nil, "(%s %d %d %s)\n", toldHead, t.Line, t.Column, text)})
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	marks, err := MarksOfLoads(ctx, k, d)
	SortMarks(marks)
	for _, o := range d.listed(func(id OriginID) bool { return len(told[id]) > 0 }) {
		lines = append(lines, appendSource(nil, &o))
		slices.SortFunc(told[o.ID], func(a, b line) int {
			return cmp.Or(cmp.Compare(a.line, b.line), cmp.Compare(a.column, b.column), bytes.Compare(a.text, b.text))
		})
		for _, l := range told[o.ID] {
			lines = append(lines, l.text)
		}
		i, _ := slices.BinarySearchFunc(marks, o.ID, func(m Mark, id OriginID) int { return cmp.Compare(m.Origin, id) })
		for ; i < len(marks) && marks[i].Origin == o.ID; i++ {
			lines = append(lines, fmt.Appendf(nil, "(%s \"%x\" %d)\n", markHead, marks[i].Digest, marks[i].Strength))
		}
	}
	return lines, err
}

// MarksOfLoads returns every mark of a keeper with the directory d.
func MarksOfLoads(ctx context.Context, k Keeper, d *Directory) ([]Mark, error) {
	loaded := d.current(func(o *Origin) bool { return o.State == Loaded })
	return k.Marks(ctx, seq.Map(loaded, func(o Origin) OriginID { return o.ID }))
}

func appendSource(dst []byte, o *Origin) []byte {
	in := Input{Source: o.Source, File: o.File}
	if o.Label != o.Source {
		in.Label = o.Label
	}
	dst = append(dst, "("+sourceHead+" {"...)
	for _, f := range in.fields() {
		if *f.text != "" {
			dst = append(edn.AppendString(append(append(dst, f.key...), ' '), strings.ToValidUTF8(*f.text, "\ufffd")), ' ')
		}
	}
	return fmt.Appendf(dst, ":loaded %t})\n", o.State == Loaded)
}

// A Directive is a set/source, or else a set/retracted of the latest source.
type Directive struct {
	Source *Input
	Mark   Mark // with no origin
}

// CheckExported checks v if it is one of the forms of an export, and otherwise returns refusal.
// It describes a set/told in out, and returns the directive of any other.
func CheckExported(v *edn.Value, check *rule.Options, out *rule.Form, refusal error) (*Directive, error) {
	if v.Kind != edn.List || len(v.Items) == 0 || v.Items[0].Kind != edn.Symbol {
		return nil, refusal
	}
	within := func(i int, most int64) bool {
		return v.Items[i].Kind == edn.Int && v.Items[i].Int >= 0 && v.Items[i].Int <= most
	}
	switch head := v.Items[0].Text; {
	case head == sourceHead && len(v.Items) == 2 && v.Items[1].Kind == edn.Map:
		if in := readSource(v.Items[1].Items); in != nil {
			return &Directive{Source: in}, nil
		}
	case head == toldHead && len(v.Items) == 4 && within(1, math.MaxInt32) && within(2, math.MaxInt32):
		return nil, checkTold(&v.Items[3], edn.Pos{Line: int32(v.Items[1].Int), Column: int32(v.Items[2].Int)}, check, out)
	case head == markHead && len(v.Items) == 3 && within(2, int64(jtms.Monotonic)):
		if digest, err := hex.DecodeString(v.Items[1].Text); err == nil && len(digest) == len(Digest{}) {
			return &Directive{Mark: Mark{Digest: Digest(digest), Strength: uint8(v.Items[2].Int)}}, nil
		}
	case head != sourceHead && head != toldHead && head != markHead:
		return nil, refusal
	}
	return nil, edn.Errorf(v.Pos, "this is not a %s as tms export --sources writes it; export again", v.Items[0].Text)
}

func readSource(entries []edn.Value) *Input {
	in := &Input{Mode: Replaces}
	fields := in.fields()
	for entry := range slices.Chunk(entries, 2) {
		switch i := slices.IndexFunc(fields, func(f field) bool { return f.key == entry[0].Text }); {
		case i >= 0 && entry[1].Kind == edn.String:
			*fields[i].text = strings.Clone(entry[1].Text)
		case entry[0].Text != ":loaded" || entry[1].Kind != edn.Bool:
			return nil
		case entry[1].Int == 0:
			in.Mode = Adds
		}
	}
	in.Name = cmp.Or(in.Label, in.Source)
	if in.Source == "" {
		return nil
	}
	return in
}

func checkTold(v *edn.Value, at edn.Pos, check *rule.Options, out *rule.Form) error {
	if err := rule.Check(v, check, out); err != nil {
		return err
	}
	if out.Retract || out.Kind == rule.Settle {
		return edn.Errorf(v.Pos, "%s takes a fact or a rule", toldHead)
	}
	if v.Items[0].Text == rule.InHead {
		v = &v.Items[2]
	}
	if head := v.Items[0].Text; head != "set/default" && head != "set/priority" {
		out.Strength = jtms.Monotonic
	}
	out.Pos = at
	return nil
}
