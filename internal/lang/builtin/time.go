package builtin

import (
	"errors"
	"maps"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"time"
	_ "time/tzdata" // for a machine that has no zones of its own

	"github.com/tms/tms/internal/lang/edn"
	"github.com/tms/tms/internal/store/value"
)

// instantText is a date, or RFC 3339. The reader also takes a bare year, and a time with no offset, which names no one instant.
var instantText = regexp.MustCompile(`^\d{4}-\d\d-\d\d([Tt ]\d\d:\d\d:\d\d(\.\d+)?([Zz]|` + offsetText + `))?$`)

const offsetText = `[-+]([01]\d|2[0-3]):[0-5]\d`

func inst(c call, args []value.ID) (value.ID, error) {
	if text := c.Text(args[0]); instantText.MatchString(text) {
		if v, ok := edn.ParseInst(strings.Replace(text, " ", "T", 1)); ok {
			return c.Result(v)
		}
	}
	return c.fail(`%s is not a date or a time with its offset, such as "2024-01-31" or "2024-01-31T09:30:00Z"`, args[0])
}

var durations = cache[*big.Rat]{what: "a duration", compile: parseDuration}

var (
	durationTerm = regexp.MustCompile(`^(\d+(?:\.\d*)?|\.\d+)([a-zµμ]+)`)
	units        = map[string]time.Duration{
		"w": 7 * 24 * time.Hour, "d": 24 * time.Hour, "h": time.Hour, "m": time.Minute, "s": time.Second,
		"ms": time.Millisecond, "us": time.Microsecond, "µs": time.Microsecond, "μs": time.Microsecond, "ns": time.Nanosecond,
	}
	errNoDuration = errors.New(`write numbers with the units w, d, h, m, s, ms, us and ns, as in "1h30m"`)
)

// parseDuration returns seconds. It reads what [time.ParseDuration] does, and days and weeks, with no bound of 292 years.
func parseDuration(text string) (*big.Rat, int, error) {
	const longest = 256
	sum := new(big.Rat)
	rest, negative := strings.CutPrefix(text, "-")
	if !negative {
		rest = strings.TrimPrefix(rest, "+")
	}
	if rest == "" || len(rest) > longest {
		return nil, 0, errNoDuration
	}
	if rest == "0" {
		return sum, 0, nil
	}
	for rest != "" {
		term := durationTerm.FindStringSubmatch(rest)
		if term == nil || units[term[2]] == 0 {
			return nil, 0, errNoDuration
		}
		n, _ := new(big.Rat).SetString(term[1])
		sum.Add(sum, n.Mul(n, big.NewRat(int64(units[term[2]]), int64(time.Second))))
		rest = rest[len(term[0]):]
	}
	if negative {
		sum.Neg(sum)
	}
	return sum, 0, nil
}

func duration(c call, args []value.ID) (value.ID, error) {
	seconds, err := durations.get(c, args[0])
	if err != nil {
		return value.Failed, err
	}
	return c.Seconds(seconds)
}

var timeFields = map[string]func(time.Time) int{
	":year": time.Time.Year, ":day": time.Time.Day, ":day-of-year": time.Time.YearDay,
	":hour": time.Time.Hour, ":minute": time.Time.Minute, ":second": time.Time.Second, ":nanosecond": time.Time.Nanosecond,
	":quarter":     func(t time.Time) int { return (int(t.Month()) + 2) / 3 },
	":month":       func(t time.Time) int { return int(t.Month()) },
	":day-of-week": func(t time.Time) int { return (int(t.Weekday())+6)%7 + 1 },
	":week":        func(t time.Time) int { _, week := t.ISOWeek(); return week },
	":week-year":   func(t time.Time) int { year, _ := t.ISOWeek(); return year },
	":offset":      func(t time.Time) int { _, seconds := t.Zone(); return seconds },
}

func timePart(c call, args []value.ID) (_ value.ID, err error) {
	field, zone := timeFields[c.Text(args[1])], time.UTC
	if field == nil {
		return c.fail("%s is not one of "+strings.Join(slices.Sorted(maps.Keys(timeFields)), " "), args[1])
	}
	if len(args) > 2 {
		if zone, err = zones.get(c, args[2]); err != nil {
			return value.Failed, err
		}
	}
	return c.integer(field(c.Time(args[0]).In(zone)))
}

var zones = cache[*time.Location]{what: "a time zone", compile: loadZone}

var (
	// Each part of an IANA name starts with a capital, unlike the files that a machine keeps beside its zones, such as localtime.
	zoneName   = regexp.MustCompile(`^[A-Z][-+\w]{0,31}(/[A-Z][-+\w]{0,31}){0,2}$`)
	zoneOffset = regexp.MustCompile(`^(Z|` + offsetText + `)$`)
)

func loadZone(text string) (*time.Location, int, error) {
	const zoneBytes = 4 << 10
	if t, err := time.ParseInLocation("Z07:00", text, time.UTC); err == nil && zoneOffset.MatchString(text) {
		_, seconds := t.Zone()
		return time.FixedZone(text, seconds), 0, nil
	}
	if zoneName.MatchString(text) && !strings.HasPrefix(strings.ToLower(text), "local") {
		if zone, err := time.LoadLocation(text); err == nil {
			return zone, zoneBytes, nil
		}
	}
	return nil, 0, errors.New(`give a name such as "Europe/Paris" or "UTC", or an offset such as "+05:30"`)
}
