// Package yamldoc reads the documents of a YAML stream as the values that JSON would give: maps
// with string keys, vectors and scalars, each with its position. A [Reader] is for one goroutine.
package yamldoc

// The library parses a document into nodes and expands nothing. An anchored node is converted once,
// and its aliases share the value and add its weight to the stream's. So a stream that would
// expand without bound is refused in time linear in its text.

import (
	"bufio"
	"errors"
	"io"
	"math"
	"strings"

	"go.yaml.in/yaml/v4"
	"go.yaml.in/yaml/v4/plugin/loaderlimits"

	"github.com/tms/tms/internal/lang/edn"
)

// Options bound a stream, and take its warnings.
type Options struct {
	Limits    edn.Limits // on nesting, and on each scalar
	Expansion int        // how many times the size of the text the aliases may weigh

	// Note reports the first scalar of each sort that YAML 1.1 reads otherwise.
	Note func(pos edn.Pos, format string, args ...any)
}

// A Reader yields the documents of one stream.
type Reader struct {
	opts    Options
	loader  *yaml.Loader
	text    *source
	anchors map[*yaml.Node]*anchored // of the document; nil while the node is being converted
	noted   map[string]bool          // by format

	written, aliased int64 // the weight of the stream's nodes, and of what its aliases stand for
	deepest          int   // level reached within the innermost anchored node
}

type anchored struct {
	value  edn.Value
	weight int64
	height int // levels of collections
}

const (
	nodeWeight = 64       // a node weighs about its bytes in memory: these, and those of its text
	freeWeight = 32 << 20 // so much is harmless, at any ratio
)

// NewReader returns a reader of UTF-8 text.
func NewReader(text io.Reader, opts Options) (*Reader, error) {
	r := &Reader{opts: opts, text: &source{text: bufio.NewReader(text)}, anchors: map[*yaml.Node]*anchored{}, noted: map[string]bool{}}
	var err error
	r.loader, err = yaml.NewLoader(r.text, yaml.WithPlugin(loaderlimits.New(loaderlimits.DepthValue(opts.Limits.Depth))))
	return r, err
}

// Next returns the next document that is not empty, or [io.EOF]. Its parts may share memory with one another.
func (r *Reader) Next() (edn.Value, error) {
	for {
		var document yaml.Node
		if err := r.loader.Load(&document); err != nil {
			return edn.Value{}, r.explain(err)
		}
		if root := document.Content[0]; root.Kind != yaml.ScalarNode || root.Value != "" || root.Style != 0 {
			clear(r.anchors)
			return r.value(root, 0)
		}
	}
}

func (r *Reader) explain(err error) error {
	fault, ok := errors.AsType[*yaml.LoadError](err)
	switch {
	case r.text.err != nil:
		return r.text.err
	case !ok:
		return err
	}
	pos := position(fault.Mark.Line, fault.Mark.Column)
	if fault.Stage == yaml.ReaderStage {
		pos = r.text.position(fault.Mark.Index)
	}
	switch {
	case strings.HasPrefix(fault.Message, "exceeded max depth"):
		return r.opts.Limits.TooDeep(pos)
	case strings.Contains(fault.Message, "UTF-8"), strings.HasPrefix(fault.Message, "invalid Unicode character (value"):
		return &edn.Error{Pos: pos, Msg: edn.NotUTF8}
	}
	return edn.Errorf(pos, "this is not YAML: %s%s", edn.Printable(strings.TrimSpace(fault.ContextMsg+" "+fault.Message)), advice[fault.Message])
}

// advice follows those of the library's messages that do not say what to do.
var advice = map[string]string{
	"found character that cannot start any token":    "; indent with spaces and not tabs, and quote a value that starts with @, % or `",
	"mapping values are not allowed in this context": "; check the indentation, and quote a value that holds a colon and a space",
	"found incompatible YAML document":               "; remove the %YAML line",
}

func position(line, column int) edn.Pos {
	return edn.Pos{Line: int32(min(line, math.MaxInt32)), Column: int32(min(column, math.MaxInt32))}
}

