package lower

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tms/tms/chain"
	"github.com/tms/tms/internal/lang/conform"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/lang/strata"
	"github.com/tms/tms/internal/store/relation"
	"github.com/tms/tms/internal/store/value"
	"github.com/tms/tms/jtms"
)

// Installer keeps a program's rules in step with the premises that are more than facts. It collects
// a transaction's edits to them, and then installs only their net change.
type Installer struct {
	// Schemas has the premises of set/schema, as of the last install.
	Schemas conform.Catalog

	p        *chain.Program
	chainer  *chain.Chainer
	compiler *compiler

	written    map[string]*chain.Premise    // rules, nogoods and schemas, by key
	declared   map[jtms.Node]*chain.Premise // by the declaration's fact
	symmetries []*chain.Premise             // those of declared that are of that kind, oldest first
	taxonomy   *chain.Premise               // the transitivity of genl, once there is any
	patterns   *chain.Relation              // a node for each written nogood, once there is any

	// The transaction in progress.
	edits          []ruleEdit
	editByKey      map[string]int
	redeclared     []declarationEdit
	added, retired []*chain.Premise
	rechosen       []*chain.Predicate // those that gain or lose best values
	uncompiled     []*chain.Premise   // and the rules that conclude them
}

type ruleEdit struct {
	key       string
	retracted bool           // what is installed under the key is to go
	told      *chain.Premise // and this is to come, if not nil
}

type declarationEdit struct {
	node   jtms.Node
	kind   rule.Declaration
	column int32
}

// Cycle is a path through a guard that ends where it starts.
type Cycle = strata.Cycle[*chain.Premise]

// NewInstaller returns the installer of a program that has no rules.
func NewInstaller(p *chain.Program, c *chain.Chainer) *Installer {
	return &Installer{
		p: p, chainer: c, compiler: newCompiler(p, c.Runner),
		written: map[string]*chain.Premise{}, declared: map[jtms.Node]*chain.Premise{},
	}
}

// Copy gives a new installer, whose program c has made, what another has installed.
func (in *Installer) Copy(from *Installer, c *chain.Copier) {
	in.taxonomy, in.patterns, in.compiler.copies = c.Premise(from.taxonomy), c.Relation(from.patterns), maps.Clone(from.compiler.copies)
	for pr := range in.p.Premises() {
		if pr != in.p.Negation {
			in.file(pr, true)
		}
	}
}

// Renumber follows the premises to their new nodes.
func (in *Installer) Renumber() {
	declared := make(map[jtms.Node]*chain.Premise, len(in.declared))
	for _, pr := range in.declared {
		declared[pr.Node] = pr
	}
	in.declared = declared
}

// Written returns the rule, nogood or schema with a key as of the last install, or nil.
func (in *Installer) Written(key string) *chain.Premise { return in.written[key] }

// Declared returns the declaration or written nogood that a node stands for, or nil.
func (in *Installer) Declared(n jtms.Node) *chain.Premise {
	if n == jtms.None {
		return nil
	}
	if rel, row := in.p.Locate(n); rel.Role == chain.Patterns {
		return in.p.Premise(chain.PremiseID(in.p.Values.Value(rel.Args(row)[0]).Int))
	}
	return in.declared[n]
}

// Added returns the rules, nogoods, schemas and declarations that the transaction has installed.
func (in *Installer) Added() []*chain.Premise { return in.added }

// Changed reports whether the transaction has installed any, or has removed any.
func (in *Installer) Changed() bool { return len(in.added)+len(in.retired) > 0 }

// Edit tells or retracts a rule, nogood or schema. It returns the premise that stood under its key, or nil.
func (in *Installer) Edit(source relation.SourceID, f *rule.Form) (was *chain.Premise) {
	key := f.Rule.Key
	i, ok := in.editByKey[key]
	if !ok {
		if in.editByKey == nil {
			in.editByKey = map[string]int{}
		}
		i = len(in.edits)
		in.editByKey[key], in.edits = i, append(in.edits, ruleEdit{key: key})
	}
	edit := &in.edits[i]
	if was = edit.told; was == nil && !edit.retracted {
		was = in.written[key]
	}
	switch {
	case f.Retract:
		edit.retracted, edit.told = true, nil
	case was == nil || f.Strength > was.Strength:
		edit.retracted = true
		edit.told = &chain.Premise{Form: f.Rule, Strength: f.Strength, Source: source, Line: f.Pos.Line, Column: f.Pos.Column}
	}
	return was
}

