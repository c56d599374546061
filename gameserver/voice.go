package gameserver

import (
	"net/http"
	"slices"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
	"dlmp/gameserver/transport/udp"
	"dlmp/gameserver/voice"
)

var _ facade.Capable = (*transport.Conn)(nil)

// openVoice gives the rules a relay. It returns the handler of its WebSocket, and what clients are told of it, if anything.
func (s *Server) openVoice(rules *Rules) (http.Handler, *protocol.VoiceInfo) {
	o := s.options
	s.voice = voice.NewRelay(voice.Options{
		Origins: slices.Concat(o.Origins, o.Aliases), Exempt: o.Exempt,
		SocketsPerAddress: 2 * o.ConnectionsPerAddress, // each player's, and the one that replaces it
	})
	if rules.switchboard = s.voice; rules.VoiceRange <= 0 {
		s.voice.Close()
		return http.NotFoundHandler(), nil
	}
	return s.voice, &protocol.VoiceInfo{WebSocket: protocol.VoicePath, Range: min(rules.VoiceRange, rules.ViewDistance)}
}

// serveVoiceTunnel takes a voice connection over UDP.
func (s *Server) serveVoiceTunnel(t *udp.Tunnel) { s.voice.Serve(t, t.Address()) }
