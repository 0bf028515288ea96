package server

import (
	"bytes"
	"cmp"
	"fmt"
	"net/http"
	"time"

	"github.com/VictoriaMetrics/metrics"

	"github.com/tms/tms/profile"
)

// meters count what the server does. What the engine does is read from it at each scrape.
type meters struct {
	set      *metrics.Set
	streams  *metrics.Gauge
	unrouted *routeMeter
}

type routeMeter struct {
	path    string
	ok      *metrics.Counter
	seconds *metrics.PrometheusHistogram
}

func (m *meters) init() {
	metrics.ExposeMetadata(true)
	m.set = metrics.NewSet()
	m.streams, m.unrouted = m.set.NewGauge("tms_change_streams", nil), m.forRoute("other")
}

func (m *meters) requests(path string, status int) *metrics.Counter {
	return m.set.GetOrCreateCounter(fmt.Sprintf(`tms_http_requests_total{route=%q,code="%d"}`, path, status))
}

func (m *meters) forRoute(path string) *routeMeter {
	name := fmt.Sprintf("tms_http_request_duration_seconds{route=%q}", path)
	return &routeMeter{path, m.requests(path, http.StatusOK), m.set.NewPrometheusHistogramExt(name, metrics.ExponentialBuckets(1e-4, 10, 6))}
}

func (m *meters) observe(r *route, status int, start time.Time) {
	meter := m.unrouted
	if r != nil {
		meter = r.meter
	}
	if meter.seconds.UpdateDuration(start); cmp.Or(status, http.StatusOK) == http.StatusOK {
		meter.ok.Inc()
	} else {
		m.requests(meter.path, status).Inc()
	}
}

func (s *server) metrics(x *exchange) error {
	summary, err := s.engine.Summary(x.ctx)
	if err != nil {
		return err
	}
	now, following := metrics.NewSet(), 1
	if s.adrift.Load() {
		following = 0
	}
	for name, n := range map[string]int{
		"tms_transaction": int(summary.Version), "tms_beliefs": summary.Beliefs, "tms_defeated": summary.Defeated,
		"tms_dilemmas": summary.Dilemmas, "tms_conflicts": summary.Conflicts, "tms_failures": summary.Failures, "tms_up_to_date": following,
	} {
		now.NewGauge(name, nil).Set(float64(n))
	}
	if report := s.engine.Profile(); report != nil {
		now.NewCounter("tms_settles_total").Set(uint64(report.Time.Count))
		for centre, nanos := range report.Run {
			now.NewFloatCounter(fmt.Sprintf("tms_centre_seconds_total{centre=%q}", profile.Centre(centre))).Set(time.Duration(nanos).Seconds())
		}
	}
	var text bytes.Buffer
	now.WritePrometheus(&text)
	s.meters.set.WritePrometheus(&text)
	metrics.WriteProcMetrics(&text)
	x.setType("text/plain; version=0.0.4; charset=utf-8")
	_, err = text.WriteTo(x)
	return err
}
