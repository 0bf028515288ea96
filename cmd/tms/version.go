package main

import (
	"runtime"
	"runtime/debug"
)

// version is stamped by the linker in a release build.
var version string

func versionCommand() command {
	return command{
		name: "version", summary: "print the version",
		detail:   "Prints the version of tms, the Go that built it, and the platform.",
		examples: []string{"tms version"},
		formats:  reportFormats(),
		define:   withoutFlags(runVersion),
	}
}

func buildVersion() string {
	if info, ok := debug.ReadBuildInfo(); version == "" && ok {
		return info.Main.Version
	}
	return version
}

func runVersion(c *call) error {
	v := struct {
		Version  string `json:"version"`
		Go       string `json:"go"`
		Platform string `json:"platform"`
	}{buildVersion(), runtime.Version(), runtime.GOOS + "/" + runtime.GOARCH}
	return c.report(v, func() error { c.printf("tms %s %s %s\n", v.Version, v.Go, v.Platform); return nil })
}
