package gameserver

import (
	"dlmp/authsite/link"
	"dlmp/gameserver/transport/udp"
)

// tunnelsPerConnection leaves room for a player's game and voice, and for both again while it resumes.
const tunnelsPerConnection = 4

// serveUDP serves the UDP socket, if there is one, until stop is called.
func (s *Server) serveUDP() (stop func()) {
	o := s.options
	if o.UDP == nil {
		return func() {}
	}
	listener := udp.Listen(o.UDP, udp.Options{
		Key: o.Key, Exempt: o.Exempt, TunnelsPerAddress: tunnelsPerConnection * o.ConnectionsPerAddress,
		Accept: map[udp.Channel]func(*udp.Tunnel){udp.Voice: s.serveVoiceTunnel},
	})
	s.datagrams.Store(listener)
	return listener.Close
}

// refusedDatagrams counts those that were junk, forged, replayed or past a limit.
func (s *Server) refusedDatagrams() uint64 {
	if listener := s.datagrams.Load(); listener != nil {
		return listener.Dropped()
	}
	return 0
}

// playersByCarrier counts the players who are online. It runs in the step.
func (s *Server) playersByCarrier() map[string]int {
	counts := map[string]int{"ws": 0, "udp": 0, link.Reconnecting: 0}
	for _, p := range s.sim.Core.Roster().Players {
		counts[p.Carrier]++
	}
	return counts
}
