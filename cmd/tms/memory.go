package main

import (
	"os"
	"runtime"
	"runtime/debug"
	"sync"

	"github.com/KimMachineGun/automemlimit/memlimit"

	"github.com/tms/tms/internal/limit"
)

// defaultMemoryLimit returns how large the heap may grow before the engine stops the work.
// It leaves room for what comes between two checks: a table that doubles, and garbage.
var defaultMemoryLimit = sync.OnceValue(func() int64 {
	most := uint64(debug.SetMemoryLimit(-1)) // GOMEMLIMIT, or the greatest int64
	for _, allowed := range []memlimit.Provider{memlimit.FromSystem, memlimit.FromCgroup, addressSpace} {
		if n, err := allowed(); err == nil && n > 0 {
			most = min(most, n/2)
		}
	}
	return int64(most)
})

// A collection costs what it must scan, and facts and beliefs hold no pointers. So the heap
// may grow by a multiple of the part that does, and by little else: that keeps the peak
// close to what is live, and a large taxonomy from being scanned over and over.
const (
	gcFloor       = 8 << 20
	gcMostPercent = 200 // the runtime's least goal is 4 MiB for each 100
)

// tuneCollector sets the pace of the collector after each collection, unless GOGC does.
func tuneCollector() {
	if os.Getenv("GOGC") != "" {
		return
	}
	var retune func(live, scanned uint64)
	retune = func(live, scanned uint64) {
		growth := max(gcFloor, live/4+2*scanned)
		debug.SetGCPercent(int(min(100*growth/(live+1), gcMostPercent)))
		runtime.AddCleanup(new(*byte), func(string) { retune(limit.Metric("/gc/heap/live:bytes"), limit.Metric("/gc/scan/heap:bytes")) }, "")
	}
	retune(0, 0)
}
