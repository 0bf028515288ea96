package premise

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"github.com/tms/tms/internal/seq"
)

// An OriginID numbers an [Origin].
type OriginID int64

// An Origin is one input of a source. Most sources have one, and a source that was loaded
// from several files under one name has one for each.
type Origin struct {
	ID     OriginID
	Source string // its name
	Label  string // what explanations cite; no other origin has it until this one is retired
	File
	State  State
	Latest int64 // the last transaction that it had a part in
}

// A State says how an origin tells.
type State uint8

// The states. Their numbers are stored.
const (
	Adding  State = iota // edit by edit, as a client does
	Loaded               // as a whole, which may be loaded again
	Retired              // no longer; only the history cites it
)

// File says which file an input is, and what table it holds. Any part may be empty.
type File struct {
	Path, Resolved string // absolute, and the same without symbolic links
	Predicate      string
	Context        string // that it was loaded into
	Header         string // from [Header]
	Evidence       string // one line, for the cross-checks: what it showed, and its premises do not
}

// FileAt returns the File at path, which is empty unless it is a regular file that can be read again.
func FileAt(path string) File {
	whole := path
	if here, err := os.Getwd(); err == nil && !filepath.IsAbs(whole) {
		whole = here + string(filepath.Separator) + whole // not cleaned, since .. may follow a link
	}
	path = filepath.Clean(whole)
	resolved, _ := filepath.EvalSymlinks(whole) // if it fails, so does reading, with a better message
	info, err := os.Stat(resolved)
	if err != nil || !info.Mode().IsRegular() || path == "/dev/stdin" || strings.HasPrefix(path, "/dev/fd/") || strings.HasPrefix(path, "/proc/") {
		return File{}
	}
	if !sameFile(path, resolved) {
		path = resolved
	}
	return File{Path: path, Resolved: resolved}
}

func sameFile(a, b string) bool {
	infoA, errA := os.Stat(a)
	infoB, errB := os.Stat(b)
	return errA == nil && errB == nil && os.SameFile(infoA, infoB)
}

// samePlace allows for file systems that ignore case.
func (f *File) samePlace(g *File) bool {
	return f.Path != "" && g.Path != "" &&
		(f.Path == g.Path || f.Resolved == g.Resolved || strings.EqualFold(f.Resolved, g.Resolved) && sameFile(f.Resolved, g.Resolved))
}

// otherUse reports whether they go into different contexts, or both are tables, of different predicates.
func (f *File) otherUse(g *File) bool {
	return f.Context != g.Context || f.Predicate != "" && g.Predicate != "" && f.Predicate != g.Predicate
}

// isLoadOf reports whether an origin was loaded from this file, as the same table and into the same context.
func (f *File) isLoadOf(o *Origin) bool { return o.samePlace(f) && !o.otherUse(f) }

// Header returns the text by which a table's header is remembered. Nil stands for none.
func Header(cells []string) string {
	if cells == nil {
		return "no header"
	}
	trimmed := seq.Map(cells, func(cell string) string { return strings.Join(strings.Fields(cell), " ") })
	return "the header " + strings.Join(trimmed, ", ")
}

// base returns the last element of a path, whichever system wrote it.
func base(path string) string { return path[strings.LastIndexAny(path, `/\`)+1:] }

// fileName returns what two paths share if they end in one name on any file system.
func fileName(path string) string { return cases.Fold().String(norm.NFC.String(base(path))) }

// A Directory is every origin. It does not change once an [Update] has handed it out.
type Directory struct {
	origins []Origin
	inputs  []Input // of a change that cites each origin by its label
	index   map[OriginID]int32
	labels  map[string]OriginID // of those that are not retired
	highest OriginID
}

// NewDirectory returns the directory of some origins.
func NewDirectory(origins ...Origin) *Directory {
	d := &Directory{index: map[OriginID]int32{}, labels: map[string]OriginID{}}
	for _, o := range origins {
		d.put(o)
	}
	return d
}

func (d *Directory) clone() *Directory {
	return &Directory{slices.Clone(d.origins), slices.Clone(d.inputs), maps.Clone(d.index), maps.Clone(d.labels), d.highest}
}

func (d *Directory) put(o Origin) {
	i, known := d.index[o.ID]
	if !known {
		i = int32(len(d.origins))
		d.index[o.ID], d.origins, d.inputs = i, append(d.origins, o), append(d.inputs, Input{})
	}
	d.origins[i], d.inputs[i].Name, d.highest = o, o.Label, max(d.highest, o.ID)
	if o.State != Retired {
		d.labels[o.Label] = o.ID
	} else if d.labels[o.Label] == o.ID {
		delete(d.labels, o.Label)
	}
}

// Origin returns an origin, for reading only, or nil.
func (d *Directory) Origin(id OriginID) *Origin {
	if i, known := d.index[id]; known {
		return &d.origins[i]
	}
	return nil
}

// All returns every origin, for reading only.
func (d *Directory) All() []Origin { return d.origins }

// current returns the origins that are wanted, and not retired.
func (d *Directory) current(wanted func(*Origin) bool) []Origin {
	return seq.Where(d.origins, func(o Origin) bool { return o.State != Retired && wanted(&o) })
}

func (d *Directory) originsOf(source string) []Origin {
	return d.current(func(o *Origin) bool { return o.Source == source })
}

// A Source sums up the origins of one name.
type Source struct {
	Name        string
	Files       []string // absolute paths
	Premises    int
	Transaction int64 // the last that it had a part in
}

// listed returns the origins in order of source, but for those that only add and of which nothing is left.
func (d *Directory) listed(tells func(OriginID) bool) []Origin {
	origins := d.current(func(o *Origin) bool { return o.State == Loaded || tells(o.ID) })
	slices.SortFunc(origins, func(a, b Origin) int { return cmp.Or(cmp.Compare(a.Source, b.Source), cmp.Compare(a.Label, b.Label)) })
	return origins
}

// Sources returns the sources in order of name, which takes a pass over the premises.
func Sources(ctx context.Context, k Keeper) (all []Source, _ error) {
	d, err := k.Directory(ctx)
	if err != nil {
		return nil, err
	}
	tellings := map[OriginID]int{}
	err = k.Tellings(ctx, func(some []Telling) error {
		for i := range some {
			tellings[some[i].Origin]++
		}
		return nil
	})
	origins := d.listed(func(id OriginID) bool { return tellings[id] > 0 })
	for _, o := range origins {
		if len(all) == 0 || all[len(all)-1].Name != o.Source {
			all = append(all, Source{Name: o.Source})
		}
		s := &all[len(all)-1]
		s.Premises, s.Transaction = s.Premises+tellings[o.ID], max(s.Transaction, o.Latest)
		if o.Path != "" {
			s.Files = append(s.Files, o.Path)
		}
	}
	return all, err
}
