package option

// The library's messages name an option as a Go program gives it: InputOptions.Skip for the
// option, and InputOptions{Skip: 2} for one value of it. They name Input.Forced and Input.As,
// or Input.As("name"), likewise.

import (
	"regexp"
	"strings"
)

var pattern = regexp.MustCompile(`InputOptions(?:\.(\w+)|\{(\w+): (?:'(.)'|"([^"]*)"|(\w+))\})|Limits\.(Expansion)|Input\.(As|Forced)(?:\("(.*?)"\))?`)

// reword replaces each option with what spell makes of its name in lower case, and of its value if it has one.
func reword(message string, spell func(name, value string) string) string {
	return pattern.ReplaceAllStringFunc(message, func(mention string) string {
		m := pattern.FindStringSubmatch(mention)
		switch m[7] {
		case "Forced":
			return spell("force", "true")
		case "As":
			return spell("source", m[8])
		}
		return spell(strings.ToLower(m[1]+m[2]+m[6]), m[3]+m[4]+m[5])
	})
}

var flags = map[string]string{
	"format": "input-format", "noheader": "no-header", "nototal": "no-total", "expansion": "max-expansion",
}

// AsFlags returns a message with its options as the command's flags.
func AsFlags(message string) string {
	return reword(message, func(name, value string) string {
		if flag, ok := flags[name]; ok {
			name = flag
		}
		switch {
		case name == "predicate":
			return "P=FILE"
		case value == "" || value == "true":
			return "--" + name
		case strings.Contains(value, " "):
			value = "'" + value + "'"
		}
		return "--" + name + " " + value
	})
}

// AsParameters returns a message with its options as the parameters of the server's routes.
func AsParameters(message string) string {
	return reword(message, func(name, value string) string {
		if opposite, ok := strings.CutPrefix(name, "no"); ok {
			return opposite + "=false"
		}
		if name == "expansion" {
			return "the server's --" + flags[name]
		}
		return name + "=" + strings.ReplaceAll(value, " ", "%20")
	})
}
