package workload

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/seq"
)

// CLIPSUpdates is the most transactions that the CLIPS program makes: the first of the workload's.
const CLIPSUpdates = 2000

// Write puts facts.edn, updates.edn and answer.edn in dir. A job that is plain
// Datalog is also written as program.dl with *.facts for Soufflé, program.lp with
// count.lp for clingo, and program.clp with facts.clp for CLIPS.
func (w *Workload) Write(dir string) error {
	files := map[string]string{"facts.edn": w.Source(), "updates.edn": w.Updates(), "answer.edn": w.Answer}
	if w.datalog != "" {
		forms, err := edn.Parse(w.Answer+"\n"+w.datalog, edn.Limits{})
		if err != nil {
			return err
		}
		job := peerJob{w, atomOf(forms[0]), seq.Map(forms[1:], clauseOf), files}
		job.souffle()
		job.clingo()
		job.clips()
	}
	if err := os.MkdirAll(dir, 0o777); err != nil {
		return err
	}
	for name, text := range files {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o666); err != nil {
			return err
		}
	}
	return nil
}

// A clause is a rule of plain Datalog. Its atoms may hold variables.
type clause struct {
	head                     Fact
	present, absent, unequal []Fact
}

func atomOf(form edn.Value) Fact { return seq.Map(form.Items, edn.Value.String) }

func clauseOf(rule edn.Value) clause {
	c, body := clause{head: atomOf(rule.Items[2])}, rule.Items[1:2]
	if body[0].Items[0].Text == "and" {
		body = body[0].Items[1:]
	}
	for _, item := range body {
		switch item.Items[0].Text {
		case "unknown":
			c.absent = append(c.absent, atomOf(item.Items[1]))
		case "not=":
			c.unequal = append(c.unequal, atomOf(item))
		default:
			c.present = append(c.present, atomOf(item))
		}
	}
	return c
}

// A dialect is a Prolog-like syntax.
type dialect struct{ not, quote string }

func (d dialect) term(t string) string {
	if name, ok := strings.CutPrefix(t, "?"); ok {
		return strings.ToUpper(name)
	}
	return d.quote + t + d.quote
}

func (d dialect) atom(a Fact) string {
	return a[0] + "(" + strings.Join(seq.Map(a[1:], d.term), ",") + ")"
}

func (d dialect) rules(text *strings.Builder, clauses []clause) {
	for _, c := range clauses {
		body := seq.Map(c.present, d.atom)
		for _, a := range c.absent {
			body = append(body, d.not+d.atom(a))
		}
		for _, a := range c.unequal {
			body = append(body, d.term(a[1])+" != "+d.term(a[2]))
		}
		fmt.Fprintf(text, "%s :- %s.\n", d.atom(c.head), strings.Join(body, ", "))
	}
}

// A peerJob adds each peer's files to files.
type peerJob struct {
	*Workload
	answer  Fact
	clauses []clause
	files   map[string]string
}

func (j peerJob) souffle() {
	arity, rows := map[string]int{}, map[string][]byte{}
	for _, c := range j.clauses {
		for _, a := range slices.Concat(c.present, c.absent, []Fact{c.head}) {
			arity[a[0]] = len(a) - 1
		}
	}
	for _, f := range j.Facts {
		rows[f[0]] = append(rows[f[0]], strings.Join(f[1:], "\t")+"\n"...)
	}
	var text strings.Builder
	for _, name := range slices.Sorted(maps.Keys(arity)) {
		columns := seq.Times(arity[name], func(i int) string { return symbol("c", i) + ": symbol" })
		// Asking for the size of every derived relation keeps Soufflé from dropping it.
		directive := ".printsize"
		if rows[name] != nil {
			directive, j.files[name+".facts"] = ".input", string(rows[name])
		}
		fmt.Fprintf(&text, ".decl %s(%s)\n%s %[1]s\n", name, strings.Join(columns, ", "), directive)
	}
	dialect{not: "!", quote: `"`}.rules(&text, j.clauses)
	j.files["program.dl"] = text.String()
}

func (j peerJob) clingo() {
	d := dialect{not: "not "}
	var text strings.Builder
	d.rules(&text, j.clauses)
	text.WriteString("#show.\n")
	for _, f := range j.Facts {
		text.WriteString(d.atom(f) + ".\n")
	}
	j.files["program.lp"] = text.String()
	j.files["count.lp"] = fmt.Sprintf("#show count(Total) : Total = #count{ %s : %[1]s }.\n", d.atom(j.answer))
}

// clips gives every conclusion logical support, and fires the rules that negate last.
func (j peerJob) clips() {
	var text strings.Builder
	for i, c := range j.clauses {
		body := listed(c.present)
		for _, a := range c.absent {
			body += fmt.Sprintf("(not %s)", a)
		}
		for _, a := range c.unequal {
			body += fmt.Sprintf("(test (neq %s %s))", a[1], a[2])
		}
		fmt.Fprintf(&text, "(defrule r%d (declare (salience %d)) (logical %s) => (assert %s))\n", i, -min(1, len(c.absent)), body, c.head)
	}
	text.WriteString("(deffunction off (?f) (retract ?f) (run))\n(deffunction on (?s) (bind ?f (assert-string ?s)) (run) ?f)\n")

	// Asserting a standing fact does not return it, so those to be edited are asserted first.
	edits, global := j.Edits[:min(len(j.Edits), CLIPSUpdates/2)], map[string]int{}
	for i, f := range edits {
		if _, ok := global[f.String()]; !ok {
			global[f.String()] = i
			fmt.Fprintf(&text, "(defglobal ?*f%d* = (assert %s))\n", i, f)
		}
	}
	text.WriteString("(load-facts \"facts.clp\")\n(run)\n(defglobal ?*t* = (time))\n")
	for _, f := range edits {
		fmt.Fprintf(&text, "(off ?*f%d*)\n(bind ?*f%[1]d* (on %q))\n", global[f.String()], f.String())
	}
	fmt.Fprintf(&text, `(printout t "update-seconds " (- (time) ?*t*) crlf)
(printout t "count " (length$ (find-all-facts ((?f %s)) TRUE)) crlf)
(exit)
`, j.answer[0])
	j.files["program.clp"], j.files["facts.clp"] = text.String(), listed(j.Facts)
}
