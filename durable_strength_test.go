package tms_test

import (
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/tms/tms"
)

// The sample was written by a release that read an unmarked rule with a guard as a default:
// rules.edn from a file, and freeRooms with its facts from standard input. Never write it again.
const (
	guardsSample = "testdata/format1/guards"
	freeRooms    = "(implies (and (room ?r) (unknown (booked ?r))) (free ?r))"
)

func openGuardsSample(t *testing.T) (db testDB, e *tms.Engine, stored []string) {
	path := filepath.Join(t.TempDir(), "kb.db")
	same(t, os.WriteFile(path, must(os.ReadFile(guardsSample+"/kb.db")), 0o600), nil)
	db = connect(t, path)
	return db, db.open(t), lines(string(must(os.ReadFile(guardsSample + "/dump.txt"))))
}

func TestAStoredRuleKeepsItsStrength(t *testing.T) {
	db, e, stored := openGuardsSample(t)
	same(t, dump(t, e.View), stored)

	fresh := connect(t, filepath.Join(t.TempDir(), "fresh.db"))
	must(fresh.open(t).Load(t.Context(), tms.Text("export.edn", exported(t, e))))
	same(t, fresh.stored(t), stored)

	// Told again, the rule would be :monotonic, and could defeat what its guard reads.
	_, err := e.Apply(t.Context(), tms.Tell(freeRooms))
	fails(t, err, "(set/default "+freeRooms+")")
	same(t, db.stored(t), stored)

	same(t, must(e.Apply(t.Context(), tms.Retract(freeRooms))).Warnings, nil)
	same(t, db.stored(t), slices.DeleteFunc(stored, func(line string) bool { return line == "in default (free R1)" }))
}

func TestAReloadedFileIsReadAfresh(t *testing.T) {
	db, e, stored := openGuardsSample(t)
	follower := db.open(t)
	reload := func(text string) []string {
		must(e.Load(t.Context(), tms.Text("rules.edn", text).Replacing("/tmp/sample/rules.edn")))
		must(follower.Apply(t.Context(), tms.Tell("(room R1)"))) // so that it catches up
		same(t, dump(t, e.View), db.stored(t))
		same(t, dump(t, follower.View), db.stored(t))
		return db.stored(t)
	}
	export := exported(t, e)
	after := reload(string(must(os.ReadFile(guardsSample + "/rules.edn"))))
	for _, line := range []string{"in monotonic (birds 3)", "conflict (flies Opus) (not (flies Opus))", "in default (free R1)"} {
		if !slices.Contains(after, line) {
			t.Errorf("%q lacks %s", after, line)
		}
	}
	same(t, reload(export), stored)
}
