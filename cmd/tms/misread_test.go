package main

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/server"
)

// A reading is rules and one file, which must be read rightly or else refused with advice that works.
type reading struct {
	rules, name, text string
	refusal           string // a pattern, in the library's words; empty if there is none
	follow            advice // how the refusal is met
	want              string // the beliefs in the end, of the predicate answer
	guessesHeader     bool   // so the server, which must be told of one, has no such refusal
}

// An advice is an option, which the refusal must name, or else the schema that it gives.
type advice struct {
	option  string
	options tms.InputOptions
	rules   *strings.Replacer // the other edit that it asks for, or nil
}

const (
	denying   = `(implies (and (user ?u) (unknown (suspended ?u))) (answer ?u)) `
	denying2  = `(implies (and (user ?u) (unknown (suspended ?u _))) (answer ?u)) `
	summing   = `(implies (agg/sum ?n ?a (pay _ ?a)) (answer ?n)) `
	pricing   = `(implies (agg/sum ?n ?p (:prices _ ?p)) (answer ?n)) `
	listing   = `(implies (p ?a ?b) (answer ?a ?b)) `
	textUsers = `(user "alice") (user "bob") (user "zoe")`
)

var (
	noHeader = advice{option: "InputOptions{NoHeader: true}", options: tms.InputOptions{NoHeader: true}}
	total    = advice{option: "InputOptions{Total: true}", options: tms.InputOptions{Total: true}}
	distinct = advice{option: "InputOptions{Distinct: true}", options: tms.InputOptions{Distinct: true}}
	rowKeyed = advice{rules: strings.NewReplacer("(pay _ ?a)", "(pay _ ?a _)", "(pay ?who ?a)", "(pay ?who ?a ?row)", "(cost ?who", "(cost ?row")}
)

