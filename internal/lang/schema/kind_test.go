package schema

import (
	"testing"

	"github.com/tms/tms/internal/lang/edn"
)

func TestReadingByKind(t *testing.T) {
	for kind, cells := range map[Kind]map[string]string{
		Int:     {"-007": "-7", "000": "0", "4.00": "4", "099999999999999999999": "99999999999999999999N", "4.5": "", "1e3": "", "0x1F": "", "-": "", "": "", "1-2": ""},
		Float:   {"12": "12.0", ".5": "0.5", "5.": "5.0", "01E3": "1000.0", "1e999": "", "e5": "", ".": "", "NaN": ""},
		Decimal: {"12.50": "12.5M", "+3": "3M", "1e-2": "0.01M", "3M": ""},
		Number:  {"012": "12", "12.0": "12.0", "1/2": ""},
		Boolean: {"Yes": "true", "0": "false", "maybe": ""},
		Symbol:  {"a/b": "a/b", "": "", "_": "", "?x": "", "a b": "", "true": "", "12": ""},
		Keyword: {"a": ":a", ":a": ":a", "": "", "a b": ""},
		Inst:    {"2024-03-31 02:00+02:00": `#inst "2024-03-31T00:00:00Z"`, "2024": "", "2024-02-30": ""},
		UUID:    {"F81D4FAE-7DEC-11D0-A765-00A0C91E6BF6": `#uuid "f81d4fae-7dec-11d0-a765-00a0c91e6bf6"`, "f81d": ""},
	} {
		for cell, want := range cells {
			var v edn.Value
			if ok := kind.Read(&v, cell); ok != (want != "") || ok && (v.String() != want || !kind.Admits().Has(v.Kind)) {
				t.Errorf("%q as %s gives %s and %t, want %q", cell, kind, v, ok, want)
			}
		}
	}
}