// Redeclare notes that the fact of a declaration has been told or retracted.
func (in *Installer) Redeclare(f *rule.Form, n jtms.Node) {
	in.redeclared = append(in.redeclared, declarationEdit{n, f.Declaration, f.Pos.Column})
}

// Install gives the program the transaction's net changes, holds it to its schemas, and orders it into
// strata. If it returns cycles or an error, the transaction must be rolled back.
func (in *Installer) Install(sourceName func(relation.SourceID) string) ([]Cycle, error) {
	inherited := in.retireEdited()
	in.instantiateCreated(in.addEdited(inherited))
	in.mirror()
	if err := in.chainer.Runner.Err(); err != nil {
		return nil, err
	}
	if err := in.Schemas.Check(conform.Change{Program: in.p, Added: in.added, Retired: in.retired, SourceName: sourceName}); err != nil || len(in.added)+len(in.rechosen) == 0 {
		return nil, err
	}
	return in.stratify(len(in.rechosen) > 0), nil
}

// End ends the transaction, after the program's commit or rollback. It returns the premises that
// the outcome leaves unused, for the caller to free.
func (in *Installer) End(committed bool) (unused []*chain.Premise) {
	unused = in.retired
	if !committed {
		unused = in.added
		for _, pr := range in.added {
			in.file(pr, false)
		}
		for _, pr := range in.retired {
			in.file(pr, true)
		}
	}
	in.edits, in.editByKey, in.redeclared, in.added, in.retired = nil, nil, nil, nil, nil
	in.rechosen, in.uncompiled = nil, nil
	return unused
}

// retireEdited removes the premises that are to go. It returns the predicates that have lost their inheritance.
func (in *Installer) retireEdited() (inherited []*chain.Predicate) {
	for _, edit := range in.edits {
		if pr := in.written[edit.key]; pr != nil && edit.retracted {
			in.retire(pr)
		}
	}
	for _, edit := range in.redeclared {
		switch pr, told := in.declared[edit.node], in.told(edit.node); {
		case pr == nil:
		case told.Strength() != jtms.Out: // it was retracted and told again, perhaps elsewhere
			pr.Relocate(in.p, told)
		default:
			in.retire(pr)
			if pr.Inherits() {
				inherited = append(inherited, pr.Subject)
			}
		}
	}
	in.uncompile()
	in.chainer.Unwire()
	return inherited
}

// addEdited adds the premises that are to come, and appends the predicates whose inheritance they change.
func (in *Installer) addEdited(inherited []*chain.Predicate) []*chain.Predicate {
	writer := in.chainer.Runner
	in.rechoose()
	for _, edit := range in.edits {
		if edit.told != nil && edit.told.Form.Best == nil && writer.Err() == nil {
			in.addWritten(edit.told)
		}
	}
	for _, edit := range in.redeclared {
		if in.told(edit.node).Strength() == jtms.Out || in.declared[edit.node] != nil || !writer.Spend(32) {
			continue
		}
		if pr := in.declare(edit); pr.Inherits() {
			in.compiler.disinherit(pr.Subject)
			in.chainer.Unwire()
			inherited = append(inherited, pr.Subject)
		}
	}
	return inherited
}

// instantiateCreated gives their inheritance back to predicates that have lost it, and the rules
// of their declarations to new relations. Those rules may create more relations.
func (in *Installer) instantiateCreated(inherited []*chain.Predicate) {
	c := in.compiler
	for _, pred := range inherited {
		for _, rel := range pred.Relations {
			c.inherit(rel)
		}
	}
	for rel := in.p.NextCreated(); rel != nil && c.writer.Spend(64); rel = in.p.NextCreated() {
		c.negation(rel)
		for i := 0; i < len(rel.Predicate.Declarations) && !rel.Denied; i++ {
			c.declared(rel.Predicate.Declarations[i], rel)
		}
		c.inherit(rel)
	}
}