func readings() map[string]reading {
	return map[string]reading{
		"a clean table":       {denying + textUsers, "suspended.csv", "user\nalice\nbob\n", "", advice{}, `"zoe"`, false},
		"no header":           {denying + textUsers, "suspended.csv", "alice\nbob\n", `not read as data.*"alice"`, noHeader, `"zoe"`, true},
		"no header, far off":  {`(genl banned suspended)` + denying + textUsers, "banned.csv", "alice\nbob\n", `not read as data`, noHeader, `"zoe"`, true},
		"no header, constant": {`(implies (role ?u "admin") (answer ?u))`, "role.csv", "ann,admin\nbob,dev\n", `not read as data`, noHeader, `"ann"`, true},
		"titles":              {denying2 + textUsers, "suspended.csv", "alice,\nbob,\ncarol,fraud\ndave,left\n", "could be a title or rows", noHeader, `"zoe"`, true},

		"symbols":        {denying + "(user alice) (user zoe)", "suspended.csv", "user\nalice\n", `"alice" here with alice at rules.edn:1`, advice{}, "zoe", false},
		"Booleans":       {`(implies (and (p ?u _) (unknown (p ?u true))) (answer ?u))`, "p.csv", "user,locked\nann,TRUE\nbob,FALSE\n", "only in kind", advice{}, `"bob"`, false},
		"numbers as ids": {denying + `(user "1001") (user "1002")`, "suspended.csv", "id\n1001\n", "only in kind", advice{}, `"1002"`, false},
		"leading zeros":  {denying + `(user 4) (user 12) (user 5)`, "suspended.csv", "id\n004\n12\n", `"004" here with 4`, advice{}, "5", false},
		"dates":          {denying + `(user #inst "2024-03-31") (user 1)`, "suspended.csv", "day\n2024-03-31\n", "only in kind", advice{}, "1", false},
		"two columns":    {`(implies (p ann ?n :on) (answer ?n))`, "p.csv", "who,n,state\nann,1,on\n", "only in kind", advice{}, "1", false},
		"a denial": {`(set/default (implies (user ?u) (may ?u))) (implies (suspended ?u) (not (may ?u))) (implies (may ?u) (answer ?u)) (user alice) (user zoe)`,
			"suspended.csv", "user\nalice\n", "only in kind", advice{}, "zoe", false},
		"other kinds, other values": {denying + `(user 1)`, "suspended.csv", "id\nx1\n007\n", "", advice{}, "1", false},

		"one more column":        {denying + textUsers, "suspended.csv", "user,reason\nalice,fraud\nbob,left\n", "has 2 columns, but the rule at rules.edn:1 reads", advice{}, `"zoe"`, false},
		"one more column, first": {denying + textUsers, "suspended.csv", "reason,login\nfraud,alice\nleft,bob\n", "has 2 columns", advice{}, `"zoe"`, false},
		"columns out of order":   {denying2 + textUsers, "suspended.csv", "reason,user\nfraud,alice\nleft,bob\n", "only in column user", advice{}, `"zoe"`, false},
		"columns in order":       {denying2 + `(user "zoe")`, "suspended.csv", "login,by\nalice,zoe\nbob,amy\n", "", advice{}, `"zoe"`, false},
		"split by spaces": {listing, "p.facts", "a b\n", "has 1 column, but",
			advice{option: "InputOptions{Delimiter: ' '}", options: tms.InputOptions{Delimiter: ' '}}, `"a" "b"`, false},

		"repeats that count once": {summing, "pay.csv", "who,amount\nann,10\nann,10\n", "pay.csv:3: this row repeats pay.csv:2", distinct, "10", false},
		"repeats that count":      {summing, "pay.csv", "who,amount\nann,10\nann,10.00\nann,10\n", "agg/sum", rowKeyed, "30.0", false},
		"repeats, counted":        {`(implies (agg/count ?n (pay _ ?a)) (answer ?n))`, "pay.csv", "who,amount\nann,10\nann,10\n", "agg/count", rowKeyed, "2", false},
		"repeats, computed with": {`(implies (and (pay ?who ?a) (evaluate ?b (* 2 ?a))) (cost ?who ?b)) (implies (agg/sum ?n ?b (cost _ ?b)) (answer ?n))`,
			"pay.csv", "who,amount\nann,10\nann,10\n", "agg/sum", rowKeyed, "40", false},
		"repeats that nothing counts": {`(implies (pay ?w _) (payer ?w)) (implies (agg/count ?n (payer _)) (answer ?n))`, "pay.csv", "who,amount\nann,10\nann,10\n", "", advice{}, "1", false},
		"repeats in Soufflé's sets":   {summing, "pay.facts", "ann\t10\nann\t10\n", "", advice{}, "10", false},

		"a price twice":     {pricing, "order.json", `{"prices": [10, 10, 5]}`, `:prices has 10 twice.*such as \{"value": 10\}`, distinct, "15", false},
		"prices as objects": {`(implies (agg/sum ?n ?p (:value _ ?p)) (answer ?n))`, "order.json", `{"prices": [{"value": 10}, {"value": 10}, {"value": 5}]}`, "", advice{}, "25", false},
		"a tag twice":       {pricing, "order.json", `{"prices": [10, 5], "tags": ["a", "a"]}`, "", advice{}, "15", false},

		"Sum":          {summing, "pay.csv", "who,amount\nann,10\nbob,20\nSum,30\n", "pay.csv:4:1: .*the sum of the others", total, "30", false},
		"Gesamt":       {summing, "pay.csv", "wer;Betrag\nann;0,1\nbob;0,7\nGesamt;0,8\n\n", "the sum of the others", total, "0.7999999999999999", false},
		"no label":     {summing, "pay.csv", "who,amount\nann,10\nbob,20\n,30\n", "the sum of the others", total, "30", false},
		"rounded":      {`(implies (and (agg/sum ?n ?a (pay _ ?a)) (< ?n 11)) (answer ok))`, "pay.csv", "who,amount\nann,3.33\nbob,3.33\ncat,3.33\nAll,10.00\n", "the sum of the others", total, "ok", false},
		"nearly a sum": {summing, "pay.csv", "who,amount\nann,1000\nbob,1\ncat,1000\n", "", advice{}, "2001", false},
		"a sum by chance": {summing, "pay.csv", "who,amount\nann,10\nbob,20\ncat,30\n", "the sum of the others",
			advice{option: "InputOptions{NoTotal: true}", options: tms.InputOptions{NoTotal: true}}, "60", false},
		"a sum under a known label": {summing, "pay.csv", "who,amount\nann,10\nbob,20\nann,30\n", "", advice{}, "60", false},
		"a sum that nothing takes":  {summing, "pay.csv", "id,amount\n1,5\n2,5\n3,5\n", "", advice{}, "15", false},
		"the word alone":            {summing, "pay.csv", "who,amount\nShell,10\nBP,20\nTotal,40\n", "", advice{}, "70", false},

		"versions": {listing, "p.csv", "name,version\npython,3.10\npython,3.1\n", "both read as 3.1", advice{}, `"python" "3.1","python" "3.10"`, false},
		"prices":   {listing, "p.csv", "name,price\ntea,3.10\njam,3.10\nham,2.5\n", "", advice{}, `"ham" 2.5,"jam" 3.1,"tea" 3.1`, false},
		"thousands": {listing, "p.csv", "name;n\nann;1,234\n", "decimals or thousands",
			advice{option: "InputOptions{Decimal: '.'}", options: tms.InputOptions{Decimal: '.'}}, `"ann" 1234`, false},
		"thousands beside decimal commas": {listing, "p.tsv", "n\trate\n1.200\t0,5\n", "decimals or thousands",
			advice{option: "InputOptions{Decimal: ','}", options: tms.InputOptions{Decimal: ','}}, "1200 0.5", false},
		"decimal points beside a list": {listing, "p.tsv", "n\tids\n1.205\t1,5\n2.5\tx\n", "", advice{}, `1.205 "1,5",2.5 "x"`, false},

		"inches":     {listing, "p.tsv", "id\tsize\n1\t\"big\n2\tmid\n3\t5\"\n", "", advice{}, `1 "\"big",2 "mid",3 "5\""`, false},
		"exact text": {listing, "p.facts", " x\t\n", "", advice{}, `" x" ""`, false},
		"a schema": {`(set/schema (p [who :symbol] [since :inst]))` + listing, "p.csv", "Since,Note,Who\n2024-03-31,x,ann\n", "", advice{},
			`ann #inst "2024-03-31T00:00:00Z"`, false},
	}
}

