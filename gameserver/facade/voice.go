package facade

import (
	"cmp"
	"fmt"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// Switchboard carries voice, away from the step. No method waits for a socket or a frame.
type Switchboard interface {
	Publish(*voice.Table)
	Ticket(*voice.Line) protocol.Token
	Forget(*voice.Line)
}

// Capable is a [Peer] whose client may have optional features. Any other has none.
type Capable interface {
	Capabilities() protocol.Capabilities
}

// SpeakingChanged is a player who has begun to speak, or has been silent for a moment. None follows [SessionEnded].
type SpeakingChanged struct {
	Player   world.PlayerID
	Speaking bool
}

// voices is the game's part of voice.
type voices struct {
	channels    map[voice.ChannelID]*voiceChannel
	lastChannel voice.ChannelID
	owned       map[string]int    // how many channels each resource has
	staffMutes  map[string]string // reasons by account, so that joining again lifts none
	keys        []protocol.TalkKey

	routed []*session // those with a connection, a ticket or a request for one
	stale  []*session // those whose client has yet to be told of a change
}

// speaker is an admitted player's part of voice. It is kept up also for one who cannot use it, so that resources need not ask.
type speaker struct {
	line      *voice.Line
	channels  []voice.ChannelID // replaced and never changed, since tables share it
	talk      *voiceChannel
	mutes     []voiceMute // oldest first
	reach     float64     // holds while reachBy is not empty
	reachBy   string      // the resource that set it
	stale     bool
	routed    bool
	requested bool          // a ticket is owed
	ticketAt  time.Duration // of the last ticket
	frames    uint64        // the line's count at spokeAt
	spokeAt   time.Duration
	speaking  bool
}

type voiceMute struct{ resource, reason string }

// Voice is a copy of what the server knows of a player's voice.
type Voice struct {
	Connected, Speaking bool
	Silence             protocol.Silence
	Reason              string
	Range               float64
	Channels            []voice.ChannelID
	Talk                voice.ChannelID
}

// HasVoice reports whether the server carries voice.
func (c *Core) HasVoice() bool { return c.options.Switchboard != nil && c.options.VoiceRange > 0 }

// Voice describes an admitted player's voice.
func (c *Core) Voice(id world.PlayerID) (Voice, error) {
	s, err := c.player(id)
	if err != nil {
		return Voice{}, err
	}
	v := Voice{Connected: s.voice.line.Connected(), Speaking: s.voice.speaking, Range: c.reach(s), Channels: slices.Clone(s.voice.channels)}
	if v.Silence, v.Reason = c.silence(s); s.voice.talk != nil {
		v.Talk = s.voice.talk.ID
	}
	return v, nil
}

// reach is within the view distance, so that a voice never tells of someone who cannot be seen.
func (c *Core) reach(s *session) float64 {
	if s.voice.reachBy == "" {
		return min(c.options.VoiceRange, c.options.ViewDistance)
	}
	return min(s.voice.reach, c.options.ViewDistance)
}

func (c *Core) silence(s *session) (protocol.Silence, string) {
	if m := s.standing.Mute; m != nil {
		return protocol.SilencedByStaff, m.Reason
	}
	if reason, muted := c.voices.staffMutes[s.login.Account]; muted {
		return protocol.SilencedByStaff, reason
	}
	if n := len(s.voice.mutes); n > 0 {
		return protocol.SilencedByGame, s.voice.mutes[n-1].reason
	}
	return protocol.NotSilenced, ""
}

// voiceChanged applies a mute at once, and has the client told at the end of the step.
func (c *Core) voiceChanged(s *session) {
	silence, _ := c.silence(s)
	s.voice.line.SetMuted(silence != protocol.NotSilenced)
	if !s.voice.stale && c.HasVoice() && s.offersVoice() {
		s.voice.stale = true
		c.voices.stale = append(c.voices.stale, s)
	}
}

func (s *session) offersVoice() bool {
	capable, is := s.peer.(Capable)
	return is && capable.Capabilities()&protocol.CapabilityVoice != 0
}

// SetVoiceRange says how far a player's voice carries, until the resource stops. Nil brings back the server's range.
func (c *Core) SetVoiceRange(id world.PlayerID, resource string, metres *float64) error {
	s, err := c.player(id)
	if err != nil {
		return err
	}
	was := c.reach(s)
	if s.voice.reachBy = ""; metres != nil {
		s.voice.reach, s.voice.reachBy = *metres, resource
	}
	if c.reach(s) != was {
		c.voiceChanged(s)
	}
	return nil
}

// MuteVoice silences a player until the same resource lifts that or stops.
func (c *Core) MuteVoice(id world.PlayerID, resource, reason string) error {
	s, err := c.player(id)
	if mute := (voiceMute{resource, protocol.Line(reason, protocol.MaxText)}); err == nil && !slices.Contains(s.voice.mutes, mute) {
		c.unmuteVoice(s, resource)
		s.voice.mutes = append(s.voice.mutes, mute)
		c.voiceChanged(s)
	}
	return err
}

// UnmuteVoice lifts a resource's own mute, if it has one.
func (c *Core) UnmuteVoice(id world.PlayerID, resource string) error {
	s, err := c.player(id)
	if err == nil {
		c.unmuteVoice(s, resource)
	}
	return err
}

func (c *Core) unmuteVoice(s *session, resource string) {
	if i := slices.IndexFunc(s.voice.mutes, func(m voiceMute) bool { return m.resource == resource }); i >= 0 {
		s.voice.mutes = slices.Delete(s.voice.mutes, i, i+1)
		c.voiceChanged(s)
	}
}

// StaffMuteVoice silences a player's account until [Core.StaffUnmuteVoice], or until the server stops.
func (c *Core) StaffMuteVoice(id world.PlayerID, reason string) error {
	s, err := c.player(id)
	if err == nil {
		c.voices.staffMutes[s.login.Account] = cmp.Or(protocol.Line(reason, protocol.MaxText), "No reason was given.")
		c.voiceChanged(s)
	}
	return err
}

// StaffUnmuteVoice lifts what [Core.StaffMuteVoice] did. Its error names whoever else holds the player silent.
func (c *Core) StaffUnmuteVoice(id world.PlayerID) error {
	s, err := c.player(id)
	if err != nil {
		return err
	}
	_, muted := c.voices.staffMutes[s.login.Account]
	switch {
	case muted:
		delete(c.voices.staffMutes, s.login.Account)
		c.voiceChanged(s)
		return nil
	case s.standing.Mute != nil:
		return fmt.Errorf("%s is muted by the site; lift that on the player's page in the panel", s.login.Name)
	case len(s.voice.mutes) > 0:
		return fmt.Errorf("%s is muted by the resource %s, which alone can lift that", s.login.Name, s.voice.mutes[0].resource)
	}
	return fmt.Errorf("%s is not muted", s.login.Name)
}

// releaseVoice frees a stopped resource's channels, mutes and ranges.
func (c *Core) releaseVoice(resource string) {
	for _, channel := range c.VoiceChannels() {
		if channel.Resource == resource {
			_ = c.RemoveVoiceChannel(channel.ID)
		}
	}
	for _, p := range c.world.Players() {
		s := c.sessions[p.ID]
		if c.unmuteVoice(s, resource); s.voice.reachBy == resource {
			_ = c.SetVoiceRange(p.ID, resource, nil)
		}
	}
}
