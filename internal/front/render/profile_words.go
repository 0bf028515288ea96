package render

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/dustin/go-humanize"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/prose"
	"github.com/tms/tms/profile"
)

const (
	shareBarCells = 24
	clipRunes     = 100
)

// clipped is [edn.Printable] for a form, which may be megabytes long.
func clipped(s string) string {
	if utf8.RuneCountInString(s) > clipRunes {
		s = fmt.Sprintf("%.*s…", clipRunes-1, s)
	}
	return edn.Printable(s)
}

// sourcePlace returns "file:line", or as much of it as is known.
func sourcePlace(source string, line int) string {
	if source == "" {
		return ""
	}
	return string(prose.AppendPlace(nil, source, line))
}

// ruleLabel names a rule and says where it is: "r7 (policy.edn:31)".
func ruleLabel(r *profile.Rule) string {
	place := sourcePlace(r.Source, r.Line)
	var label string
	switch {
	case r.Name == "" && place == "":
		label = fmt.Sprint("#", r.ID)
	case r.Name == "" || r.Name == place:
		label = edn.Printable(place)
	case place == "":
		label = clipped(r.Name)
	default:
		label = clipped(r.Name) + " (" + edn.Printable(place) + ")"
	}
	if r.Kind == profile.KindNogood {
		label = "nogood " + label
	}
	if r.Retracted {
		label += " [retracted or rolled back]"
	}
	return inContext(r.Context) + label
}

func inContext(name string) string {
	if name == "" {
		return ""
	}
	return "in " + clipped(name) + ": "
}

func literalLabel(r *profile.Rule, i int) string {
	if i < len(r.Literals) {
		return clipped(r.Literals[i])
	}
	return fmt.Sprint("literal ", i+1)
}

func joinLabel(r *profile.Rule) string { return clipped(strings.Join(r.JoinOrder, " → ")) }

// causeLabel tells what is known of a settle's cause: "(p a) at f.edn:3 and 2 more edits".
func causeLabel(s profile.SlowSettle) string {
	if s.Aborted {
		return "cut short"
	}
	c := s.Cause
	place := edn.Printable(sourcePlace(c.Source, c.Line))
	label := clipped(c.Form)
	switch {
	case label == "" && place == "":
		return prose.Count(c.Edits, "edit")
	case label == "":
		label = place
	case place != "":
		label += " at " + place
	}
	if c.Edits > 1 {
		label += " and " + prose.Count(c.Edits-1, "more edit")
	}
	return inContext(c.Context) + label
}

// roughly is a count for a verdict, where millions read better as "40M matches".
func roughly(n int64, noun string) string {
	if n < 1e6 {
		return prose.Count(n, noun)
	}
	value, prefix := humanize.ComputeSI(threeFigures(n))
	return fmt.Sprintf("%.3g%s %s", value, prefix, prose.Noun(n, noun))
}

func threeFigures(n int64) float64 {
	unit := math.Pow10(max(len(strconv.FormatInt(n, 10))-3, 0))
	return math.Round(float64(n)/unit) * unit
}

// shortDuration prints nanoseconds to three figures.
func shortDuration(nanos int64) string {
	value, units := threeFigures(nanos), []string{"ns", "µs", "ms", "s"}
	for value >= 1000 && len(units) > 1 {
		value, units = value/1000, units[1:]
	}
	decimals := 0
	switch {
	case nanos < 1000:
	case value < 10:
		decimals = 2
	case value < 100:
		decimals = 1
	}
	return fmt.Sprintf("%.*f %s", decimals, value, units[0])
}

func shortBytes(n int64) string { return humanize.IBytes(uint64(n)) }

func shareOf(part, whole int64) float64 { return float64(part) / float64(max(whole, 1)) }

func sharePercent(part, whole int64) string { return fmt.Sprintf("%.1f%%", 100*shareOf(part, whole)) }

// shareBar draws a share to an eighth of a cell.
func shareBar(part, whole int64) string {
	eighths := int(math.Round(shareOf(part, whole) * shareBarCells * 8))
	return strings.Repeat("█", eighths/8) + [...]string{"", "▏", "▎", "▍", "▌", "▋", "▊", "▉"}[eighths%8]
}
