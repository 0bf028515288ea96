package premise

import (
	"strings"
	"testing"
)

// A database may be loaded from several systems, so no path is taken as this one would take it.
func TestAFileOfTheSameNameIsAmbiguousOnAnySystem(t *testing.T) {
	const stored = `C:\policy\v1\Café.edn`
	known := Origin{ID: 1, Source: `v1\Café.edn`, Label: `v1\Café.edn`, File: File{Path: stored, Resolved: stored}, State: Loaded}
	for path, ambiguous := range map[string]bool{
		stored:                      false,
		`C:\policy\v1\other.edn`:    false,
		`C:\policy\v2\Café.edn`:     true,
		`\\host\share\CAFÉ.EDN`:     true,
		"/policy/v1/cafe\u0301.edn": true,
	} {
		in := Input{Name: path, Mode: Replaces, File: File{Path: path, Resolved: path}}
		err := NewUpdate(NewDirectory(known), nil).Add(&Change{Inputs: []Input{in}}, 2)
		if (err != nil) != ambiguous || ambiguous && !strings.Contains(err.Error(), `give Input.As("Café.edn")`) {
			t.Errorf("%s: got %v", path, err)
		}
	}
}
