package database

import (
	"fmt"
	"net/url"
	"os"
	"regexp"
	"slices"
	"strings"

	"github.com/tms/tms/internal/seq"
)

// An AddressError says that an address is malformed.
type AddressError string

func (e AddressError) Error() string { return string(e) }

func addressErrorf(format string, args ...any) error {
	return AddressError(fmt.Sprintf(format, args...))
}

// isFile reports whether an address is a path, and not PostgreSQL's URL or its keywords, as in host=db dbname=tms.
func isFile(address string) (bool, error) {
	switch {
	case hasKeywords(address) && exists(address):
		return false, addressErrorf("--db reads as PostgreSQL's keywords, and a file has that name too; put ./ before it for the file, or rename the file")
	case isURL(address), hasKeywords(address):
		return false, nil
	case matches(`^-?$|://|password=|postgres(ql)?:`, address), matches(`^[^/\\:]{2,}:.*@`, address) && !exists(address): // the latter is USER:PASSWORD@HOST
		return false, addressErrorf("--db takes the path of a file, a URL such as postgres://USER@HOST/DATABASE, or keywords such as 'host=HOST dbname=DATABASE'")
	}
	return true, nil
}

func isURL(address string) bool {
	return strings.HasPrefix(address, "postgres://") || strings.HasPrefix(address, "postgresql://")
}

// hasKeywords is true of a list with a slip in it too, which must be refused and not taken for a file.
func hasKeywords(address string) bool {
	const keywords = `host|hostaddr|port|dbname|database|user|password|passfile|service|options|application_name|connect_timeout|ssl\w+|target_session_attrs`
	return matches(`(?is)^\s*(\w+\s*=.*[\s;])?(`+keywords+`)\s*=`, address)
}

// MayHoldPassword reports whether an argument looks like an address of PostgreSQL, which no error may quote.
func MayHoldPassword(arg string) bool {
	return strings.Contains(arg, "://") && matches(`(?i)^[^\s"(]*postgres(ql)?://`, arg) ||
		strings.Contains(arg, "password") && matches(`^[^\s"(]+=(.*\s(ssl)?password\s*=|\S+\s.*=)`, arg)
}

// WithoutPassword returns an address that is safe to keep. Connecting to it takes the
// password from PGPASSWORD or ~/.pgpass.
func WithoutPassword(address string) string {
	isSecret := func(key string) bool { return key == "password" || key == "sslpassword" }
	switch {
	case isURL(address):
		base, query, _ := strings.Cut(regexp.MustCompile(`^(\w+://[^:@/]*):[^@/]*@`).ReplaceAllString(address, "$1@"), "?")
		kept := slices.DeleteFunc(strings.Split(query, "&"), func(pair string) bool {
			key, _, _ := strings.Cut(pair, "=")
			key, err := url.PathUnescape(key)
			return err != nil || isSecret(strings.TrimSpace(key))
		})
		return strings.TrimSuffix(base+"?"+strings.Join(kept, "&"), "?")
	case hasKeywords(address):
		pairs := regexp.MustCompile(`(?s)([^\s=]+)\s*=\s*('(\\.|[^\\'])*'|(\\.|[^\\\s])*)`).FindAllStringSubmatch(address, -1)
		kept := seq.Pick(pairs, func(pair []string) (string, bool) { return pair[0], !isSecret(pair[1]) })
		return strings.Join(kept, " ")
	}
	return address
}

// matches compiles its pattern at each call, so that a command with no database pays nothing for it.
func matches(pattern, text string) bool { return regexp.MustCompile(pattern).MatchString(text) }

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}
