package watch

// A watcher hands over the contents of some files each time that a save of them is whole.
//
// An editor may write in place, rename a new file over the old, or remove the old one first,
// so events are taken from the directories, and only as a reason to look. The files are read
// once two looks in a row find them alike, and the reading counts only if a third agrees.
// A slow poll finds what sends no event, such as a directory that is swapped for another.

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/fsnotify/fsnotify"

	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/seq"
)

// timing is how long a [watcher] waits.
type timing struct {
	quiet    time.Duration // between looks, during a save
	poll     time.Duration // between looks otherwise
	patience time.Duration // before it says what holds a save up
	empty    time.Duration // before it takes it that a file is meant to be empty
}

// editorTiming suits a person with an editor.
var editorTiming = timing{quiet: 30 * time.Millisecond, poll: 500 * time.Millisecond, patience: 400 * time.Millisecond, empty: 2 * time.Second}

// An event is a save, or else word that one is held up.
type event struct {
	contents [][]byte // of every file; not to be changed
	saved    []string // the paths of those that were saved
	holdup   string   // such as "a.edn is missing"
}

// A watcher is for one goroutine.
type watcher struct {
	timing timing
	events *fsnotify.Watcher
	files  []file
	names  map[string]bool // that an event may have: those of the files, and of the links on the way

	due      bool      // there may be a save to hand over
	changed  time.Time // when a look last found a difference
	reported string    // the holdup that has been handed over
}

type file struct {
	path         string
	seen, handed fs.FileInfo // at the last look, and the last save; nil if it was not there
	content      []byte      // at the last save
	// showsWriters is false if the file seemed to have a writer from the start, as every
	// file does on some network file systems.
	showsWriters bool
}

// newWatcher starts to watch the files at paths, which must be there.
func newWatcher(paths []string, t timing) (*watcher, error) {
	events, err := fsnotify.NewWatcher()
	if err != nil {
		return nil, fmt.Errorf("cannot watch files: %w", err)
	}
	w := &watcher{timing: t, events: events}
	w.files = seq.Map(paths, func(path string) file { return file{path: path, showsWriters: !hasWriter(path)} })
	w.follow()
	w.look()
	for i := range w.files {
		f := &w.files[i]
		if f.content, err = os.ReadFile(f.path); err != nil {
			w.close()
			return nil, err
		}
		f.handed = f.seen
	}
	return w, nil
}

// close ends the watch.
func (w *watcher) close() { _ = w.events.Close() } // nothing was written

// next waits for an event, and fails only when ctx ends. Saves since the last call come as one.
func (w *watcher) next(ctx context.Context) (event, error) {
	timer := time.NewTimer(w.timing.quiet)
	defer timer.Stop()
	for {
		stirred := false
		select {
		case <-ctx.Done():
			return event{}, context.Cause(ctx)
		case e := <-w.events.Events:
			stirred = w.names[filepath.Clean(e.Name)]
		case <-w.events.Errors: // events were lost
			stirred = true
		case <-timer.C:
			looked := time.Now()
			if w.look() {
				w.due = true
			} else if e, ok := w.read(); ok {
				return e, nil
			}
			timer.Reset(w.timing.poll)
			if w.due && (w.reported == "" || !w.changed.Before(looked)) {
				timer.Reset(w.timing.quiet)
			}
		}
		if stirred && (!w.due || w.reported != "") {
			w.due = true
			timer.Reset(w.timing.quiet)
		}
	}
}

// look reports whether any file differs from the last look.
func (w *watcher) look() (differs bool) {
	for i := range w.files {
		f := &w.files[i]
		info, _ := os.Stat(f.path) // reading it says what is wrong
		differs, f.seen = differs || !alike(info, f.seen), info
	}
	if differs {
		w.changed = time.Now()
	}
	return differs
}

func alike(a, b fs.FileInfo) bool {
	if a == nil || b == nil {
		return a == nil && b == nil
	}
	return os.SameFile(a, b) && a.Size() == b.Size() && a.ModTime().Equal(b.ModTime())
}

// read returns the event that is due, if there is one.
func (w *watcher) read() (e event, ok bool) {
	if !w.due {
		return event{}, false
	}
	w.follow()
	still := time.Since(w.changed)
	for i := range w.files {
		f := &w.files[i]
		content, holdup := f.read(still >= w.timing.empty)
		if holdup != "" {
			holdup = f.path + " " + holdup
			if still < w.timing.patience || holdup == w.reported {
				return event{}, false
			}
			w.reported = holdup
			return event{holdup: holdup}, true
		}
		e.contents = append(e.contents, content)
		if !alike(f.seen, f.handed) || !bytes.Equal(content, f.content) {
			e.saved = append(e.saved, f.path)
		}
	}
	if w.look() {
		return event{}, false
	}
	for i := range w.files {
		w.files[i].handed, w.files[i].content = w.files[i].seen, e.contents[i]
	}
	w.due, w.reported = false, ""
	return e, len(e.saved) > 0
}

// read returns the file's content, or why that is not yet to be taken.
func (f *file) read(mayBeEmpty bool) (content []byte, holdup string) {
	if f.seen != nil && !f.seen.Mode().IsRegular() {
		return nil, "is no longer a plain file"
	}
	content, err := os.ReadFile(f.path)
	// Whole lines added to the end take nothing away, so a log need never be closed.
	appended := bytes.HasPrefix(content, f.content) && (len(content) == len(f.content) || bytes.HasSuffix(content, []byte("\n")))
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil, "is missing"
	case err != nil:
		return nil, "cannot be read: " + errors.Unwrap(err).Error()
	case !appended && f.showsWriters && hasWriter(f.path):
		return nil, "is still being written"
	case len(content) == 0 && len(f.content) > 0 && !mayBeEmpty:
		return nil, "is empty"
	}
	return content, ""
}

// follow watches the directory of each file, and of each link on the way to it, as they are now.
func (w *watcher) follow() {
	const maxLinks = 40
	w.names = map[string]bool{}
	var directories []string
	here, _ := os.Getwd() // so that a directory has one name; without it the poll finds the saves
	for _, f := range w.files {
		for path, links := files.From(here, f.path), 0; links < maxLinks; links++ {
			directory, base := filepath.Split(path)
			directory, err := filepath.EvalSymlinks(directory + ".")
			if err != nil {
				break
			}
			name := filepath.Join(directory, base)
			w.names[name], directories = true, append(directories, directory)
			target, err := os.Readlink(name)
			if err != nil {
				break
			}
			path = files.From(directory, target)
		}
	}
	// A directory that cannot be watched is left to the poll.
	for _, directory := range w.events.WatchList() {
		if !slices.Contains(directories, directory) {
			_ = w.events.Remove(directory)
		}
	}
	for _, directory := range directories {
		_ = w.events.Add(directory)
	}
}
