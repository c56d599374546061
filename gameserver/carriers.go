package gameserver

import (
	"dlmp/authsite/link"
	"dlmp/gameserver/transport/udp"
)

// spareTunnels are allowed to an address beyond one for each player's game and voice, for resumes and for telling why one more is refused.
const spareTunnels = 8

// serveUDP serves the UDP socket, if there is one, until stop is called.
func (s *Server) serveUDP() (stop func()) {
	o := s.options
	if o.UDP == nil {
		return func() {}
	}
	listener := udp.Listen(o.UDP, udp.Options{
		Key: o.Key, Exempt: o.Exempt, TunnelsPerAddress: 2*o.ConnectionsPerAddress + spareTunnels,
		Accept: map[udp.Channel]func(*udp.Tunnel){udp.Game: s.listener.ServeTunnel, udp.Voice: s.serveVoiceTunnel},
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

// playersByCarrier counts the players of the last roster. It runs in the step.
func (s *Server) playersByCarrier() map[string]int {
	counts := map[string]int{"ws": 0, "udp": 0, link.Reconnecting: 0}
	for _, p := range s.roster.Players {
		counts[p.Carrier]++
	}
	return counts
}