// A frontEnd loads rules.edn and a file from the working directory, and returns a dump or a refusal.
type frontEnd struct {
	load        func(t *testing.T, name string, o tms.InputOptions) (string, error)
	reword      func(string) string
	needsHeader bool
}

var (
	schemaInAdvice = regexp.MustCompile(`\(set/schema \(.*?\]\)( :[a-z-]+)*\)`)
	answerInDump   = regexp.MustCompile(`(?m)^in \S+ \(answer (.*)\)$`)
)

func TestAFileMeansWhatItSays(t *testing.T) {
	fronts := map[string]frontEnd{
		"library": {loadInLibrary, func(s string) string { return s }, false},
		"command": {loadInCommand, option.AsFlags, false},
		"server":  {loadInServer, option.AsParameters, true},
	}
	for name, r := range readings() {
		for frontName, front := range fronts {
			t.Run(name+"/"+frontName, func(t *testing.T) {
				t.Chdir(t.TempDir())
				r := r
				if front.needsHeader && r.guessesHeader {
					r.refusal, r.follow.option = "needs header=true", "header=false"
				}
				r.check(t, front)
			})
		}
	}
}

func (r reading) check(t *testing.T, front frontEnd) {
	load := func(rules string, o tms.InputOptions) (string, error) {
		if err := errors.Join(os.WriteFile("rules.edn", []byte(rules), 0o600), os.WriteFile(r.name, []byte(r.text), 0o600)); err != nil {
			t.Fatal(err)
		}
		if front.needsHeader && !r.guessesHeader && !strings.HasSuffix(r.name, ".facts") {
			o.Header = true
		}
		return front.load(t, r.name, o)
	}
	dump, err := load(r.rules, tms.InputOptions{})
	if r.refusal != "" {
		if err == nil || !regexp.MustCompile(r.refusal).MatchString(err.Error()) || !strings.Contains(err.Error(), front.reword(r.follow.option)) {
			t.Fatalf("got %v\nwant the refusal %s, with %s", err, r.refusal, front.reword(r.follow.option))
		}
		rules := r.rules
		if r.follow.option == "" {
			rules = cmp.Or(r.follow.rules, strings.NewReplacer()).Replace(rules) + schemaInAdvice.FindString(err.Error())
		}
		dump, err = load(rules, r.follow.options)
	}
	var got []string
	for _, m := range answerInDump.FindAllStringSubmatch(dump, -1) {
		got = append(got, m[1])
	}
	if err != nil || strings.Join(got, ",") != r.want {
		t.Errorf("got %q, %v\nwant %s", got, err, r.want)
	}
}

