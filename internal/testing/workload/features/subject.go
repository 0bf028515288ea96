package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"strings"

	"github.com/tms/tms"
	"github.com/tms/tms/internal/front/server"
	"github.com/tms/tms/internal/testing/workload"
)

// subject is one knowledge base as files, as a database, as an engine and behind a server.
type subject struct {
	command, dir, address string
	engine                *tms.Engine
}

// newSubject serves on loopback until ctx ends.
func newSubject(ctx context.Context, command, dir string, w *workload.Workload) (s *subject, err error) {
	s = &subject{command: command, dir: dir}
	for name, text := range map[string]string{
		"facts.edn": w.Source() + "(penguin Opus) (sparrow Jack)\n",
		"rule.edn":  "(settle)" + extraRule + "(settle)(retract " + extraRule + ")\n",
	} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o600); err != nil {
			return nil, err
		}
	}
	if err := s.run(ctx, "load", "facts.edn", "--db", "facts.db"); err != nil {
		return nil, err
	}
	if s.engine, err = s.load(ctx); err != nil {
		return nil, err
	}
	if err := s.engine.Prepare(ctx); err != nil {
		return nil, err
	}
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		return nil, err
	}
	s.address = "http://" + listener.Addr().String()
	go func() {
		if err := server.Serve(ctx, listener, s.engine, server.Options{}); err != nil {
			log.Print(err)
		}
	}()
	return s, nil
}

func (s *subject) load(ctx context.Context) (*tms.Engine, error) {
	e, err := tms.New(tms.Options{})
	if err == nil {
		_, err = e.Load(ctx, tms.File(filepath.Join(s.dir, "facts.edn")))
	}
	return e, err
}

// ways returns a feature's work through the command, the library and the server, each nil if it has none.
func (s *subject) ways(ctx context.Context, f feature) (ways [3]func() error) {
	if f.args != nil {
		ways[0] = func() error { return s.run(ctx, f.args...) }
	}
	if f.call != nil {
		ways[1] = func() error { return f.call(ctx, s) }
	}
	if f.path != "" {
		ways[2] = func() error { return s.request(ctx, f.path, f.bodies) }
	}
	return ways
}

func (s *subject) run(ctx context.Context, args ...string) error {
	var errs strings.Builder
	c := exec.CommandContext(ctx, s.command, args...)
	c.Dir, c.Stdout, c.Stderr = s.dir, io.Discard, &errs
	c.Env = append(os.Environ(), "HOME="+s.dir, "XDG_CACHE_HOME="+s.dir)
	err := c.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); err == nil || ok && exit.ExitCode() == 1 { // 1 is the answer no
		return nil
	}
	return fmt.Errorf("%w: %s", err, errs.String())
}

// request posts each of the bodies in turn, or with none makes one GET.
func (s *subject) request(ctx context.Context, path string, bodies []string) error {
	method := http.MethodPost
	if bodies == nil {
		method, bodies = http.MethodGet, []string{""}
	}
	for _, body := range bodies {
		request, err := http.NewRequestWithContext(ctx, method, s.address+path, strings.NewReader(body))
		if err != nil {
			return err
		}
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, response.Body)
		if err = errors.Join(err, response.Body.Close()); err != nil {
			return err
		}
		if response.StatusCode != http.StatusOK {
			return fmt.Errorf("%s %s: %s", method, path, response.Status)
		}
	}
	return nil
}
