package client

import (
	"slices"

	"dlmp/gameserver/protocol"
)

// VoiceState is what the server has said of this player's voice.
type VoiceState struct {
	Available bool    // the server has voice
	MutedBy   string  // "staff" or "game"; empty while the player may speak
	Reason    string  // of the mute, for the player to read; may be empty
	Range     float64 // how far the voice carries, in metres
	Channels  []VoiceChannel
	TalksOn   uint32 // the id of one of the channels, or 0
	Keys      []TalkKey
}

// VoiceChannel is a group that the player hears wherever its members are.
type VoiceChannel struct {
	ID    uint32
	Label string
}

// TalkKey is an action during which a client with a microphone speaks.
type TalkKey struct {
	Action    string
	OnChannel bool
}

func (s VoiceState) clone() VoiceState {
	s.Channels, s.Keys = slices.Clone(s.Channels), slices.Clone(s.Keys)
	return s
}

func voiceStateOf(m *protocol.VoiceState) VoiceState {
	s := VoiceState{Available: true, Reason: m.Reason, Range: float64(m.Range), TalksOn: m.Talk}
	if m.Silence == protocol.SilencedByStaff {
		s.MutedBy = "staff"
	} else if m.Silence != protocol.NotSilenced {
		s.MutedBy = "game"
	}
	for _, channel := range m.Channels {
		s.Channels = append(s.Channels, VoiceChannel(channel))
	}
	for _, key := range m.Keys {
		s.Keys = append(s.Keys, TalkKey(key))
	}
	return s
}

// nameOf returns "" for a player who is not in view.
func (c *Client) nameOf(id uint32) string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if o := c.game.other(id); o != nil {
		return o.name
	}
	return ""
}
