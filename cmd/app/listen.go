package app

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/net/netutil"

	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/proxy"
)

// maxSockets is how many connections the web port holds at once. Further ones wait in the system's queue.
const maxSockets = 20_000

// socketsPerAddress is how many of those one address may hold for pages and files, beside its game connections.
const socketsPerAddress = 256

// webListener is the one port of the game and the site.
type webListener struct {
	net.Listener
	origins     []*url.URL // the public URL first
	suspects    *proxy.Suspects
	certificate []byte // the leaf, or nil without TLS
}

func listenWeb(cfg config.Config, dir *datadir.Dir, lease *control.Lease) (*webListener, error) {
	socket, err := new(net.ListenConfig).Listen(context.Background(), "tcp", cfg.Web.Listen)
	if err != nil {
		return nil, cfg.Errorf([]string{"web", "listen"}, "cannot listen on %s: %s", cfg.Web.Listen, explainListen(err))
	}
	limited := &fairListener{
		Listener: netutil.LimitListener(socket, maxSockets), limit: socketsPerAddress + 2*cfg.Limits.ConnectionsPerAddress,
		exempt: func(local, remote netip.Addr) bool {
			return (lease.Held() && local == remote) || cfg.Limits.Exempts(remote) ||
				slices.ContainsFunc(cfg.Web.Proxies(), func(p netip.Prefix) bool { return p.Contains(remote) })
		},
	}
	w := &webListener{Listener: limited, origins: []*url.URL{cfg.PublicURL(socket.Addr())}}
	for _, address := range cfg.Game.Addresses {
		origin, _ := url.Parse(address) // the configuration has checked it
		w.origins = append(w.origins, origin)
	}
	if cfg.TLS.Mode == config.TLSOff {
		return w, nil
	}
	certificate, err := w.loadCertificate(cfg.TLS, dir)
	if err != nil {
		return nil, errors.Join(err, socket.Close())
	}
	w.certificate = certificate.Certificate[0]
	w.Listener = tls.NewListener(w.Listener, &tls.Config{
		Certificates: []tls.Certificate{certificate}, MinVersion: tls.VersionTLS12, NextProtos: []string{"h2", "http/1.1"},
	})
	return w, nil
}

func explainListen(err error) string {
	switch {
	case errors.Is(err, syscall.EADDRINUSE), strings.Contains(err.Error(), "Only one usage"): // the latter is Windows
		return "the port is in use; stop what uses it, or choose another with web.listen or DLMP_WEB_LISTEN"
	case errors.Is(err, os.ErrPermission):
		return "permission denied; choose a port above 1023"
	}
	if cause := errors.Unwrap(err); cause != nil {
		return cause.Error()
	}
	return err.Error()
}

func (w *webListener) loadCertificate(cfg config.TLS, dir *datadir.Dir) (tls.Certificate, error) {
	if cfg.Mode == config.TLSFiles {
		return certs.FromFiles(cfg.CertFile, cfg.KeyFile)
	}
	var hosts []string
	for _, origin := range w.origins {
		hosts = append(hosts, origin.Hostname())
	}
	return certs.Generated(dir, hosts, time.Now())
}

// aliases returns the other spellings of localhost, when that is the public URL.
func (w *webListener) aliases() []*url.URL {
	public := w.origins[0]
	if public.Hostname() != "localhost" {
		return nil
	}
	port := strings.TrimPrefix(public.Host, "localhost")
	return []*url.URL{{Scheme: public.Scheme, Host: "127.0.0.1" + port}, {Scheme: public.Scheme, Host: "[::1]" + port}}
}

// local returns where a process on this machine reaches the listener.
func (w *webListener) local() netip.AddrPort {
	bound, _ := netip.ParseAddrPort(w.Addr().String())
	if bound.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port())
	}
	return bound
}

func (w *webListener) endpoint(botSecret []byte) control.Endpoint {
	return control.Endpoint{Origin: w.origins[0].String(), Address: w.local().String(), Certificate: w.certificate, BotSecret: botSecret}
}
