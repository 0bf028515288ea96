//go:build unix

package server

import (
	"bufio"
	"context"
	"fmt"
	"net"
	"net/http"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/testing/daemon"
)

func TestPromtoolAcceptsTheMetrics(t *testing.T) {
	s := start(t, loaded(t, birds), Options{})
	s.expect(t, 404, "", "GET /nowhere", "")
	text := s.expect(t, 200, "", "GET /metrics", "")
	for name, description := range descriptions {
		if strings.HasPrefix(name, "tms_") && !strings.Contains(text, "# HELP "+name+" "+description+"\n# TYPE "+name) {
			t.Errorf("%s is missing", name)
		}
	}
	promtool := exec.Command(daemon.Program(t, "promtool"), "check", "metrics")
	promtool.Stdin = strings.NewReader(text)
	if said, err := promtool.CombinedOutput(); err != nil {
		t.Errorf("%v: %s", err, said)
	}
}

func TestBehindNginx(t *testing.T) {
	s := start(t, loaded(t, birds), Options{Token: "sesame"})
	proxy := daemon.Nginx(t, "http://"+string(s))
	proxy.Timeout = time.Minute
	request := must(http.NewRequestWithContext(t.Context(), http.MethodGet, "http://kb.example/v1/changes", nil))
	refusal, err := proxy.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	if refusal.Body.Close(); refusal.StatusCode != http.StatusUnauthorized {
		t.Errorf("without the token, the proxy's client gets %s", refusal.Status)
	}
	request.Header.Set("Authorization", "Bearer sesame")
	stream, err := proxy.Do(request)
	if err != nil {
		t.Fatal(err)
	}
	defer stream.Body.Close()
	s.expect(t, 200, "", "POST /v1/transact", "(bird Kiwi)", "Authorization: Bearer sesame")
	for lines := bufio.NewScanner(stream.Body); !strings.Contains(lines.Text(), "(flies Kiwi)"); {
		if !lines.Scan() {
			t.Fatalf("the change did not come through: %v", lines.Err())
		}
	}
}

// cramped gives connections little room for what their clients have not read.
type cramped struct{ net.Listener }

func (l cramped) Accept() (net.Conn, error) {
	conn, err := l.Listener.Accept()
	if err == nil {
		err = conn.(*net.TCPConn).SetWriteBuffer(4 << 10)
	}
	return conn, err
}

func TestAStalledStreamDoesNotHoldUpAShutdown(t *testing.T) {
	ctx, stop := context.WithCancel(t.Context())
	defer stop()
	e, listener, ended := loaded(t, ""), must(net.Listen("tcp", "127.0.0.1:0")), make(chan error, 1)
	go func() { ended <- Serve(ctx, cramped{listener}, e, Options{Timeout: time.Hour}) }()
	conn := must(net.Dial("tcp", listener.Addr().String()))
	defer conn.Close()
	fmt.Fprint(conn, "GET /v1/changes HTTP/1.1\r\nHost: localhost\r\n\r\n")
	lines := bufio.NewReader(conn)
	await := func(line string) {
		for must(lines.ReadString('\n')) != line {
		}
	}
	await("event: ready\n")
	must(e.Apply(t.Context(), tms.Tell("(p $1)", strings.Repeat("x", 2<<20))))
	await("event: change\n") // so the server is in the middle of a write that cannot end
	stop()
	select {
	case err := <-ended:
		if err != nil {
			t.Error(err)
		}
	case <-time.After(time.Minute):
		t.Error("the server waits for its client")
	}
}
