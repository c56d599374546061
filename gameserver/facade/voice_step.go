package facade

import (
	"slices"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
)

// ticketInterval is the least time between a player's tickets. A request that comes sooner waits.
const ticketInterval = time.Second

// Talks says to whom a player speaks while an action's key is down.
type Talks string

// The ways to talk. An action that does not talk has the empty one.
const (
	TalksNear    Talks = "near"
	TalksChannel Talks = "channel"
)

func talkKeys(actions []Action) (keys []protocol.TalkKey) {
	for _, a := range actions {
		if a.Talks != "" {
			keys = append(keys, protocol.TalkKey{Action: a.Info.Name, OnChannel: a.Talks == TalksChannel})
		}
	}
	return keys
}

// updateTalkKeys follows every change of the actions.
func (c *Core) updateTalkKeys() {
	if keys := talkKeys(c.actions); !slices.Equal(keys, c.voices.keys) {
		c.voices.keys = keys
		for _, p := range c.world.Players() {
			c.voiceChanged(c.sessions[p.ID])
		}
	}
}

func (c *Core) admitVoice(s *session) {
	s.voice = speaker{line: voice.NewLine(s.id, s.login.Name), ticketAt: c.now - voice.TicketLife}
	c.voiceChanged(s)
}

// endVoice is the removal path's part in voice. It does not wait for the next table.
func (c *Core) endVoice(s *session) {
	s.voice.line.End()
	if c.HasVoice() {
		c.options.Switchboard.Forget(s.voice.line)
	}
	for _, id := range s.voice.channels {
		c.leaveVoiceChannel(s, c.voices.channels[id])
	}
}

// requestTicket ignores a client that has not been told of voice.
func (c *Core) requestTicket(s *session) {
	if !c.HasVoice() || !s.offersVoice() {
		return
	}
	if s.voice.requested = true; !s.voice.routed {
		s.voice.routed = true
		c.voices.routed = append(c.voices.routed, s)
	}
}

// noticeSpeakers turns each line's count of frames into events, so that no frame need queue anything for the step.
func (c *Core) noticeSpeakers() {
	for _, s := range c.voices.routed {
		v, speaking := &s.voice, true
		if frames := v.line.Frames(); frames != v.frames {
			v.frames, v.spokeAt = frames, c.now
		} else {
			speaking = v.speaking && c.now-v.spokeAt < voice.BurstGap
		}
		if speaking != v.speaking && s.phase == playing {
			v.speaking = speaking
			c.Post(SpeakingChanged{s.id, speaking})
		}
	}
}

// publishVoice follows replication, so that the table has the places that clients have been told.
// A line is in it from its ticket on, so a connection is routed as soon as it is ready.
func (c *Core) publishVoice() {
	v := &c.voices
	for _, s := range v.stale {
		if s.voice.stale = false; s.phase == playing {
			s.peer.Send(c.voiceState(s))
		}
	}
	if v.stale = nil; len(v.routed) == 0 {
		return
	}
	v.routed = slices.DeleteFunc(v.routed, func(s *session) bool {
		p := &s.voice
		p.routed = s.phase == playing && (p.line.Connected() || p.requested || p.speaking || c.now-p.ticketAt < voice.TicketLife+ticketInterval)
		return !p.routed
	})
	table := &voice.Table{Routes: make([]voice.Route, len(v.routed))}
	for _, key := range v.keys {
		table.Near, table.OnChannel = table.Near || !key.OnChannel, table.OnChannel || key.OnChannel
	}
	for i, s := range v.routed {
		table.Routes[i] = c.route(s)
		if s.voice.requested && c.now-s.voice.ticketAt >= ticketInterval {
			s.voice.requested, s.voice.ticketAt = false, c.now
			s.peer.Send(&protocol.VoiceTicket{Ticket: c.options.Switchboard.Ticket(s.voice.line), Valid: millis(voice.TicketLife), Path: protocol.VoicePath})
		}
	}
	c.options.Switchboard.Publish(table)
}

func (c *Core) route(s *session) voice.Route {
	r := voice.Route{
		Line: s.voice.line, Spawned: s.body.Spawned(), Scope: s.body.Scope, Position: s.body.Pose.Position, Range: c.reach(s), Channels: s.voice.channels,
	}
	if talk := s.voice.talk; talk != nil {
		r.Talk, r.Aloud = talk.ID, talk.Aloud
	}
	return r
}

func (c *Core) voiceState(s *session) *protocol.VoiceState {
	r := c.route(s)
	silence, reason := c.silence(s)
	m := &protocol.VoiceState{Silence: silence, Reason: protocol.Line(reason, protocol.MaxText), Range: float32(r.Range), Talk: uint32(r.Talk), Keys: c.voices.keys}
	for _, id := range r.Channels {
		m.Channels = append(m.Channels, protocol.VoiceChannel{ID: uint32(id), Label: c.voices.channels[id].Label})
	}
	return m
}
