package edn

import (
	"regexp"
	"strings"
	"time"
)

// applyTag replaces v with its tagged value.
func applyTag(b *Batch, f *frame, v *Value) error {
	switch f.name {
	case "inst":
		inst, ok := ParseInst(v.Text)
		if v.Kind != String || !ok {
			return Errorf(f.pos, `#inst %s is not an instant; write it as "2024-03-31" or "2024-03-31T09:30:00Z"`, v.Brief())
		}
		*v = inst
	case "uuid":
		uuid, ok := ParseUUID(v.Text)
		if v.Kind != String || !ok {
			return Errorf(f.pos, "#uuid %s is not a UUID; write a string of 8-4-4-4-12 hexadecimal digits", v.Brief())
		}
		*v = uuid
	default:
		items := b.Alloc(1)
		items[0] = *v
		*v = Value{Kind: Tagged, Text: f.name, Items: items}
	}
	v.Pos = f.pos
	return nil
}

var uuidPattern = regexp.MustCompile(`^[[:xdigit:]]{8}(-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}$`)

// ParseUUID returns the value of #uuid with the string text, if that is a UUID.
func ParseUUID(text string) (Value, bool) {
	return Value{Kind: UUID, Text: strings.ToLower(text)}, uuidPattern.MatchString(text)
}

// As in Clojure, trailing fields may be left out, and no zone means UTC.
var instLayouts = [...]string{
	time.RFC3339, time.DateOnly, "2006-01-02T15:04:05", "2006-01-02T15:04Z07:00", "2006-01-02T15:04",
	"2006-01-02T15Z07:00", "2006-01-02T15", "2006-01-02Z07:00", "2006-01", "2006",
}

// ParseInst returns the value of #inst with the string text, if that is an instant.
func ParseInst(text string) (Value, bool) {
	text = strings.ToUpper(text) // RFC 3339 allows t and z
	for _, layout := range instLayouts {
		if t, err := time.Parse(layout, text); err == nil {
			inst, err := NewInst(t)
			return inst, err == nil
		}
	}
	return Value{}, false
}
