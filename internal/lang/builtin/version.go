package builtin

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"github.com/Masterminds/semver/v3"

	"github.com/tms/tms/internal/store/value"
)

var (
	versions = cache[*semver.Version]{what: "a version", compile: parseVersion}
	ranges   = cache[[]*semver.Constraints]{what: "a range of versions", compile: parseRange}

	errNoVersion = errors.New(`write one such as "1.2.3", "v1.2" or "1.2.3-rc.1"`)
	errNoRange   = errors.New(`write one such as ">=1.2.0 <2.0.0 || ^3.1"`)
)

func parseVersion(text string) (*semver.Version, int, error) {
	v, err := semver.NewVersion(text)
	// Only a whole version may have a prerelease, or "2024-01-31" and "1.25-alpine" would be read as such.
	if core, _, _ := strings.Cut(text, "-"); err != nil || v.Prerelease() != "" && strings.Count(core, ".") != 2 {
		return nil, 0, errNoVersion
	}
	return v, 0, nil
}

// Package semver takes ~0.0.0 for every version, and the wildcard in such as <=* and ^x for 0.0.0.
var (
	tildeZero       = regexp.MustCompile(`~>?\s*v?(0+\.0+\.0+\b[-+.\w]*)`)
	boundedWildcard = regexp.MustCompile(`([<^]|<=|!=|(^|[^=~])>|\s-\s)\s*v?[*xX]`)
)

// parseRange returns the alternatives of a range, each apart, since package semver takes only a few at once.
func parseRange(text string) (alternatives []*semver.Constraints, bytes int, err error) {
	const longest = 64 << 10
	if len(text) > longest {
		return nil, 0, errors.New("it is longer than 64 KiB")
	}
	for part := range strings.SplitSeq(text, "||") {
		if strings.TrimSpace(part) == "*" {
			part = ">=0.0.0-0" // or it would leave out the prereleases of 0.0.0, as Go's pseudo-versions are
		}
		alternative, err := semver.NewConstraint(tildeZero.ReplaceAllString(part, ">=$1 <0.1.0-0"))
		if err != nil || boundedWildcard.MatchString(part) {
			return nil, 0, errNoRange
		}
		// Otherwise a prerelease is in no range that names none, so 1.0.0-rc.1 would be neither below 2.0.0 nor above it.
		alternative.IncludePrerelease = true
		alternatives = append(alternatives, alternative)
	}
	return alternatives, 128 * len(text), nil
}

func compareVersions(c call, args []value.ID) (value.ID, error) {
	a, err := versions.get(c, args[0])
	if err != nil {
		return value.Failed, err
	}
	b, err := versions.get(c, args[1])
	if err != nil {
		return value.Failed, err
	}
	return c.integer(a.Compare(b))
}

func versionIn(c call, s, within value.ID) (bool, error) {
	v, err := versions.get(c, s)
	if err != nil {
		return false, err
	}
	alternatives, err := ranges.get(c, within)
	return slices.ContainsFunc(alternatives, func(r *semver.Constraints) bool { return r.Check(v) }), err
}
