package premise

// Each input of a change is given an origin before any edit applies. An input that names its
// source has that one. A file that names none has the source that was loaded from its path,
// or else a new one, unless it might as well be a new version of a source from elsewhere.

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/tms/tms/internal/fault"
	"github.com/tms/tms/internal/lang/rule"
	"github.com/tms/tms/internal/seq"
)

// refuse says why an input cannot be loaded as it was given. Its name is empty if there is no place to cite.
func refuse(input, format string, args ...any) error {
	return fault.List{{Position: fault.Position{Source: input}, Message: fmt.Sprintf(format, args...)}}.Err()
}

// Related returns the origins that an input may turn out to replace, and whether there are others that it may be taken for.
func (d *Directory) Related(in *Input) (replaced []Origin, namesakes bool) {
	switch {
	case in.Mode == Adds:
		return nil, false
	case in.Source != "":
		names := d.named(in.Source)
		return d.current(func(o *Origin) bool { return slices.Contains(names, o.Source) }), false
	}
	_, labelled := d.labels[in.Name]
	return d.current(in.isLoadOf), labelled || len(d.namesakes(in)) > 0
}

// named returns the sources that a name may stand for: the one that has it, or else those
// of a file with that path or, if it is bare, with that last element.
func (d *Directory) named(name string) []string {
	for _, matches := range []func(*Origin) bool{
		func(o *Origin) bool { return o.Source == name },
		func(o *Origin) bool { return o.Path == name },
		func(o *Origin) bool { return o.Path != "" && base(o.Source) == base(o.Path) && base(o.Path) == name },
	} {
		if found := d.current(matches); len(found) > 0 {
			return sourcesOf(found)
		}
	}
	return nil
}

func sourcesOf(origins []Origin) []string {
	names := seq.Map(origins, func(o Origin) string { return o.Source })
	slices.Sort(names)
	return slices.Compact(names)
}

// namesakes returns the origins that have the name of a file, whatever their paths.
func (d *Directory) namesakes(in *Input) []Origin {
	name := fileName(in.Path)
	return d.current(func(o *Origin) bool {
		return !o.otherUse(&in.File) && (o.Source == in.Name || o.Path != "" && fileName(o.Path) == name)
	})
}

// A resolver gives the inputs of one transaction their origins.
type resolver struct {
	*Update
	*transaction
	before *Directory
	taken  map[OriginID]bool // by the inputs so far
	byName map[string]*source
}

func (u *Update) resolve(t *transaction) error {
	r := resolver{u, t, u.directory, map[OriginID]bool{}, map[string]*source{}}
	// Files that are known come first, since a namesake that is loaded too is not being replaced.
	var unknown []int
	for i := range t.Inputs {
		switch placed, err := r.place(i); {
		case err != nil:
			return err
		case !placed:
			unknown = append(unknown, i)
		}
	}
	for _, i := range unknown {
		if err := r.placeNewFile(i); err != nil {
			return err
		}
	}
	for _, s := range t.sources {
		for _, o := range s.replaced {
			if !r.taken[o.ID] {
				o.State, o.Evidence = Retired, ""
				r.save(o)
			}
		}
	}
	return nil
}

func (r *resolver) place(i int) (placed bool, _ error) {
	in := &r.Inputs[i]
	switch {
	case in.Mode == Adds:
		name := cmp.Or(in.Source, in.Name)
		o := Origin{Source: name, Label: name}
		if id, known := r.directory.labels[name]; known {
			o = *r.directory.Origin(id)
		}
		o.Evidence = cmp.Or(in.Evidence, o.Evidence)
		r.assign(i, o)
		return true, nil
	case in.Mode == Forgets:
		return true, r.forget(i)
	case in.Source != "":
		return true, r.placeNamed(i)
	}
	return r.placeKnownFile(i)
}

