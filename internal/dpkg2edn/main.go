// Command dpkg2edn prints the installed packages of a dpkg status file as facts for tms:
//
//	(package P KIB)       P is installed, and takes that much room
//	(essential P)         the system cannot do without it
//	(required P)          its priority is required, so APT does not clean it up
//	(depends P NEED)      from Depends and Pre-Depends
//	(recommends P NEED)   from Recommends
//	(either NEED A B)     the need "a | b | c" is met by "a", or by "b | c"
//
// A need lists the installed packages that meet it, by name or by Provides. Versions are
// not compared. No other field is copied, so the output names no person.
package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"io"
	"log"
	"net/textproto"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

func main() {
	log.SetFlags(0)
	if len(os.Args) != 2 {
		log.Fatal("usage: dpkg2edn /var/lib/dpkg/status >installed.edn")
	}
	status, err := os.Open(os.Args[1])
	if err == nil {
		err = convert(os.Stdout, status)
	}
	if err != nil {
		log.Fatalf("dpkg2edn: %s: %v", os.Args[1], err)
	}
}

// A stanza is the fields of one package. They have the syntax of a mail header.
type stanza = textproto.MIMEHeader

func readInstalled(status io.Reader) (installed []stanza, _ error) {
	r := textproto.NewReader(bufio.NewReader(status))
	for {
		p, err := r.ReadMIMEHeader()
		last := errors.Is(err, io.EOF)
		if err != nil && !last {
			return nil, fmt.Errorf("not a dpkg status file: %w", err)
		}
		state := strings.Fields(p.Get("Status"))
		if len(state) == 3 && state[2] != "not-installed" && state[2] != "config-files" {
			installed = append(installed, p)
		}
		if last {
			return installed, nil
		}
	}
}

type system struct {
	native    string              // architecture
	providers map[string][]stanza // by real or virtual name
}

func newSystem(installed []stanza) system {
	s := system{providers: map[string][]stanza{}}
	for _, p := range installed {
		if p.Get("Package") == "dpkg" || s.native == "" && p.Get("Architecture") != "all" {
			s.native = p.Get("Architecture")
		}
		for _, m := range mention.FindAllStringSubmatch(p.Get("Package")+","+p.Get("Provides"), -1) {
			s.providers[m[1]] = append(s.providers[m[1]], p)
		}
	}
	return s
}

// mention finds the name and any architecture of each package in a list of relations.
var mention = regexp.MustCompile(`(?:^|[,|])\s*([^\s:(,|]+)(?::([^\s(,|]+))?`)

func (s system) architecture(p stanza) string {
	if a := p.Get("Architecture"); a != "all" {
		return a
	}
	return s.native
}

// name is as apt-mark prints it: with the architecture, if that is foreign.
func (s system) name(p stanza) string {
	if a := s.architecture(p); a != s.native {
		return p.Get("Package") + ":" + a
	}
	return p.Get("Package")
}

// meeting returns the installed packages that meet one clause of a field of p, sorted.
func (s system) meeting(p stanza, clause string) (names []string) {
	for _, m := range mention.FindAllStringSubmatch(clause, -1) {
		wanted := cmp.Or(m[2], s.architecture(p))
		for _, q := range s.providers[m[1]] {
			if wanted == "any" || wanted == s.architecture(q) || q.Get("Multi-Arch") == "foreign" {
				names = append(names, s.name(q))
			}
		}
	}
	slices.Sort(names)
	return slices.Compact(names)
}

// value spells names as tms types a cell of a table, so that they join with a list from apt-mark.
func value(names ...string) string {
	text := strings.Join(names, " | ")
	if n, err := strconv.Atoi(text); err == nil && strconv.Itoa(n) == text {
		return text
	}
	return strconv.Quote(text)
}

func convert(w io.Writer, status io.Reader) error {
	installed, err := readInstalled(status)
	if err != nil {
		return err
	}
	if len(installed) == 0 {
		return errors.New("it lists no installed package; give a dpkg status file")
	}
	s, out, told := newSystem(installed), bufio.NewWriter(w), map[string]bool{}
	tell := func(words ...string) {
		if fact := "(" + strings.Join(words, " ") + ")"; !told[fact] {
			told[fact] = true
			fmt.Fprintln(out, fact)
		}
	}
	for _, p := range installed {
		name := value(s.name(p))
		size, _ := strconv.Atoi(p.Get("Installed-Size")) // the field is optional
		tell("package", name, strconv.Itoa(size))
		if slices.Contains([]string{p.Get("Essential"), p.Get("Protected"), p.Get("Important")}, "yes") {
			tell("essential", name)
		} else if p.Get("Priority") == "required" {
			tell("required", name)
		}
		for _, field := range []string{"Pre-Depends", "Depends", "Recommends"} {
			for clause := range strings.SplitSeq(p.Get(field), ",") {
				need := s.meeting(p, clause)
				if len(need) > 0 {
					tell(strings.ToLower(strings.TrimPrefix(field, "Pre-")), name, value(need...))
				}
				for ; len(need) > 1; need = need[1:] {
					tell("either", value(need...), value(need[0]), value(need[1:]...))
				}
			}
		}
	}
	return out.Flush()
}