func posOf(n *yaml.Node) edn.Pos { return position(n.Line, n.Column) }

// value converts a node that lies within depth collections.
func (r *Reader) value(n *yaml.Node, depth int) (edn.Value, error) {
	switch {
	case n.Kind == yaml.AliasNode:
		return r.alias(n, depth)
	case n.Anchor == "":
		return r.tagged(n, depth)
	}
	before, outer := r.written+r.aliased, r.deepest
	r.anchors[n], r.deepest = nil, depth
	v, err := r.tagged(n, depth)
	r.anchors[n] = &anchored{v, r.written + r.aliased - before, r.deepest - depth}
	r.deepest = max(r.deepest, outer)
	return v, err
}

func (r *Reader) alias(n *yaml.Node, depth int) (edn.Value, error) {
	target, met := r.anchors[n.Alias]
	switch {
	case !met: // it is a key
		return r.value(n.Alias, depth)
	case target == nil:
		return edn.Value{}, edn.Errorf(posOf(n), "the alias *%s lies within its own anchor, so the document has no end; remove it", edn.Excerpt(n.Value))
	}
	if err := r.weighAlias(n, target.weight); err != nil {
		return edn.Value{}, err
	}
	v := target.value
	v.Pos = posOf(n)
	return v, r.reach(n, depth+target.height)
}

func (r *Reader) weighAlias(n *yaml.Node, weight int64) error {
	if r.aliased += weight; r.aliased > freeWeight && r.aliased/r.text.size >= int64(r.opts.Expansion) {
		return edn.ExpansionBound.Errorf(posOf(n), "the aliases up to here expand the YAML to more than %d times its size; if that is right, raise Limits.Expansion", r.opts.Expansion)
	}
	return nil
}

// reach notes that a node nests to some level.
func (r *Reader) reach(n *yaml.Node, level int) error {
	if r.deepest = max(r.deepest, level); level > r.opts.Limits.Depth {
		return r.opts.Limits.TooDeep(posOf(n))
	}
	return nil
}

// tagged gives a node that has an application's tag, as in !Ref x, as the map {"!Ref" "x"}.
func (r *Reader) tagged(n *yaml.Node, depth int) (edn.Value, error) {
	if n.Style&yaml.TaggedStyle == 0 || standardTags[n.Tag] {
		return r.untagged(n, depth)
	}
	if err := r.reach(n, depth+1); err != nil {
		return edn.Value{}, err
	}
	r.written += 2*nodeWeight + int64(len(n.Tag))
	v, err := r.untagged(n, depth+1)
	tag := edn.NewString(n.Tag)
	tag.Pos = v.Pos
	return edn.Value{Kind: edn.Map, Pos: v.Pos, Items: []edn.Value{tag, v}}, err
}

func (r *Reader) untagged(n *yaml.Node, depth int) (v edn.Value, err error) {
	if err := r.weigh(n); err != nil {
		return v, err
	}
	if n.Kind == yaml.ScalarNode {
		v, err = r.scalar(n)
	} else if err = r.reach(n, depth+1); err != nil {
		return v, err
	} else if n.Kind == yaml.MappingNode {
		v, err = r.mapping(n, depth+1)
	} else {
		v, err = r.sequence(n, depth+1)
	}
	v.Pos = posOf(n)
	return v, err
}

func (r *Reader) weigh(n *yaml.Node) error {
	if r.written += nodeWeight + int64(len(n.Value)); len(n.Value) > r.opts.Limits.ValueBytes {
		return r.opts.Limits.TooLong(posOf(n))
	}
	return nil
}

func (r *Reader) sequence(n *yaml.Node, depth int) (v edn.Value, err error) {
	v = edn.NewVector(make([]edn.Value, len(n.Content))...)
	for i := 0; i < len(n.Content) && err == nil; i++ {
		v.Items[i], err = r.value(n.Content[i], depth)
	}
	return v, err
}
