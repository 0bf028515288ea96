package tms_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tms/tms"
)

func TestAReloadRenamesNoEntityThatAnotherSourceTellsOf(t *testing.T) {
	const ann, bob = `{:name "Ann" :age 3 :team :red}`, `{:name "Bob" :age 5 :team :red}`
	eachDatabase(t, func(t *testing.T, db testDB) {
		e, dir := db.open(t), t.TempDir()
		load := func(name, text string) error {
			_, err := e.Load(t.Context(), savedFile(t, dir, name, text))
			return err
		}
		ban := func(who string) string {
			found := regexp.MustCompile(`(e-\w+) "` + who + `"`).FindStringSubmatch(strings.Join(dump(t, e.View), "\n"))
			return fmt.Sprintf("(:banned %s true)", found[1])
		}
		same(t, load("users.edn", ann+bob), nil)
		same(t, load("bans.edn", ban("Bob")), nil)
		same(t, load("bans.edn", ban("Ann")), nil)
		same(t, load("users.edn", ann+strings.Replace(bob, "5", "6", 1)), nil)
		same(t, load("users.edn", ann+bob), nil)

		before, older := db.stored(t), strings.Replace(ann, "3", "4", 1)
		fails(t, load("users.edn", older+bob), "part it from what the source bans.edn tells of it")
		same(t, db.stored(t), before)
		same(t, dump(t, e.View), before)
		must(e.Load(t.Context(), savedFile(t, dir, "users.edn", older+bob).Forced()))

		// One that goes is not renamed, even if another with a unique value takes its place.
		same(t, load("bans.edn", ban("Ann")), nil)
		same(t, load("users.edn", bob), nil)
		same(t, load("staff.edn", peopleSchema+`{:user/email "a" :team :red}`), nil)
		same(t, load("roles.edn", `{:db/id [:user/email "a"] :role :admin}`), nil)
		same(t, load("staff.edn", peopleSchema+`{:user/email "b" :team :red}`), nil)
	})
}

func TestEditingARecordDoesNotCountAsRemovingIt(t *testing.T) {
	const record = `{"id": %d, "a": 1, "b": 2, "c": 3, "d": {"e": 4, "f": 5}}`
	e, dir := must(tms.New(tms.Options{ReloadFiles: true})), t.TempDir()
	load := func(ids ...int) error {
		var text strings.Builder
		for _, id := range ids {
			fmt.Fprintf(&text, record, id)
		}
		_, err := e.Load(t.Context(), savedFile(t, dir, "records.json", text.String()))
		return err
	}
	same(t, load(1, 2, 3), nil)
	same(t, load(4, 5, 6), nil)
	fails(t, load(7), "would remove 15 of the 21 premises")
}

// The sample's files share a #db/id, which its release took for one entity, and two of them share a name.
func TestAReloadAfterMigrationUndoesNothing(t *testing.T) {
	const sample = "testdata/format1/reloads"
	eachSample(t, sample, func(t *testing.T, db testDB) {
		e, whole := db.open(t), lines(sampleText(sample, "dump.txt"))
		_, err := e.Load(t.Context(), tms.File(sample+"/users.edn").As("users.edn"))
		fails(t, err, "part it from what the source bans.edn tells of it")
		for source, text := range map[string]string{"/tmp/kb/east/site.edn": "(open 1) (open 2)", "/tmp/kb/west/site.edn": "(open 3) (open 4)"} {
			same(t, must(e.Load(t.Context(), tms.Text("site.edn", text).As(source))).Sources, []tms.SourceChange{{Name: source, Withheld: 1}})
		}
		same(t, db.stored(t), whole)
	})
}