func (r *resolver) forget(i int) error {
	in := &r.Inputs[i]
	names := r.before.named(in.Source)
	if len(names) == 0 {
		names = sourcesOf(r.before.current(func(o *Origin) bool { return o.samePlace(&in.File) }))
	}
	switch len(names) {
	case 0:
		all := sourcesOf(r.before.current(func(*Origin) bool { return true }))
		if near, ok := rule.Nearest(in.Source, slices.Values(all)); ok {
			return refuse("", "there is no source %s; did you mean %s?", in.Source, near)
		}
		return refuse("", "there is no source %s; list the sources to see their names", in.Source)
	case 1:
		r.partOf[i] = r.source(names[0])
		r.partOf[i].Forgotten = true
		r.reload(r.partOf[i], names[0], true)
		return nil
	}
	return refuse("", "%s may be any of the sources %s; name one", in.Source, strings.Join(names, ", "))
}

func (r *resolver) placeNamed(i int) error {
	in := &r.Inputs[i]
	former := r.before.named(in.Source)
	if len(former) > 1 {
		return refuse(in.Name, "%s may be any of the sources %s; name one", in.Source, strings.Join(former, ", "))
	}
	if err := r.checkNotTwice(in, former); err != nil {
		return err
	}
	label := cmp.Or(in.Label, in.Source)
	if in.Label == "" && slices.ContainsFunc(r.Inputs, func(other Input) bool { return other.Source == in.Source && other.Name != in.Name }) {
		label, r.shared = label+":"+in.Name, true
	}
	o := Origin{Label: label}
	if len(former) == 1 {
		if in.Mode == Replaces {
			r.reload(r.source(in.Source), former[0], in.Force)
		}
		parts := r.before.originsOf(former[0])
		for _, part := range parts {
			if in.isLoadOf(&part) || len(parts) == 1 && label == in.Source {
				o.File = part.File // so that its header is compared
			}
		}
	}
	own := func(label string) *Origin {
		if o := r.directory.Origin(r.directory.labels[label]); o != nil && (o.Source == in.Source || slices.Contains(former, o.Source)) {
			return o
		}
		return nil
	}
	if own(label) == nil && in.Label != "" && r.directory.labels[label] != 0 {
		label = in.Source
	}
	if same := own(label); same != nil {
		o = *same
	} else {
		o.Label = r.freeLabel(in, label)
	}
	o.Source = in.Source
	return r.load(i, o)
}

// checkNotTwice refuses a new name for a file that is a source under its own, since that source
// would go on telling what the file no longer does. A scratch file may serve any number of named sources.
func (r *resolver) checkNotTwice(in *Input, former []string) error {
	if in.Force || in.Mode != Replaces {
		return nil
	}
	same := r.before.current(in.isLoadOf)
	if slices.ContainsFunc(same, func(o Origin) bool { return slices.Contains(former, o.Source) }) {
		return nil
	}
	for _, o := range same {
		if base(strings.TrimPrefix(strings.TrimPrefix(o.Source, o.Context+":"), o.Predicate+"=")) == base(o.Path) && r.reloading[o.ID] == nil {
			return refuse(in.Name, "this file is the source %s already, which would keep what it told; "+
				"to rename that source, forget it first; to keep both, give Input.Forced", o.Source)
		}
	}
	return nil
}

func (r *resolver) placeKnownFile(i int) (placed bool, _ error) {
	in := &r.Inputs[i]
	found := r.directory.current(in.isLoadOf)
	if j := slices.IndexFunc(found, func(o Origin) bool { return o.Source == in.Name }); j >= 0 {
		found = found[j : j+1]
	}
	if len(found) == 0 {
		return false, nil
	}
	o := found[0]
	if names := sourcesOf(found); len(names) > 1 {
		return false, refuse(in.Name, "this file was loaded as each of the sources %s; say with Input.As which one it replaces", strings.Join(names, ", "))
	}
	if n := len(r.directory.originsOf(o.Source)); n > 1 {
		return false, refuse(in.Name, "this is one of the %d files of the source %s; load them together, with Input.As(\"%[2]s\")", n, o.Source)
	}
	if in.Mode == Replaces {
		r.reload(r.source(o.Source), o.Source, in.Force)
	}
	return true, r.load(i, o)
}

