package main

// The last load of a directory is one file in the user's cache. Its fields, each ended by
// a NUL, are "--flag=value" or "predicate=[context:]/absolute/path". A load into a database leaves the
// database and no file, since its files on top of it would undo what has been retracted since.
// The names of the contexts, which only completion reads, are the values of a flag that no command has.

import (
	"crypto/sha256"
	"encoding/hex"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/durable/database"
	"github.com/tms/tms/internal/front/files"
	"github.com/tms/tms/internal/front/request"
	"github.com/tms/tms/internal/seq"
)

const (
	rememberedKey = "remembered" // annotates a flag that changes what files mean
	contextField  = "--known-context="
)

// markRemembered marks the flags that fs has so far, and returns it.
func markRemembered(fs *pflag.FlagSet) *pflag.FlagSet {
	fs.VisitAll(func(f *pflag.Flag) { _ = fs.SetAnnotation(f.Name, rememberedKey, []string{}) }) // f is in fs
	return fs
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
	if record == "" || !c.db.given && slices.ContainsFunc(c.in.Files, files.File.IsStream) {
		c.forgetLoad()
		return
	}
	var fields strings.Builder
	c.flags.Visit(func(f *pflag.Flag) {
		if f.Annotations[rememberedKey] != nil {
			fields.WriteString("--" + f.Name + "=" + f.Value.String() + "\x00")
		}
	})
	switch address := c.db.address; {
	case !c.db.given:
		for _, f := range c.in.Files {
			fields.WriteString(f.Predicate + "=" + files.File{Path: files.From(here, f.Path), Context: f.Context}.String() + "\x00")
		}
	case files.Exists(address) && !filepath.IsAbs(address):
		fields.WriteString("--db=" + files.From(here, address) + "\x00")
	default:
		fields.WriteString("--db=" + database.WithoutPassword(address) + "\x00")
	}
	for _, name := range request.ContextNames(c.untimed, c.engine.View) {
		fields.WriteString(contextField + name + "\x00")
	}
	if files.WritePrivate(record, fields.String()) != nil {
		c.forgetLoad()
	}
}

func (c *call) forgetLoad() {
	_, record := lastLoadPath()
	err := os.Remove(record)
	if err != nil && files.Exists(record) {
		c.term.Warn(tms.Position{}, "cannot change "+record+", so a command with no FILE would use an earlier load; name the files")
	}
}

// lastLoad returns the working directory, and the fields of its last load if it has one.
func lastLoad() (here string, fields []string) {
	here, record := lastLoadPath()
	content, err := os.ReadFile(record)
	if err != nil {
		return here, nil
	}
	return here, strings.FieldsFunc(string(content), func(r rune) bool { return r == 0 })
}

// rememberedContexts returns those that there were after the last load.
func rememberedContexts() []string {
	_, fields := lastLoad()
	return seq.Pick(fields, func(field string) (string, bool) { return strings.CutPrefix(field, contextField) })
}

// recallLoad takes the files or the database of the last load, and those of its flags that the command
// line does not give. It reports whether there was one.
func (c *call) recallLoad() bool {
	here, fields := lastLoad()
	if fields == nil {
		return false
	}
	var named []files.File
	var shown, flags []string
	for _, field := range fields {
		key, value, _ := strings.Cut(field, "=")
		if name, isFlag := strings.CutPrefix(key, "--"); !isFlag {
			f := files.File{Path: value, Predicate: key}
			if !filepath.IsAbs(value) {
				f.Context, f.Path, _ = files.CutContext(value)
			}
			f.Path = strings.TrimPrefix(f.Path, here+string(filepath.Separator))
			named, shown = append(named, f), append(shown, f.String())
		} else if c.flags.Lookup(name) != nil && !overrides(c.flags, name) {
			if c.flags.Set(name, value) != nil {
				return false
			}
			flags = append(flags, strings.TrimSuffix(strings.Replace(field, "="+here+string(filepath.Separator), "=", 1), "=true"))
		}
	}
	c.in.Files = named
	found := len(named) > 0 || c.db.given
	if found {
		c.term.Note("using the last load: " + strings.Join(append(shown, flags...), " "))
	}
	return found
}

// overrides reports whether the command line gives a flag, or its opposite.
func overrides(fs *pflag.FlagSet, name string) bool {
	return fs.Changed(name) || fs.Changed("no-"+name) || fs.Changed(strings.TrimPrefix(name, "no-"))
}