func newEngineWith(t *testing.T, inputs ...tms.Input) (*tms.Engine, error) {
	e, err := tms.New(tms.Options{})
	if err == nil {
		_, err = e.Load(t.Context(), inputs...)
	}
	return e, err
}

func dumpOf(t *testing.T, e *tms.Engine, err error) (string, error) {
	var dump strings.Builder
	err = cmp.Or(err, e.Dump(t.Context(), &dump))
	return dump.String(), err
}

func loadInLibrary(t *testing.T, name string, o tms.InputOptions) (string, error) {
	e, err := newEngineWith(t, tms.File("rules.edn"), tms.File(name).With(o))
	return dumpOf(t, e, err)
}

// mentions returns the options that are set, as the library's messages write them.
func mentions(o tms.InputOptions) (all []string) {
	for text, set := range map[string]bool{
		"Header: true": o.Header, "NoHeader: true": o.NoHeader, "Total: true": o.Total, "NoTotal: true": o.NoTotal, "Distinct: true": o.Distinct,
		"Decimal: '" + string(o.Decimal) + "'": o.Decimal != 0, "Delimiter: '" + string(o.Delimiter) + "'": o.Delimiter != 0,
	} {
		if set {
			all = append(all, "InputOptions{"+text+"}")
		}
	}
	return all
}

// loadInCommand names the rules last, which must make no difference.
func loadInCommand(t *testing.T, name string, o tms.InputOptions) (string, error) {
	args := []string{"dump", name, "rules.edn"}
	for _, mention := range mentions(o) {
		for _, word := range shellWord.FindAllString(option.AsFlags(mention), -1) {
			args = append(args, strings.Trim(word, "'"))
		}
	}
	var stdout, stderr strings.Builder
	if code := run(t.Context(), args, strings.NewReader(""), &stdout, &stderr); code == exitRefused {
		return "", errors.New(stderr.String())
	}
	return stdout.String(), nil
}

func loadInServer(t *testing.T, name string, o tms.InputOptions) (string, error) {
	e, err := newEngineWith(t, tms.File("rules.edn"))
	listener, listenErr := net.Listen("tcp", "127.0.0.1:0")
	if err := cmp.Or(err, listenErr); err != nil {
		t.Fatal(err)
	}
	ctx, stop := context.WithCancel(t.Context())
	ended := make(chan error)
	go func() { ended <- server.Serve(ctx, listener, e, server.Options{}) }()
	defer func() { stop(); <-ended }()

	predicate, format, _ := strings.Cut(filepath.Base(name), ".")
	parameters := append(mentions(o), "format="+format)
	if format != "json" {
		parameters = append(parameters, "predicate="+predicate)
	}
	body, err := os.Open(name)
	if err != nil {
		t.Fatal(err)
	}
	response, err := http.Post("http://"+listener.Addr().String()+"/v1/transact?"+option.AsParameters(strings.Join(parameters, "&")), "text/plain", body)
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	var answer struct{ Error string }
	text, err := io.ReadAll(response.Body)
	if err = cmp.Or(err, json.Unmarshal(text, &answer)); answer.Error != "" {
		err = errors.New(strings.ReplaceAll(answer.Error, "http:", name+":"))
	}
	return dumpOf(t, e, err)
}
