package server

import (
	"cmp"
	"fmt"
	"net/http"
	"strings"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tms/tms/internal/seq"
	"github.com/tms/tms/profile"
)

// meters count what the server does. What the engine does is read from it at each scrape.
type meters struct {
	set     *metrics.Set
	streams *metrics.Gauge
	seconds map[string]*metrics.PrometheusHistogram // by route
}

// unrouted stands for every path that is no route.
const unrouted = "other"

func newMeters(routes []route) meters {
	metrics.ExposeMetadata(true)
	set := metrics.NewSet()
	m := meters{set, set.NewGauge("tms_change_streams", nil), map[string]*metrics.PrometheusHistogram{}}
	for _, path := range append(seq.Map(routes, func(r route) string { return r.path }), unrouted) {
		m.requests(path, http.StatusOK) // so that it is listed from the start
		m.seconds[path] = set.GetOrCreatePrometheusHistogramExt(fmt.Sprintf("tms_http_request_duration_seconds{route=%q}", path), metrics.ExponentialBuckets(1e-4, 10, 6))
	}
	return m
}

func (m *meters) requests(path string, status int) *metrics.Counter {
	return m.set.GetOrCreateCounter(fmt.Sprintf(`tms_http_requests_total{route=%q,code="%d"}`, path, status))
}

func (m *meters) observe(path string, status int, start time.Time) {
	if m.seconds[path] == nil {
		path = unrouted
	}
	m.seconds[path].UpdateDuration(start)
	m.requests(path, cmp.Or(status, http.StatusOK)).Inc()
}

func (s *server) metrics(x *exchange) error {
	summary, err := s.engine.Summary(x.ctx)
	if err != nil {
		return err
	}
	now, layers, following := metrics.NewSet(), s.engine.Layers(), 1
	if s.stale() {
		following = 0
	}
	for name, n := range map[string]int{
		"tms_transaction": int(summary.Version), "tms_beliefs": summary.Beliefs, "tms_defeated": summary.Defeated,
		"tms_dilemmas": summary.Dilemmas, "tms_conflicts": summary.Conflicts, "tms_failures": summary.Failures, "tms_up_to_date": following,
		"tms_snapshots": layers.Snapshots, "tms_settled_contexts": layers.Contexts, "tms_unfolded_layers": layers.Depth, "tms_layer_bytes": int(layers.Bytes),
		"tms_retained_bytes": int(layers.Retained),
	} {
		now.NewGauge(name, nil).Set(float64(n))
	}
	if report := s.engine.RecentProfile(); report != nil {
		now.NewCounter("tms_settles_total").Set(uint64(report.Time.Count))
		for centre, nanos := range report.Run {
			now.NewFloatCounter(fmt.Sprintf("tms_centre_seconds_total{centre=%q}", profile.Centre(centre))).Set(time.Duration(nanos).Seconds())
		}
	}
	var text strings.Builder
	now.WritePrometheus(&text)
	s.meters.set.WritePrometheus(&text)
	metrics.WriteProcMetrics(&text)
	_, err = x.Write(described(text.String()))
	return err
}

// descriptions has every family of metrics that the server exposes.
var descriptions = map[string]string{
	"tms_transaction":          "The latest transaction applied.",
	"tms_up_to_date":           "1, or 0 while the server cannot follow its database.",
	"tms_beliefs":              "Sentences that are believed.",
	"tms_defeated":             "Sentences that are defeated.",
	"tms_dilemmas":             "Contradictions that stand and have a default among their members.",
	"tms_conflicts":            "Contradictions that stand among monotonic beliefs.",
	"tms_failures":             "Matches on which a rule has failed.",
	"tms_settles_total":        "Transactions settled.",
	"tms_centre_seconds_total": "Time spent, by cost centre.",

	"tms_snapshots":        "Snapshots that are open.",
	"tms_settled_contexts": "Contexts that are settled, and in memory.",
	"tms_unfolded_layers":  "Layers of committed writes that are yet to be folded in.",
	"tms_layer_bytes":      "An estimate of the memory of those layers, and of the contexts.",
	"tms_retained_bytes":   "An estimate of the memory of earlier states that only requests in progress keep.",

	"tms_change_streams":                "Streams of changes that are open.",
	"tms_http_requests_total":           "Requests answered, by route and status.",
	"tms_http_request_duration_seconds": "Time to answer a request, by route.",

	"process_cpu_seconds_total":            "Processor time.",
	"process_cpu_seconds_user_total":       "Processor time outside the kernel.",
	"process_cpu_seconds_system_total":     "Processor time in the kernel.",
	"process_start_time_seconds":           "When the process started, since the Unix epoch.",
	"process_num_threads":                  "Threads of the operating system.",
	"process_major_pagefaults_total":       "Page faults that read the disk.",
	"process_minor_pagefaults_total":       "Page faults that did not read the disk.",
	"process_virtual_memory_bytes":         "Virtual memory.",
	"process_virtual_memory_peak_bytes":    "The most virtual memory so far.",
	"process_resident_memory_bytes":        "Resident memory.",
	"process_resident_memory_peak_bytes":   "The most resident memory so far.",
	"process_resident_memory_anon_bytes":   "Resident memory that no file backs.",
	"process_resident_memory_file_bytes":   "Resident memory that maps files.",
	"process_resident_memory_shared_bytes": "Resident memory that is shared.",
}

// described fills in the HELP line that opens each family, which the library leaves blank,
// and leaves out the families that have no description.
func described(exposition string) (text []byte) {
	for family := range strings.SplitSeq(exposition, "# HELP ") {
		if name, rest, _ := strings.Cut(family, "\n"); descriptions[name] != "" {
			text = fmt.Appendf(text, "# HELP %s %s\n%s", name, descriptions[name], rest)
		}
	}
	return text
}
