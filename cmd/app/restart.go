package app

import (
	"net"

	"dlmp/cmd/app/config"
)

// checkRestart reads server.toml as the next server would, and keeps the result for it. It tries what can be tried
// while this server runs; [server.runSuccessor] deals with what fails later.
func (s *server) checkRestart() error {
	next, err := s.readConfig(s.process.in)
	if err != nil {
		return err
	}
	if err := checkAuthResource(next, s.process.in.catalog(next)); err != nil && checkAuthResource(s.cfg, s.catalog) == nil {
		return err
	}
	if !s.hasSite {
		if _, err := siteTransport(next); err != nil {
			return err
		}
	}
	next = s.withPorts(next)
	for key, address := range map[string]string{"web.listen": next.Web.Listen, "metrics.listen": next.Metrics.Listen} {
		if port := portOf(address); address == "" || port == portOf(s.web.Addr().String()) || port == portOf(s.metricsAddress) {
			continue
		}
		trial, err := listenTCP(next, key, address)
		if err != nil {
			return err
		}
		_ = trial.Close()
	}
	if err := s.checkUDPPort(next); err != nil {
		return err
	}
	s.next.Store(&next)
	return nil
}

// withPorts names this server's ports where a configuration leaves the choice to the system,
// so that players and open pages find the next server.
func (s *server) withPorts(cfg config.Config) config.Config {
	keep := func(listen *string, bound string) {
		if host, port, _ := net.SplitHostPort(*listen); port == "0" && bound != "" {
			*listen = net.JoinHostPort(host, portOf(bound))
		}
	}
	if cfg.Game.UDPListen == "" && portOf(cfg.Web.Listen) == "0" && s.udp.conn != nil && s.udp.port() != portOf(s.web.Addr().String()) {
		host, _, _ := net.SplitHostPort(cfg.Web.Listen)
		cfg.Game.UDPListen = net.JoinHostPort(host, "0") // the web port's number was taken
	}
	keep(&cfg.Game.UDPListen, s.udp.bound())
	keep(&cfg.Web.Listen, s.web.Addr().String())
	keep(&cfg.Metrics.Listen, s.metricsAddress)
	return cfg
}

// successor returns the server that follows this one, with the given configuration.
func (s *server) successor(cfg config.Config) *server {
	return &server{mode: s.mode, process: s.process, dir: s.dir, restarted: true, cfg: cfg}
}