// mirror gives each relation that is symmetric and transitive the cheapest rules that its nogoods allow.
func (in *Installer) mirror() {
	if len(in.p.Fresh())+len(in.p.Retired()) == 0 {
		return
	}
	for _, pr := range in.symmetries {
		if len(pr.Rules) > 0 && in.chainer.Runner.Spend(4) {
			in.chainer.Mirror(pr.Rules[0])
		}
	}
}

func (in *Installer) told(n jtms.Node) relation.Premise {
	rel, row := in.p.Locate(n)
	return rel.Told(row)
}

// file enters a premise under its key or its fact, or takes it out.
func (in *Installer) file(pr *chain.Premise, present bool) {
	in.Schemas.File(pr, present)
	if pr.Declaration == rule.Symmetric {
		i, _ := slices.BinarySearchFunc(in.symmetries, pr, func(a, b *chain.Premise) int { return cmp.Compare(a.Sequence, b.Sequence) })
		if present {
			in.symmetries = slices.Insert(in.symmetries, i, pr)
		} else {
			in.symmetries = slices.Delete(in.symmetries, i, i+1)
		}
	}
	switch {
	case pr.Form != nil && present:
		in.written[pr.Form.Key] = pr
	case pr.Form != nil:
		delete(in.written, pr.Form.Key)
	case present:
		in.declared[pr.Node] = pr
	default:
		delete(in.declared, pr.Node)
	}
}

func (in *Installer) add(pr *chain.Premise) {
	in.p.AddPremise(pr)
	in.added = append(in.added, pr)
	in.file(pr, true)
}

func (in *Installer) retire(pr *chain.Premise) {
	in.p.RemovePremise(pr)
	in.compiler.undeclare(pr)
	if pr.IsNogood() {
		in.p.Facts.Untell(in.p.Locate(pr.Node))
	}
	if pr.Form != nil && pr.Form.Best != nil {
		in.p.SetBest(pr.Subject, nil)
		in.rechosen = append(in.rechosen, pr.Subject)
	}
	in.retired = append(in.retired, pr)
	in.file(pr, false)
}

func (in *Installer) addWritten(pr *chain.Premise) {
	p := in.p
	in.add(pr)
	in.compiler.written(pr)
	if !pr.IsNogood() {
		return
	}
	if in.patterns == nil {
		chain.Assign(&p.Undo, &in.patterns, p.NewRelation(chain.Patterns, 1, nil))
	}
	row, _ := in.patterns.Add([]value.ID{p.Values.Int(int64(pr.ID))})
	p.Facts.Tell(in.patterns, row, relation.NewPremise(jtms.Monotonic, pr.Source, pr.Line))
	pr.Node = in.patterns.Node(row)
}

func (in *Installer) declare(edit declarationEdit) *chain.Premise {
	p := in.p
	rel, row := p.Locate(edit.node)
	args, told := rel.Args(row), rel.Told(row)
	pr := &chain.Premise{
		Declaration: edit.kind, Node: edit.node, Subject: p.Predicate(args[0]),
		Strength: jtms.Monotonic, Source: told.Source(), Line: told.Line(), Column: edit.column,
	}
	if len(args) > 1 {
		pr.Object = p.Predicate(args[len(args)-1])
	}
	if pr.Inherits() {
		pr.Argument = int(p.Values.Value(args[1]).Int) - 1
	}
	if edit.kind == rule.Genl && in.taxonomy == nil {
		chain.Assign(&p.Undo, &in.taxonomy, &chain.Premise{Declaration: rule.Transitive, Subject: rel.Predicate, Strength: jtms.Monotonic})
		in.govern(in.taxonomy)
	}
	in.govern(pr)
	return pr
}

// govern adds a declaration, and applies it to the relations that have had their others.
func (in *Installer) govern(pr *chain.Premise) {
	in.add(pr)
	for _, rel := range pr.Subject.Relations {
		if !rel.Denied && !rel.Created() {
			in.compiler.declared(pr, rel)
		}
	}
}
