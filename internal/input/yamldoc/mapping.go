package yamldoc

import (
	"slices"

	"go.yaml.in/yaml/v4"

	"github.com/tms/tms/internal/lang/edn"
)

// mapping converts a mapping that is the depth'th collection from the top.
func (r *Reader) mapping(n *yaml.Node, depth int) (edn.Value, error) {
	v := edn.Value{Kind: edn.Map, Items: make([]edn.Value, 0, len(n.Content))}
	var merged *yaml.Node
	for entry := range slices.Chunk(n.Content, 2) {
		if k := entry[0]; k.Value == "<<" && k.Tag == "!!merge" {
			if merged != nil {
				return v, edn.Errorf(posOf(k), "the map has the key << twice; list what it merges under one, as in <<: [*a, *b]")
			}
			merged = entry[1]
			continue
		}
		key, err := r.key(entry[0])
		if err != nil {
			return v, err
		}
		item, err := r.value(entry[1], depth)
		if err != nil {
			return v, err
		}
		v.Items = append(v.Items, key, item)
	}
	if err := v.CheckMembers(); err != nil || merged == nil {
		return v, err
	}
	return r.merge(v, merged, depth)
}

// key returns a scalar as it is written, so that the keys 200 and on are "200" and "on".
func (r *Reader) key(n *yaml.Node) (edn.Value, error) {
	scalar, err := n, r.weigh(n)
	if n.Kind == yaml.AliasNode {
		scalar, err = n.Alias, r.weighAlias(n, int64(len(n.Alias.Value)))
	}
	if scalar.Kind != yaml.ScalarNode {
		return edn.Value{}, edn.Errorf(posOf(n), "this key is a map or a list, and a document's keys are strings; put it in quotes, or if it is a template, render it first")
	}
	return edn.Value{Kind: edn.String, Pos: posOf(n), Text: scalar.Value}, err
}

// merge adds to a map the entries under its << whose keys it lacks. Of several maps, the first to have a key gives its value.
func (r *Reader) merge(into edn.Value, n *yaml.Node, depth int) (edn.Value, error) {
	from, err := r.value(n, depth)
	if err != nil {
		return into, err
	}
	maps := []edn.Value{from}
	if from.Kind == edn.Vector {
		maps = from.Items
	}
	has := map[string]bool{}
	for entry := range slices.Chunk(into.Items, 2) {
		has[entry[0].Text] = true
	}
	for _, m := range maps {
		if m.Kind != edn.Map {
			return into, edn.Errorf(m.Pos, "<< merges a map or a list of maps, and this is %s; if << is an ordinary key, put it in quotes", m.Brief())
		}
		for entry := range slices.Chunk(m.Items, 2) {
			if !has[entry[0].Text] {
				has[entry[0].Text], into.Items = true, append(into.Items, entry...)
			}
		}
	}
	return into, nil
}
