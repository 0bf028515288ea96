package main

// The last load of a directory is one file in the user's cache. Its fields, each ended by
// a NUL, are "--flag=value" or "predicate=/absolute/path". A load into a database leaves the
// database and no file, since its files on top of it would undo what has been retracted since.

import (
	"crypto/sha256"
	"encoding/hex"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/durable/database"
)

const rememberedKey = "remembered" // annotates a flag that changes what files mean

// markRemembered marks the flags that fs has so far.
func markRemembered(fs *pflag.FlagSet) {
	fs.VisitAll(func(f *pflag.Flag) { _ = fs.SetAnnotation(f.Name, rememberedKey, []string{}) }) // f is in fs
}

// lastLoadPath returns the working directory and where its last load is kept, or two empty strings.
func lastLoadPath() (here, record string) {
	cache, err := os.UserCacheDir()
	if err == nil {
		here, err = os.Getwd()
	}
	if err == nil {
		here, err = filepath.EvalSymlinks(here)
	}
	if err != nil {
		return "", ""
	}
	sum := sha256.Sum256([]byte(here))
	return here, filepath.Join(cache, "tms", "last-load", hex.EncodeToString(sum[:16]))
}

// rememberLoad notes the call's files and flags for later commands, if they can be read again.
func (c *call) rememberLoad() {
	here, record := lastLoadPath()
	if record == "" || !c.hasDatabase() && slices.ContainsFunc(c.files, file.isStream) {
		c.forgetLoad()
		return
	}
	var fields strings.Builder
	c.flags.Visit(func(f *pflag.Flag) {
		if f.Annotations[rememberedKey] != nil {
			fields.WriteString("--" + f.Name + "=" + f.Value.String() + "\x00")
		}
	})
	files := c.files
	if c.hasDatabase() {
		files = nil
		fields.WriteString("--db=" + lastingAddress(c.db, here) + "\x00")
	}
	for _, f := range files {
		if !filepath.IsAbs(f.path) {
			f.path = here + string(filepath.Separator) + f.path // not cleaned, since .. may follow a link
		}
		fields.WriteString(f.predicate + "=" + f.path + "\x00")
	}
	if replaceFile(record, fields.String()) != nil {
		c.forgetLoad()
	}
}

// lastingAddress returns the address of a database as it can be kept.
func lastingAddress(address, here string) string {
	if exists(address) && !filepath.IsAbs(address) {
		return here + string(filepath.Separator) + address
	}
	return database.WithoutPassword(address)
}

// replaceFile writes a private file so that no reader sees part of it.
func replaceFile(path, content string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	return writeWhole(path, 0o600, func(w io.Writer) error {
		_, err := io.WriteString(w, content)
		return err
	})
}

func (c *call) forgetLoad() {
	if _, record := lastLoadPath(); os.Remove(record) != nil && exists(record) {
		c.console.warn(tms.Position{}, "cannot change "+record+", so a command with no FILE would use an earlier load; name the files")
	}
}

// recallLoad takes the files or the database of the last load, and those of its flags that the command
// line does not give. It reports whether there was one.
func (c *call) recallLoad() bool {
	here, record := lastLoadPath()
	content, err := os.ReadFile(record)
	if err != nil {
		return false
	}
	var files []file
	var shown, flags []string
	for field := range strings.FieldsFuncSeq(string(content), func(r rune) bool { return r == 0 }) {
		key, value, _ := strings.Cut(field, "=")
		if name, isFlag := strings.CutPrefix(key, "--"); !isFlag {
			f := file{strings.TrimPrefix(value, here+string(filepath.Separator)), key}
			files, shown = append(files, f), append(shown, f.String())
		} else if c.flags.Lookup(name) != nil && !c.overrides(name) {
			if c.flags.Set(name, value) != nil {
				return false
			}
			flags = append(flags, strings.TrimSuffix(strings.Replace(field, "="+here+string(filepath.Separator), "=", 1), "=true"))
		}
	}
	if c.files = files; len(files) > 0 || c.hasDatabase() {
		c.console.note("using the last load: " + strings.Join(append(shown, flags...), " "))
	}
	return len(files) > 0 || c.hasDatabase()
}

// overrides reports whether the command line gives a flag, or its opposite.
func (c *call) overrides(name string) bool {
	return c.flags.Changed(name) || c.flags.Changed("no-"+name) || c.flags.Changed(strings.TrimPrefix(name, "no-"))
}
