package input

import (
	"cmp"
	"slices"

	"github.com/tms/tms/internal/input/yamldoc"
	"github.com/tms/tms/internal/lang/edn"
)

func openYAML(f *file) (reader, error) {
	stream, err := yamldoc.NewReader(f.stream, yamldoc.Options{Limits: f.opts.Limits, Expansion: f.opts.expansion(), Note: f.summary.note})
	if err != nil {
		return nil, err
	}
	if f.opts.Predicate == "" {
		return &yamlRecords{expander: newExpander(f), stream: stream, keys: keyCache{summary: &f.summary}}, nil
	}
	facts, err := newDocumentFacts(f)
	return &yamlDocuments{documentFacts: facts, stream: stream}, err
}

// yamlDocuments reads each document of a YAML stream as one fact.
type yamlDocuments struct {
	documentFacts
	stream *yamldoc.Reader
	packer edn.Packer
}

func (y *yamlDocuments) fill(b *edn.Batch) error {
	document, err := y.stream.Next()
	if err == nil {
		y.add(b, y.packer.Pack(b, &document))
	}
	return err
}

// yamlRecords reads YAML as [objects] reads JSON.
type yamlRecords struct {
	expander
	stream  *yamldoc.Reader
	pending []edn.Value // the records that are left of a document
	keys    keyCache
}

func (y *yamlRecords) fill(b *edn.Batch) (err error) {
	if len(y.pending) == 0 {
		document, err := y.stream.Next()
		if err != nil {
			return y.finishAt(b, err)
		}
		if y.pending = document.Items; document.Kind != edn.Vector {
			y.pending = []edn.Value{document}
		}
	}
	for ; len(y.pending) > 0 && err == nil && !b.Full(); y.pending = y.pending[1:] {
		if record := &y.pending[0]; record.Kind == edn.Map {
			y.keys.next = 0
			err = y.Object(b, new(y.withKeywords(*record)))
		} else {
			err = edn.Errorf(record.Pos, "found %s where a map is needed, as each record is an entity%s", record.Brief(), wholeHint)
		}
	}
	return cmp.Or(y.Flush(b), err)
}

// withKeywords returns a copy of v whose keys are keywords.
func (y *yamlRecords) withKeywords(v edn.Value) edn.Value {
	v.Items = slices.Clone(v.Items)
	for i := range v.Items {
		if item := &v.Items[i]; v.Kind == edn.Map && i%2 == 0 {
			item.Kind, item.Text = edn.Keyword, y.keys.keyword(y.keys.slot(), item.Text, "", item.Pos)
		} else {
			*item = y.withKeywords(*item)
		}
	}
	return v
}
