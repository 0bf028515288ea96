package settle

import (
	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// schema is the premises that are more than facts.
type schema struct {
	written  map[string]*chain.Premise    // rules and nogoods, by key
	declared map[jtms.Node]*chain.Premise // by the declaration's fact
	taxonomy *chain.Premise               // the transitivity of genl, once there is any
	patterns *chain.Relation              // a node for each written nogood, once there is any
	catalog  conform.Catalog

	added, retired []*chain.Premise // by this transaction
}

// Schemas returns the premises of set/schema, as of the last settle.
func (e *Engine) Schemas() *conform.Catalog { return &e.catalog }

// Added returns the rules, nogoods, schemas and declarations that the settled transaction has added.
func (e *Engine) Added() []*chain.Premise { return e.added }

// Declared returns the declaration or written nogood that a node stands for, or nil.
func (e *Engine) Declared(n jtms.Node) *chain.Premise {
	if n == jtms.None {
		return nil
	}
	if rel, row := e.Program.Locate(n); rel.Role == chain.Patterns {
		return e.Program.Premise(chain.PremiseID(e.Program.Values.Value(rel.Args(row)[0]).Int))
	}
	return e.declared[n]
}

// install gives the program the transaction's net changes to rules, nogoods and
// declarations, and orders them into strata.
func (e *Engine) install() error {
	var inherited []*chain.Predicate
	for _, change := range e.rules {
		if pr := e.written[change.key]; pr != nil && change.retracted {
			e.retire(pr)
		}
	}
	for _, change := range e.redeclared {
		if pr := e.declared[change.node]; pr != nil && !e.isTold(change.node) {
			e.retire(pr)
			if pr.Inherits() {
				inherited = append(inherited, pr.Subject)
			}
		} else if pr != nil {
			e.relocate(pr)
		}
	}
	e.writer.Unwire()
	for _, change := range e.rules {
		if change.told != nil && e.writer.Err() == nil {
			e.addWritten(change.told)
		}
	}
	for _, change := range e.redeclared {
		if e.isTold(change.node) && e.declared[change.node] == nil && e.writer.Spend(32) {
			if pr := e.declare(change); pr.Inherits() {
				e.Program.Disinherit(pr.Subject)
				e.writer.Unwire()
				inherited = append(inherited, pr.Subject)
			}
		}
	}
	e.furnish(inherited)
	if err := e.writer.Err(); err != nil {
		return e.stopped(err)
	}
	if err := e.catalog.Check(conform.Change{Program: e.Program, Added: e.added, Retired: e.retired, SourceName: e.SourceName}); err != nil {
		return err
	}
	e.Program.StartIdleNogoods()
	if cycles := e.Program.Stratify(); len(cycles) > 0 {
		return e.refuse(cycles)
	}
	return nil
}

// file enters a premise under its key or its fact, or takes it out.
func (s *schema) file(pr *chain.Premise, present bool) {
	s.catalog.File(pr, present)
	switch {
	case pr.Form != nil && present:
		s.written[pr.Form.Key] = pr
	case pr.Form != nil:
		delete(s.written, pr.Form.Key)
	case present:
		s.declared[pr.Node] = pr
	default:
		delete(s.declared, pr.Node)
	}
}

// refile undoes what the transaction has filed.
func (s *schema) refile() {
	for _, pr := range s.added {
		s.file(pr, false)
	}
	for _, pr := range s.retired {
		s.file(pr, true)
	}
}

func (e *Engine) isTold(n jtms.Node) bool {
	rel, row := e.Program.Locate(n)
	return rel.Told(row).Strength() != jtms.Out
}

// relocate moves a declaration to where its fact was told, after a retraction that the transaction made good.
func (e *Engine) relocate(pr *chain.Premise) {
	rel, row := e.Program.Locate(pr.Node)
	source, line := pr.Source, pr.Line
	pr.Source, pr.Line = rel.Told(row).Source(), rel.Told(row).Line()
	e.Program.OnRollback(func() { pr.Source, pr.Line = source, line })
}

func (e *Engine) add(pr *chain.Premise) {
	e.Program.AddPremise(pr, e.writer)
	e.added = append(e.added, pr)
	e.file(pr, true)
}

func (e *Engine) retire(pr *chain.Premise) {
	e.Program.RemovePremise(pr)
	if pr.IsNogood() {
		e.Program.Untell(e.Program.Locate(pr.Node))
	}
	e.retired = append(e.retired, pr)
	e.file(pr, false)
}

func (e *Engine) addWritten(pr *chain.Premise) {
	p := e.Program
	e.add(pr)
	if !pr.IsNogood() {
		return
	}
	if e.patterns == nil {
		e.patterns = p.NewPatterns()
		p.OnRollback(func() { e.patterns = nil })
	}
	row, _ := e.patterns.Add([]value.ID{p.Values.Int(int64(pr.ID))})
	p.Tell(e.patterns, row, relation.NewPremise(jtms.Monotonic, pr.Source, pr.Line))
	pr.Node = e.patterns.Node(row)
}

func (e *Engine) declare(change declarationEdit) *chain.Premise {
	p := e.Program
	rel, row := p.Locate(change.node)
	args, told := rel.Args(row), rel.Told(row)
	pr := &chain.Premise{
		Declaration: change.kind, Node: change.node, Subject: p.Predicate(args[0]),
		Strength: jtms.Monotonic, Source: told.Source(), Line: told.Line(), Column: change.column,
	}
	if len(args) > 1 {
		pr.Object = p.Predicate(args[len(args)-1])
	}
	if pr.Inherits() {
		pr.Argument = int(p.Values.Value(args[1]).Int) - 1
	}
	if change.kind == rule.Genl && e.taxonomy == nil {
		e.taxonomy = &chain.Premise{Declaration: rule.Transitive, Subject: rel.Predicate, Strength: jtms.Monotonic}
		p.OnRollback(func() { e.taxonomy = nil })
		e.govern(e.taxonomy)
	}
	e.govern(pr)
	return pr
}

// govern adds a declaration, and applies it to the relations that have had their others.
func (e *Engine) govern(pr *chain.Premise) {
	e.add(pr)
	for _, rel := range pr.Subject.Relations {
		if !rel.Denied && !rel.Bare() {
			e.instantiate(pr, rel)
		}
	}
}

func (e *Engine) instantiate(pr *chain.Premise, rel *chain.Relation) {
	e.Program.Instantiate(pr, rel)
	e.nogoods.Instantiate(pr, rel)
}

// furnish gives their inheritance back to predicates that have lost it, and the rules
// of their declarations to new relations. Those rules may create more relations.
func (e *Engine) furnish(inherited []*chain.Predicate) {
	for _, pred := range inherited {
		for _, rel := range pred.Relations {
			e.inherit(rel)
		}
	}
	for rel := e.Program.NextBare(); rel != nil && e.writer.Spend(64); rel = e.Program.NextBare() {
		if e.nogoods.Pair(rel); !rel.Denied {
			for _, pr := range rel.Predicate.Declarations {
				e.instantiate(pr, rel)
			}
		}
		e.inherit(rel)
	}
}

func (e *Engine) inherit(rel *chain.Relation) {
	if !rel.Denied {
		if err := e.Program.Inherit(rel); err != nil {
			e.writer.Stop(err)
		}
	}
}
