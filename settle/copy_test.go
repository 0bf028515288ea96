package settle

import (
	"context"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"testing"
	"unsafe"

	"github.com/tms/tms/internal/testing/naive"
)

// mayShare has the fields through which a layer may reach the memory of the engine below it.
var mayShare = strings.Fields(
	// Its data, which is what a layer is for.
	`chain.groups.under jtms.contents.under jtms.layer.under jtms.spills.antecedents keymap.Layered.under relation.layer.under relation.Store.under
	relation.rowStore.free slab.Shelf.lower slab.Shelf.upper value.dictionary.base doubt.Doubts.below doubt.lineage.under ` +
		// What is never changed once it is made.
		`chain.Partition.Columns chain.Predicate.Key chain.Premise.Form chain.Rule.Items chain.busiest.order contexts.Table.Set contexts.Table.kept
		join.Guard.Inputs join.Guard.Item lower.compiler.copies plan.Body.Absences plan.Body.Conditions plan.Body.Head plan.Body.HeadParts
		plan.Body.Literals plan.Body.Params plan.Body.Regs join.Clause.conditions join.Clause.inputs plan.Atom.Args plan.Atom.Item plan.Atom.Parts ` +
		// The marks of doubts that are not built, which are none, and what has a lock of its own.
		`doubt.Doubts.marks doubt.Doubts.interest ` +
		// Functions that capture nothing.
		`belief.Premises.Others settle.withdrawer.large`)

// isFrozen reports whether a pointer is to a premise that has gone, or to a body that rules over any tables share.
func isFrozen(p reflect.Value) bool {
	flag := map[string]string{"*chain.Premise": "removed", "*join.body": "Shared"}[p.Type().String()]
	return flag != "" && p.Elem().FieldByName(flag).Bool()
}

// A walk visits the memory that a value leads to, each piece once.
type walk struct {
	seen  map[piece]bool
	skip  []string
	visit func(address uintptr, field string) (enter bool)
}

type piece struct {
	address uintptr
	length  int
	of      reflect.Type
}

func (w *walk) value(v reflect.Value, field string) {
	switch v.Kind() {
	case reflect.Struct:
		name, _, _ := strings.Cut(v.Type().String(), "[")
		for i := range v.NumField() {
			if field := name + "." + v.Type().Field(i).Name; !slices.Contains(w.skip, field) {
				w.value(v.Field(i), field)
			}
		}
	case reflect.Array:
		w.items(v, field)
	case reflect.Interface:
		w.value(v.Elem(), field)
	case reflect.Func: // what a closure has captured is out of reach, but a copy of it is the same closure
		if v.CanAddr() && !v.IsNil() {
			w.visit(*(*uintptr)(unsafe.Pointer(v.UnsafeAddr())), field)
		}
	case reflect.Pointer:
		if !v.IsNil() && v.Type().Elem().Size() > 0 && !isFrozen(v) && w.enters(v, 0, field) {
			w.value(v.Elem(), field)
		}
	case reflect.Slice:
		if v.Cap() > 0 && w.enters(v, v.Len(), field) {
			w.items(v, field)
		}
	case reflect.Map:
		if !v.IsNil() && w.enters(v, 0, field) {
			for key, item := range v.Seq2() {
				w.value(key, field)
				w.value(item, field)
			}
		}
	}
}

func (w *walk) items(v reflect.Value, field string) {
	for i := 0; i < v.Len() && v.Type().Elem().Kind() > reflect.Complex128; i++ {
		w.value(v.Index(i), field)
	}
}

func (w *walk) enters(v reflect.Value, length int, field string) bool {
	p := piece{v.Pointer(), length, v.Type()}
	if !w.visit(p.address, field) || w.seen[p] {
		return false
	}
	w.seen[p] = true
	return true
}

// sharing returns the fields of a layer that lead to the memory of an engine, but for some.
func sharing(e, layer *Engine, but []string) map[string]bool {
	owned, shared := map[uintptr]bool{}, map[string]bool{}
	(&walk{map[piece]bool{}, nil, func(address uintptr, _ string) bool {
		owned[address] = true
		return true
	}}).value(reflect.ValueOf(e), "")
	(&walk{map[piece]bool{}, but, func(address uintptr, field string) bool {
		if owned[address] {
			shared[field] = true
		}
		return !owned[address]
	}}).value(reflect.ValueOf(layer), "")
	return shared
}

// A field that is added to the catalogue fails this, until chain.Copier copies it or it is shown never to change.
func TestALayerSharesOnlyWhatNeverChanges(t *testing.T) {
	shared, reached := map[string]string{}, false
	for seed := range uint64(48) {
		e := New(Options{})
		for i, text := range naive.History(seed) {
			if try(context.Background(), e, text) != nil {
				e.Rollback()
				continue
			}
			if i%2 == 0 { // or else the layer lies over the transaction
				e.Commit()
			}
			if dumped(e); i%7 < 2 {
				layer := layerOver(e)
				for field := range sharing(e, layer, mayShare) {
					shared[field] = fmt.Sprint("seed ", seed)
				}
				reached = reached || sharing(e, layer, nil)["chain.Premise.Form"]
			}
			if i%2 == 1 {
				e.Commit()
			}
		}
	}
	for _, field := range slices.Sorted(maps.Keys(shared)) {
		t.Errorf("%s is shared, as in %s", field, shared[field])
	}
	if !reached {
		t.Error("the walk has not reached the catalogue")
	}
}
