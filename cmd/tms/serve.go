package main

import (
	"cmp"
	"context"
	"errors"
	"log"
	"net"

	"github.com/spf13/pflag"

	"github.com/tms/tms"
	"github.com/tms/tms/explain"
	"github.com/tms/tms/internal/front/option"
	"github.com/tms/tms/internal/front/server"
	"github.com/tms/tms/profile"
)

const servedSettles = 1000 // the latest, in /v1/profile

type serveFlags struct {
	server.Options
	listen string
	token  tokenFlags
}

func defineServe(fs *pflag.FlagSet) action {
	f := new(serveFlags)
	fs.StringVar(&f.listen, "listen", "127.0.0.1:7420", "listen on `HOST:PORT`; port 0 takes a free one")
	fs.StringVar(&f.token.file, "token-file", "", "require the token in `FILE` of every request")
	fs.StringVar(&f.token.text, "token", "", "require `TOKEN`, which other users can see in the list of processes")
	fs.BoolVar(&f.token.none, "no-token", false, "let every user of this machine, and any proxy on it, read and write")
	fs.StringSliceVar(&f.Hosts, "allow-host", nil, "answer to the host name `NAME` too")
	option.Value(fs, &f.MaxBody, "max-body", option.Size[int64], "`SIZE` of a request's body (default 16MiB)")
	return f.serve
}

func (f *serveFlags) serve(c *call) (err error) {
	if f.Token, err = f.token.given(); err != nil {
		return err
	}
	listener, err := f.bind()
	if err != nil {
		return err
	}
	defer listener.Close()
	if err := c.openToServe(); err != nil {
		return err
	}
	if err := c.engine.Prepare(c.ctx); err != nil {
		return err
	}
	ctx, stop := context.WithCancel(c.untimed)
	defer stop()
	if c.db.given {
		f.Poll, f.Wake = c.db.Announcements(ctx)
	} else {
		c.term.Note("there is no --db, so transactions last only as long as this process")
	}
	f.Past = c.base().Replay
	f.Title, f.Timeout, f.Log = c.title(), c.timeout, log.New(c.term.Console, "", log.LstdFlags)
	if f.Token == "" && !f.token.none {
		var discard func()
		f.Token, discard = issueToken(c.term.Console, listener.Addr().(*net.TCPAddr))
		defer discard()
	}
	c.term.Note("listening on http://" + listener.Addr().String())
	return server.Serve(ctx, listener, c.engine, f.Options)
}

// bind comes before the load, which may be long, so that a wrong address is refused at once.
func (f *serveFlags) bind() (net.Listener, error) {
	host, _, err := net.SplitHostPort(f.listen)
	if err != nil {
		return nil, option.Usagef("--listen takes HOST:PORT, such as 127.0.0.1:7420, not %q", f.listen)
	}
	address, err := net.ResolveTCPAddr("tcp", f.listen)
	if err != nil {
		return nil, option.Usagef("cannot listen on %s: %v", f.listen, err)
	}
	if !address.IP.IsLoopback() && f.token.none {
		return nil, option.Usagef("%v; leave out --no-token, or listen on 127.0.0.1", server.ErrNoToken)
	}
	if host != "" {
		f.Hosts = append(f.Hosts, host)
	}
	listener, err := net.ListenTCP("tcp", address)
	if op, ok := errors.AsType[*net.OpError](err); ok {
		return nil, option.Usagef("cannot listen on %s: %v; name another address with --listen", f.listen, op.Err)
	}
	return listener, err
}

// openToServe sets c.engine, with the profiler on.
func (c *call) openToServe() error {
	if err := c.chooseFiles(); err != nil {
		return err
	}
	if !c.db.given {
		return c.open()
	}
	if err := c.openDatabase(true, c.in.Inputs()...); err != nil {
		return err
	}
	_, warnings, err := c.engine.WhatIf(c.ctx, explain.Options{}) // with no edits, it only says whether failures stand
	c.term.WarnOf(c.ctx, c.engine.View, warnings)
	return err
}

// tuneForServing turns the profiler on, and has even the first long write leave readers alone.
func tuneForServing(o *tms.Options) {
	o.Profile, o.Shared, o.ReloadFiles = cmp.Or(o.Profile, &profile.Options{Recent: servedSettles}), true, true
}
