package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/preview"
	"dlmp/cmd/app/watch"
	"dlmp/gameserver/script/resource"
)

type previewCommand struct {
	Resource string `arg:"" optional:"" help:"The resource to show first, which may be a bundled one."`
	Listen   string `default:"127.0.0.1:0" placeholder:"ADDRESS" help:"A loopback address and port. The default is a free port."`
}

func (c previewCommand) Run(ctx context.Context, in *invocation) error {
	if err := in.needDirectory(); err != nil {
		return err
	}
	cfg := config.Default() // no setting reaches a view without Lua
	catalog := in.catalog(cfg)
	if err := c.checkResource(catalog); err != nil {
		return err
	}
	listener, err := c.listen(ctx)
	if err != nil {
		return err
	}
	defer listener.Close()
	log, flush := newLog(cfg.Log, in.Stderr)
	defer flush()
	watcher, err := watch.New(catalog.Dir, log)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}

	var running sync.WaitGroup
	defer running.Wait()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	handler := preview.New(catalog, listener.Addr().String())
	note := "There is no folder " + catalog.Dir + ", so it shows the bundled resources alone."
	if watcher != nil {
		note = "Saved files in " + catalog.Dir + " show at once."
		running.Go(func() { watcher.Run(ctx, handler.Reload) })
	}
	server := &http.Server{Handler: handler, ReadHeaderTimeout: 10 * time.Second, BaseContext: func(net.Listener) context.Context { return ctx }}
	context.AfterFunc(ctx, func() { _ = server.Close() })

	address := "http://" + listener.Addr().String() + "/"
	if c.Resource != "" {
		address += "#" + c.Resource
	}
	in.print(fmt.Sprintf("The preview is at %s\n%s", address, note), map[string]string{"url": address})
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}

// checkResource lets a resource through that does not load, since the page shows why.
func (c previewCommand) checkResource(catalog *resource.Catalog) error {
	if c.Resource == "" {
		return nil
	}
	if err := catalog.With(c.Resource, func(fs.FS) error { return nil }); err != nil {
		return err
	}
	if r, err := catalog.Load(c.Resource); err == nil && len(r.Views)+len(r.Pages) == 0 {
		return fmt.Errorf("%s has no view; declare one as [views.NAME] in its %s", c.Resource, resource.ManifestName)
	}
	return nil
}

func (c previewCommand) listen(ctx context.Context) (net.Listener, error) {
	host, port, err := net.SplitHostPort(c.Listen)
	if host == "localhost" {
		host = "127.0.0.1"
	}
	if ip, _ := netip.ParseAddr(host); err != nil || !ip.IsLoopback() {
		return nil, fmt.Errorf("--listen %s: the preview has no login, so give a loopback address and a port, such as 127.0.0.1:8090", c.Listen)
	}
	listener, err := new(net.ListenConfig).Listen(ctx, "tcp", net.JoinHostPort(host, port))
	if err != nil {
		return nil, fmt.Errorf("--listen %s: %w; leave it out to get a free port", c.Listen, err)
	}
	return listener, nil
}
