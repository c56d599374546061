package app

import (
	"context"
	"net/http"
	"net/netip"
	"sync"
	"time"

	"golang.org/x/net/netutil"

	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
)

// maxPlainSockets is how many connections tls.http_listen holds at once.
const maxPlainSockets = 1024

func keepCertificates(cfg config.Config, dir *datadir.Dir, hosts []string) (*certs.Keeper, error) {
	switch cfg.TLS.Mode {
	case config.TLSFiles:
		return keepFiles(cfg)
	case config.TLSACME:
		authority, err := acmeAuthority(cfg)
		if err != nil {
			return nil, err
		}
		return certs.KeepACME(dir, hosts, authority, time.Now())
	}
	return certs.KeepGenerated(dir, hosts, time.Now())
}

func keepFiles(cfg config.Config) (*certs.Keeper, error) {
	host := cfg.PublicURL(nil).Hostname()
	if len(cfg.Web.TrustedProxies) > 0 {
		host = "" // the proxy shows a certificate of its own
	}
	keeper, err := certs.KeepFiles(cfg.TLS.CertFile, cfg.TLS.KeyFile, host)
	if err != nil {
		return nil, cfg.Errorf([]string{"tls", "cert_file"}, "%w", err)
	}
	return keeper, nil
}

func acmeAuthority(cfg config.Config) (authority certs.ACME, err error) {
	authority = certs.ACME{Directory: cfg.TLS.ACMEDirectory, Email: cfg.TLS.ACMEEmail}
	if cfg.TLS.ACMECAFile != "" {
		if authority.Roots, err = certs.Roots(cfg.TLS.ACMECAFile); err != nil {
			return authority, cfg.Errorf([]string{"tls", "acme_ca_file"}, "%w", err)
		}
	}
	return authority, nil
}

// checkCertificates reads the files that the TLS mode needs, and returns what the panel would warn of. It writes and sends nothing.
func checkCertificates(cfg config.Config) (warnings []string, err error) {
	switch cfg.TLS.Mode {
	case config.TLSFiles:
		keeper, err := keepFiles(cfg)
		if err != nil {
			return nil, err
		}
		return keeper.Warnings(time.Now()), nil
	case config.TLSACME:
		_, err = acmeAuthority(cfg)
	}
	return nil, err
}

// secure serves tls.http_listen, and keeps the certificates current. The web port must be served already, as an authority will call it.
func (s *server) secure(ctx context.Context, failed chan<- error) error {
	if s.web.keeper == nil {
		close(s.web.certified)
		return nil
	}
	if address := s.cfg.TLS.HTTPListen; address != "" {
		socket, err := listenTCP(s.cfg, "tls.http_listen", address)
		if err != nil {
			return err
		}
		s.serveHTTP(&fairListener{
			Listener: netutil.LimitListener(socket, maxPlainSockets), limit: maxPlainSockets / 32, exempt: func(_, _ netip.Addr) bool { return false },
		}, s.web.keeper.Challenges(http.HandlerFunc(s.redirectToHTTPS)), failed)
	}
	ctx, stop := context.WithCancel(ctx)
	var keeping sync.WaitGroup
	keeping.Go(func() { s.web.keeper.Run(ctx, s.log, s.web.certified) })
	s.closers = append(s.closers, func() {
		stop()
		keeping.Wait()
	})
	return nil
}

// redirectToHTTPS leads to the public URL, whatever host the request names. A write is refused, so that its sender notices.
func (s *server) redirectToHTTPS(w http.ResponseWriter, r *http.Request) {
	w.Header().Set("Connection", "close")
	target := *s.web.origins[0]
	if r.Method != http.MethodGet && r.Method != http.MethodHead {
		http.Error(w, "Use "+target.String(), http.StatusBadRequest)
		return
	}
	target.Path, target.RawQuery = r.URL.Path, r.URL.RawQuery
	http.Redirect(w, r, target.String(), http.StatusFound)
}
