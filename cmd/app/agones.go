package app

import (
	"context"
	"crypto/ed25519"
	"errors"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/cmd/app/proxy"
	"dlmp/gameserver"
	"dlmp/gameserver/agones"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/telemetry"
)

// matchServer is a [server] that hosts one ranked match. It reads the server's directory, and writes only to a temporary one.
type matchServer struct {
	*server
	key    ed25519.PrivateKey
	api    *agones.Site
	failed chan error // hears of a listener that stops
}

// serveMatch is dlmp game --agones.
func serveMatch(ctx context.Context, in *invocation) error {
	s := &matchServer{server: &server{mode: mode{hasGame: true}, process: &process{in: in, journal: telemetry.NewJournal(time.Now())}}, failed: make(chan error, 1)}
	defer s.close()
	sidecar, err := agones.NewSidecar(in.variable(agones.PortVariable))
	if err != nil {
		return err
	}
	if err := s.prepare(in); err != nil {
		return err
	}
	s.openLog()
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	go func() {
		select {
		case err := <-s.failed:
			s.log.Error("a listener has stopped", "error", err.Error())
			stop()
		case <-ctx.Done():
		}
	}()
	return agones.Run(ctx, agones.Options{Sidecar: sidecar, Site: s.api, Log: s.log, Host: s.host, BindTimeout: time.Duration(s.cfg.Match.BindTimeout)})
}

// variable returns the last value that the environment gives a name.
func (in *invocation) variable(name string) (value string) {
	for _, entry := range in.Environ {
		if rest, found := strings.CutPrefix(entry, name+"="); found {
			value = rest
		}
	}
	return value
}

// prepare does all that can fail for a mistake of the operator's, so that a server which could host nothing is never ready.
func (s *matchServer) prepare(in *invocation) (err error) {
	if s.cfg, err = config.Load(in.dir, in.Environ); err != nil {
		return err
	}
	s.cfg.Storage.PostgresURL, s.cfg.Web.PublicURL, s.cfg.Game.Addresses, s.cfg.Game.UDPAddress = "", "", nil, ""
	s.catalog, s.lease = in.catalog(s.cfg), control.NewLease()
	if err := s.checkConfig(); err != nil {
		return err
	}
	transport, err := siteTransport(s.cfg)
	if err != nil {
		return err
	}
	s.closers = append(s.closers, transport.CloseIdleConnections)
	if _, s.key, err = ed25519.GenerateKey(nil); err != nil {
		return err
	}
	s.api = agones.NewSite(s.cfg.Site.URL, s.cfg.Matchmaking.APIURL, &http.Client{Transport: transport}, s.key)

	scratch, err := os.MkdirTemp("", "dlmp-match-")
	if err != nil {
		return errors.Join(errors.New("a match server needs a temporary directory; point TMPDIR at one that it can write to"), err)
	}
	s.closers = append(s.closers, func() { _ = os.RemoveAll(scratch) })
	if s.dir, err = datadir.Open(scratch); err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.dir.Close() })
	if s.web, err = bindWeb(s.cfg, s.lease); err != nil {
		return err
	}
	s.closers = append(s.closers, func() { _ = s.web.Close() })
	if s.udp, err = listenUDP(s.cfg, s.web); err == nil && s.udp.problem != "" {
		err = errors.New(s.udp.problem)
	}
	s.closers = append(s.closers, s.udp.close)
	return err
}

func (s *matchServer) checkConfig() error {
	cfg := s.cfg
	switch {
	case cfg.Site.URL == "":
		return cfg.Errorf([]string{"site", "url"}, "a match server needs the public URL of the site whose tokens it trusts")
	case cfg.Matchmaking.APIURL == "":
		return cfg.Errorf([]string{"matchmaking", "api_url"}, "a match server needs the URL of the matchmaking API")
	case cfg.TLS.Mode == config.TLSACME:
		return cfg.Errorf([]string{"tls", "mode"}, `a match server lives too briefly to order a certificate; use "files" with one that covers its host names`)
	case !s.offersDirect() && cfg.Match.WebSocketURL == "" && cfg.Match.RelayRoute == "" && cfg.Match.RelayFile == "":
		return cfg.Errorf([]string{"match", "direct_host"}, "players would have no route; set this and leave UDP on, or set match.websocket_url or a relay route")
	}
	if _, err := checkCertificates(cfg); err != nil {
		return err
	}
	return checkNames(cfg, s.catalog)
}

// host makes and serves the game of a manifest.
func (s *matchServer) host(ctx context.Context, manifest token.Manifest, place agones.GameServer) (agones.Game, link.Route, error) {
	route, err := s.route(place)
	if err != nil {
		return nil, route, err
	}
	s.cfg.Web.PublicURL = s.web.origins[0].String()
	if err := s.web.certify(s.cfg, s.dir); err != nil {
		return nil, route, err
	}
	cfg := s.cfg
	o := gameserver.Options{
		Rules: rules(cfg, s.catalog, s.log), StepRate: cfg.Game.TickRate, Resources: append(slices.Clone(cfg.Match.Resources), manifest.Mode), Key: s.key,
		Origins: s.web.origins, Aliases: s.web.aliases(), ConnectionsPerAddress: cfg.Limits.ConnectionsPerAddress, Exempt: cfg.Limits.Exempts,
		UDP: s.udp.conn, ResumeGrace: time.Duration(cfg.Game.ResumeGrace),
	}
	if route.Direct != nil {
		o.UDPAddress = route.Direct.UDP
	}
	o.Match = &gameserver.MatchRules{MatchTerms: facade.MatchTerms{Manifest: manifest, AbsenceLimit: time.Duration(cfg.Match.AbsenceLimit)}, Site: s.api}
	if o.Scripts.Storage, err = s.openStorage(ctx); err != nil {
		return nil, route, err
	}
	s.game, s.web.suspects = gameserver.New(o), proxy.NewSuspects(cfg.Web.Proxies(), s.log)
	mux := http.NewServeMux()
	s.routeGame(mux)
	s.serveHTTP(s.web, s.web.guard(cfg.Web.Proxies(), s.lease, mux), s.failed)
	return s.game, route, errors.Join(s.secure(ctx, s.failed), s.openMetrics(s.failed))
}
