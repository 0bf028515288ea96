package explain

import (
	"context"
	"io"
	"strconv"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
)

// fills are pale enough for black text.
var fills = map[Part]string{Positive: "#dff3df", Wary: "#fdf0c8", Negative: "#fadcdc"}

// DOT writes explanations as one Graphviz graph. A sentence is a box, coloured by its
// verdict. A reason that cites others stands between them, and one that does not is a
// line in the box. Arrows run from what is cited to what it explains.
func DOT(ctx context.Context, w io.Writer, explanations []Explanation) error {
	return Printer{}.write(ctx, w, func(pg *page) {
		pg.line("digraph explanation {")
		pg.line(`  rankdir=BT; node [fontname="Helvetica", fontsize=11, shape=box, style="rounded,filled"];`)
		for i, e := range explanations {
			prefix := "e" + strconv.Itoa(i) + "s"
			for j := 0; j < len(e.Steps) && pg.err == nil; j++ {
				pg.node(prefix, j, &e.Steps[j])
			}
		}
		pg.line("}")
	})
}

func (pg *page) node(prefix string, i int, s *Step) {
	id, verdict := prefix+strconv.Itoa(i), string(s.Verdict)
	if s.Class != 0 {
		verdict += ", " + s.Class.String()
	}
	lines := []string{s.Sentence, verdict + seeMore(s.Cut)}
	for j, r := range s.Reasons {
		if len(r.From) == 0 {
			lines = append(lines, "· "+r.Text)
			continue
		}
		via, text, style := id+"r"+strconv.Itoa(j), r.Text, ""
		if r.Detail != nil && r.Omitted > 0 {
			text += " (" + prose.Number(r.Omitted) + " not drawn)"
		}
		if r.Kind != Derived && r.Kind != Aggregated {
			style = " [style=dashed]"
		}
		pg.line("  ", via, ` [shape=plain, style="", fontsize=10, label=`, label(text), "];")
		pg.line("  ", via, " -> ", id, style, ";")
		for _, from := range r.From {
			pg.line("  ", prefix, strconv.Itoa(from), " -> ", via, style, ";")
		}
	}
	pg.line("  ", id, ` [fillcolor="`, fills[s.Verdict.part()], `", label=`, label(lines...), "];")
}

// Graphviz reads backslash escapes and HTML entities in a quoted label.
var dotEscapes = strings.NewReplacer(`\`, `\\`, `"`, `\"`, `&`, `&amp;`)

// label returns lines as a quoted label, flush left, broken at spaces and cut short:
// Graphviz refuses a very long one.
func label(lines ...string) string {
	const width, most = 56, 2000
	var out strings.Builder
	left := most
	for _, line := range lines {
		column := 0
		for word := range strings.SplitSeq(edn.Printable(line), " ") {
			if len(word) > left {
				return `"` + out.String() + dotEscapes.Replace(strings.ToValidUTF8(word[:max(left, 0)], "")) + `…\l"`
			}
			switch {
			case column > 0 && column+len(word) >= width:
				out.WriteString(`\l  `)
				column = 2
			case column > 0:
				out.WriteByte(' ')
			}
			out.WriteString(dotEscapes.Replace(word))
			column, left = column+len(word)+1, left-len(word)-1
		}
		out.WriteString(`\l`)
	}
	return `"` + out.String() + `"`
}
