package edn

import (
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
)

// next never takes the loop for flat lists and maps, and Fill does wherever it can.
func TestFlatListsReadAsAnyOthers(t *testing.T) {
	usual := []string{" a", " bird", " -12", " 1.5", " :k", " ns/b", " nil", " true", ` "text"`, ` "a longer text, with (marks)"`, ` ""`, ")\n(p", ")\r\n(q", ")(r", ")\n{:k a :n -1}(s", `){:k "t" :v [1]}(t`}
	odd := []string{"é", ` "é"`, ` "a\"b"`, " \"a\nb\"", "\t", ",", " ; c\n", " #_ x", " ##Inf", ` \a`, " [1]", " (b)", "\n", "\ufeff", " 01", " a:", "\x00", `"`, "]", ") x (p", "}", "){:k 1 :k 2}(p", "){:k}(p", "){"}
	rng := rand.New(rand.NewPCG(1, 2))
	for range 3000 {
		var text strings.Builder
		text.WriteString("(first)\n(p")
		for range rng.IntN(30) {
			from := usual
			if rng.IntN(12) == 0 {
				from = odd
			}
			text.WriteString(from[rng.IntN(len(from))])
		}
		text.WriteString(")")
		limits := Limits{ValueBytes: 20 + rng.IntN(200)}

		var one, many strings.Builder
		r := NewReader(strings.NewReader(text.String()), limits)
		v, err := r.next(new(Batch))
		for ; err == nil; v, err = r.next(new(Batch)) {
			describe(&one, *v)
		}
		fmt.Fprintf(&one, "%#v", err)

		var b Batch
		r = NewReader(strings.NewReader(text.String()), limits)
		for err = r.Fill(&b); err == nil; err = r.Fill(&b) {
			describe(&many, b.Forms...)
		}
		fmt.Fprintf(&many, "%#v", err)
		if one.String() != many.String() {
			t.Fatalf("%q\nreads as %s\n and as %s", text.String(), one.String(), many.String())
		}
	}
}

func describe(to *strings.Builder, values ...Value) {
	for _, v := range values {
		fmt.Fprintf(to, "{%d %v %d %g %q", v.Kind, v.Pos, v.Int, v.Float, v.Text)
		describe(to, v.Items...)
		to.WriteString("}")
	}
}
