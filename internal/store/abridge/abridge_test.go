package abridge_test

import (
	"bytes"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/abridge"
	"github.com/tms/tms/internal/store/value"
)

func intern(t *testing.T, values *value.Table, text string) value.ID {
	t.Helper()
	forms, err := edn.Parse(text, edn.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	return values.Intern(&forms[0])
}

func TestOnlyALargeValueIsAbridged(t *testing.T) {
	values, many := value.NewTable(edn.Limits{}), strings.Repeat("10 ", 5000)
	for text, want := range map[string]string{
		`{:a [1 #{2} #t "x"] :b (f 1.5)}`:                   "",
		`"` + strings.Repeat("a", 990) + `"`:                "",
		`"` + strings.Repeat("é", 5000) + `"`:               `"` + strings.Repeat("é", 39) + `…"`,
		"[" + many + "]":                                    "[" + strings.Repeat("10 ", 23) + "…]",
		`{:all [` + many + `] :name "web"}`:                 `{:name "web" :all [` + strings.Repeat("10 ", 17) + "…]}",
		strings.Repeat("[", 900) + strings.Repeat("]", 900): strings.Repeat("[", 69) + "…" + strings.Repeat("]", 69),
	} {
		id := intern(t, values, text)
		if large := abridge.IsLarge(values, id); large != (want != "") {
			t.Errorf("IsLarge(%.40s) is %v", text, large)
		} else if !large {
			want = text
		}
		if got := abridge.String(values, id); got != want || !utf8.ValidString(got) {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestKeysAreShortAndDistinct(t *testing.T) {
	values, many := value.NewTable(edn.Limits{}), strings.Repeat("10 ", 5000)
	var last []byte
	for _, text := range []string{`"` + many + `a"`, `"` + many + `b"`, "[" + many + "1]", "[" + many + "2]", "[11 " + many + "]", "[12]"} {
		key := abridge.AppendKey(nil, values, intern(t, values, text))
		if len(key) > 1100 || bytes.Compare(last, key) >= 0 {
			t.Errorf("the key of %.20s has %d bytes, and is out of order or too long", text, len(key))
		}
		last = key
	}
}

func TestPath(t *testing.T) {
	values := value.NewTable(edn.Limits{})
	var path value.Path
	for _, key := range []string{":spec", `"init-steps"`, "1", `"a b"`, ":app.io/name", ":x"} {
		path = append(path, value.Step{Args: [2]value.ID{intern(t, values, key)}})
	}
	if got, want := abridge.Path(values, path), `spec.init-steps[1]["a b"][:app.io/name].x`; got != want {
		t.Errorf("got %s, want %s", got, want)
	}
}