func (r *resolver) placeNewFile(i int) error {
	if placed, err := r.placeKnownFile(i); placed || err != nil { // it may be given twice
		return err
	}
	in := &r.Inputs[i]
	if in.Mode == Replaces {
		for _, o := range r.before.namesakes(in) {
			if !r.taken[o.ID] && !slices.ContainsFunc(r.sources, func(s *source) bool { return s.Name == o.Source && s.reloaded }) {
				return r.ambiguous(in, &o)
			}
		}
	}
	label := r.freeLabel(in, in.Name)
	return r.load(i, Origin{Source: label, Label: label})
}

func (r *resolver) ambiguous(in *Input, o *Origin) error {
	same, other := o.Source, `Input.As("`+in.Name+`")`
	if short := base(same); slices.Equal(r.before.named(short), []string{same}) {
		same = short
	}
	if len(r.before.named(in.Name)) > 0 {
		other = "Input.As with a new name"
	}
	return refuse(in.Name, "the source %s came from %s, and this file of the same name is elsewhere; "+
		"to replace that source, give Input.As(\"%s\"); to keep both, give %s", o.Source, cmp.Or(o.Path, "no file"), same, other)
}

// freeLabel returns a label, or one like it if an origin or another source has that.
func (r *resolver) freeLabel(in *Input, first string) string {
	labels := []string{first}
	if in.Context != "" {
		labels = append(labels, in.Context+":"+first)
	}
	if in.Predicate != "" {
		labels = append(labels, in.Predicate+"="+first)
	}
	for n := 2; ; n++ {
		for _, label := range labels {
			if _, used := r.directory.labels[label]; !used && (label == in.Source || len(r.directory.originsOf(label)) == 0) {
				return label
			}
		}
		labels = []string{fmt.Sprintf("%s#%d", first, n)}
	}
}

// load makes o the origin of an input that is loaded as a whole.
func (r *resolver) load(i int, o Origin) error {
	in := &r.Inputs[i]
	if o.Header != "" && in.Header != "" && !strings.EqualFold(o.Header, in.Header) && !o.otherUse(&in.File) && !in.Force {
		return refuse(in.Name, "this table has %s, and its last load had %s; if its columns are meant to change, give Input.Forced", in.Header, o.Header)
	}
	o.File, o.State = in.File, Loaded
	r.assign(i, o)
	return nil
}

func (r *resolver) assign(i int, o Origin) {
	if o.ID == 0 && r.id != nil {
		o.ID = r.id(o.Label)
	} else if o.ID == 0 {
		o.ID = r.directory.highest + 1
	}
	r.save(o)
	r.origins[i], r.partOf[i], r.taken[o.ID] = o.ID, r.source(o.Source), true
}

// source returns the transaction's record of a source.
func (r *resolver) source(name string) *source {
	s := r.byName[name]
	if s == nil {
		s = &source{Difference: Difference{Name: name}}
		r.byName[name], r.sources = s, append(r.sources, s)
	}
	return s
}

// reload makes s take the place of a source as it was before the transaction, if there was one.
func (r *resolver) reload(s *source, former string, force bool) {
	if !s.reloaded {
		s.replaced = r.before.originsOf(former)
		s.reloaded = len(s.replaced) > 0
		s.Swept = s.reloaded
		s.retracted, s.withheld, s.held, s.unpaired = map[Digest]bool{}, map[Digest]uint8{}, map[OriginID]bool{}, map[string]int{}
	}
	s.force = s.force || force
	for _, o := range s.replaced {
		r.reloading[o.ID] = s
	}
}

// save records that an origin has a part in the transaction, as it now is.
func (r *resolver) save(o Origin) {
	r.touched[o.ID] = r.number
	if old := r.directory.Origin(o.ID); old != nil && *old == o {
		return
	}
	if r.directory == r.before {
		r.directory = r.directory.clone()
	}
	r.directory.put(o)
	r.edited[o.ID] = true
}
