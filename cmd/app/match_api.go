package app

import (
	"context"
	"net/http"
	"time"

	"dlmp/authsite/matchmaking/api"
	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/proxy"
)

// matchFolder is where in data/ dlmp match keeps certificates, apart from those of a server in the same directory.
const matchFolder = "match"

// openAPI serves the API on web.listen.
func (r *roles) openAPI(ctx context.Context, failed chan<- error) error {
	r.lease = control.NewLease() // which nobody can take, as there is no console
	r.closers = append(r.closers, r.lease.Close)
	if err := r.listen(); err != nil {
		return err
	}
	r.closers = append(r.closers, func() { _ = r.web.Close() })
	r.web.suspects = proxy.NewSuspects(r.cfg.Web.Proxies(), r.log)

	role := api.New(api.Options{Store: r.record, Site: r.siteDB, Issuer: r.cfg.Site.URL, Presence: r.cache, Exempt: r.cfg.Limits.Exempts, Log: r.log.With("role", apiRole)})
	r.add(apiRole, role.Run, role.Collectors()...)
	mux := http.NewServeMux()
	mux.Handle(api.Prefix+"/", role)
	mux.HandleFunc("GET /healthz", healthy)
	r.serveHTTP(r.web, r.web.guard(r.cfg.Web.Proxies(), r.lease, mux), failed)
	if err := r.secure(ctx, failed); err != nil {
		return err
	}
	select {
	case <-r.web.certified:
	case <-ctx.Done():
	}
	r.links["url"], r.links["listen"] = r.cfg.Matchmaking.APIURL, r.web.Addr().String()
	if r.web.keeper != nil {
		r.notes = append(r.notes, r.web.keeper.Warnings(time.Now())...)
	}
	if port := portOf(r.web.Addr().String()); len(r.cfg.Web.TrustedProxies) == 0 && r.web.origins[0].Port() != "" && r.web.origins[0].Port() != port {
		r.notes = append(r.notes, "matchmaking.api_url has another port than web.listen, which has "+port+". That is right only if something forwards it.")
	}
	return nil
}

// listen touches the directory only for a certificate that must be kept.
func (r *roles) listen() (err error) {
	if mode := r.cfg.TLS.Mode; mode == config.TLSGenerated || mode == config.TLSACME {
		if r.dir, err = r.shareFolder(); err != nil {
			return err
		}
		defer r.dir.Close()
		if mode == config.TLSGenerated {
			r.links["certificate"] = r.dir.Path(certs.GeneratedFile)
		}
	}
	r.web, err = listenWeb(r.cfg, r.dir, r.lease)
	return err
}

func (r *roles) shareFolder() (*datadir.Dir, error) {
	dir, err := datadir.Share(r.in.dir, matchFolder)
	if err != nil {
		return nil, r.cfg.Errorf([]string{"tls", "mode"}, `%q keeps its certificate in the directory, which "files" and "off" do not: %w`, r.cfg.TLS.Mode, err)
	}
	return dir, nil
}
