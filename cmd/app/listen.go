package app

import (
	"context"
	"crypto/tls"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"os"
	"slices"
	"strings"
	"syscall"

	"golang.org/x/net/netutil"

	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/proxy"
	"dlmp/gameserver/transport"
)

// maxSockets is how many connections the web port holds at once. Further ones wait in the system's queue.
const maxSockets = 20_000

// socketsPerAddress is how many of those one address may hold for pages and files, beside its game connections.
const socketsPerAddress = 256

// webListener is the one port of the game and the site.
type webListener struct {
	net.Listener
	origins   []*url.URL // the public URL first
	suspects  *proxy.Suspects
	keeper    *certs.Keeper // nil without TLS
	certified chan struct{} // closed after the first attempt to get the certificates
}

func listenWeb(cfg config.Config, dir *datadir.Dir, lease *control.Lease) (*webListener, error) {
	w, err := bindWeb(cfg, lease)
	if err != nil {
		return nil, err
	}
	if err := w.certify(cfg, dir); err != nil {
		return nil, errors.Join(err, w.Close())
	}
	return w, nil
}

// bindWeb takes the port, which is not fit to serve before [webListener.certify].
func bindWeb(cfg config.Config, lease *control.Lease) (*webListener, error) {
	socket, err := listenTCP(cfg, "web.listen", cfg.Web.Listen)
	if err != nil {
		return nil, err
	}
	limited := &fairListener{
		Listener: netutil.LimitListener(transport.Tap(socket), maxSockets), limit: socketsPerAddress + 2*cfg.Limits.ConnectionsPerAddress,
		exempt: func(local, remote netip.Addr) bool {
			return (lease.Held() && local == remote) || cfg.Limits.Exempts(remote) ||
				slices.ContainsFunc(cfg.Web.Proxies(), func(p netip.Prefix) bool { return p.Contains(remote) })
		},
	}
	return &webListener{Listener: limited, origins: cfg.Origins(socket.Addr()), certified: make(chan struct{})}, nil
}

// certify puts TLS on the listener, for its origins.
func (w *webListener) certify(cfg config.Config, dir *datadir.Dir) (err error) {
	if cfg.TLS.Mode == config.TLSOff {
		return nil
	}
	var hosts []string
	for _, origin := range w.origins {
		hosts = append(hosts, origin.Hostname())
	}
	if w.keeper, err = keepCertificates(cfg, dir, hosts); err != nil {
		return err
	}
	w.Listener = tls.NewListener(w.Listener, w.keeper.TLSConfig())
	return nil
}

// listenTCP opens the address that a key, such as "web.listen", has given.
func listenTCP(cfg config.Config, key, address string) (net.Listener, error) {
	listener, err := new(net.ListenConfig).Listen(context.Background(), "tcp", address)
	if err == nil {
		return listener, nil
	}
	why := explainListen(err)
	if isPortInUse(err) {
		why += " with " + key + " or " + config.Variable(key)
	}
	return nil, cfg.Errorf(strings.Split(key, "."), "cannot listen on %s: %s", address, why)
}

func isPortInUse(err error) bool {
	const onWindows = syscall.Errno(10048) // WSAEADDRINUSE
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, onWindows)
}

func portOf(address string) string {
	_, port, _ := net.SplitHostPort(address)
	return port
}

func explainListen(err error) string {
	switch {
	case isPortInUse(err):
		return "the port is in use; stop what uses it, or choose another"
	case errors.Is(err, os.ErrPermission):
		return "permission denied; choose a port above 1023, or give dlmp the right to use a lower one (on Linux, CAP_NET_BIND_SERVICE)"
	}
	if cause := errors.Unwrap(err); cause != nil {
		return cause.Error()
	}
	return err.Error()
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
func (w *webListener) local() netip.AddrPort { return reachedAt(w.Addr().String()) }

func reachedAt(listening string) netip.AddrPort {
	bound, _ := netip.ParseAddrPort(listening)
	if bound.Addr().IsUnspecified() {
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte{127, 0, 0, 1}), bound.Port())
	}
	return bound
}

func (w *webListener) endpoint(botSecret []byte) control.Endpoint {
	endpoint := control.Endpoint{Origin: w.origins[0].String(), Address: w.local().String(), BotSecret: botSecret}
	if w.keeper != nil {
		endpoint.Certificate = w.keeper.Certificate("").Certificate[0]
	}
	return endpoint
}

// guard puts before a handler what depends on how a request has arrived.
func (w *webListener) guard(trusted []netip.Prefix, lease *control.Lease, next http.Handler) http.Handler {
	next = lease.Mark(next)
	if w.keeper == nil { // Bots dial the address that is listened on, which need not be loopback.
		return w.suspects.GuardPlain(lease.Passes, w.suspects.Watch(proxy.Handler(trusted, next)))
	}
	return w.suspects.Watch(proxy.Handler(trusted, w.keeper.Insist(next)))
}
