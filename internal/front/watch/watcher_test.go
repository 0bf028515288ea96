//go:build unix

package watch

import (
	"context"
	"os"
	"testing"
	"time"
)

const never = 1000 * time.Hour

func ok(t *testing.T, errs ...error) {
	t.Helper()
	for _, err := range errs {
		if err != nil {
			t.Fatal(err)
		}
	}
}

func write(path, text string) error { return os.WriteFile(path, []byte(text), 0o600) }

// start returns a function that checks the next event. Until the test changes the
// watcher's timing, only an event of the system can wake it.
func start(t *testing.T, path string) (*watcher, func(want string)) {
	t.Helper()
	w, err := newWatcher([]string{path}, timing{quiet: time.Millisecond, poll: never, empty: never})
	ok(t, err)
	t.Cleanup(w.close)
	return w, func(want string) {
		t.Helper()
		ctx, cancel := context.WithTimeout(t.Context(), time.Minute)
		defer cancel()
		e, err := w.next(ctx)
		got := e.holdup
		if ok(t, err); got == "" {
			got = string(e.contents[0])
		}
		if got != want {
			t.Fatalf("got %q, want %q", got, want)
		}
	}
}

func TestWaysToSave(t *testing.T) {
	t.Chdir(t.TempDir())
	ok(t, write("a", "0"))
	w, next := start(t, "a")

	ok(t, write("a", "in place"))
	next("in place")
	ok(t, write("new", "renamed over"), os.Rename("new", "a"))
	next("renamed over")
	ok(t, os.Rename("a", "a~"))
	next("a is missing")
	ok(t, write("a", ""))
	next("a is empty")
	ok(t, write("a", "back"))
	next("back")

	info, err := os.Stat("a")
	ok(t, err, write("a", "same"), os.Chtimes("a", info.ModTime(), info.ModTime()))
	next("same")

	w.timing.empty = 0
	ok(t, write("a", ""))
	next("")
}

func TestLinks(t *testing.T) {
	t.Chdir(t.TempDir())
	ok(t, os.Mkdir("x", 0o700), os.Mkdir("y", 0o700), write("x/a", "0"), write("y/a", "other"))
	ok(t, os.Symlink("../x/a", "y/link"), os.Symlink("y/link", "a"))
	w, next := start(t, "a")
	ok(t, write("x/new", "target"), os.Rename("x/new", "x/a"))
	next("target")
	if len(w.events.WatchList()) != 3 {
		t.Errorf("it watches %v", w.events.WatchList())
	}
	ok(t, os.Symlink("a", "y/new"), os.Rename("y/new", "y/link"))
	next("other")
	if len(w.events.WatchList()) != 2 {
		t.Errorf("it watches %v", w.events.WatchList())
	}
}

func TestSwappedDirectory(t *testing.T) {
	t.Chdir(t.TempDir())
	ok(t, os.Mkdir("v1", 0o700), os.Mkdir("v2", 0o700), write("v1/a", "1"), write("v2/a", "2"), os.Symlink("v1", "now"))
	w, next := start(t, "now/a")
	w.timing.poll = time.Millisecond
	ok(t, os.Symlink("v2", "new"), os.Rename("new", "now"))
	next("2")
}

func TestWriterThatStalls(t *testing.T) {
	t.Chdir(t.TempDir())
	ok(t, write("a", "1\n2\n"))
	w, next := start(t, "a")
	w.timing.poll = time.Millisecond // closing a file sends no event
	f, err := os.Create("a")
	ok(t, err)
	defer f.Close()
	if !hasWriter("a") {
		t.Skip("this system does not show that a file has a writer")
	}
	add := func(text string) error { _, err := f.WriteString(text); return err }
	ok(t, add("1\n"))
	next("a is still being written")
	ok(t, add("2\n3\n"))
	next("1\n2\n3\n")
	ok(t, add("4"))
	next("a is still being written")
	ok(t, f.Close())
	next("1\n2\n3\n4")
}
