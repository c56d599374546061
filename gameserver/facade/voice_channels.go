package facade

import (
	"fmt"
	"maps"
	"slices"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// MaxVoiceChannels is how many channels one resource may have.
const MaxVoiceChannels = 4096

// VoiceChannel is a group whose members hear one another wherever they are.
type VoiceChannel struct {
	ID       voice.ChannelID
	Resource string
	Label    string
	Aloud    bool // those near a speaker hear it too
}

type voiceChannel struct {
	VoiceChannel
	members map[world.PlayerID]*session
}

// CreateVoiceChannel adds a channel, which lasts until it is removed or its resource stops.
func (c *Core) CreateVoiceChannel(resource, label string, aloud bool) (voice.ChannelID, error) {
	v := &c.voices
	if label = protocol.Line(label, protocol.MaxLabel); label == "" {
		return 0, fmt.Errorf("a voice channel needs a label, such as %q", "Red team")
	}
	if v.owned[resource] >= MaxVoiceChannels {
		return 0, fmt.Errorf("%s already has %d voice channels", resource, MaxVoiceChannels)
	}
	v.lastChannel++
	v.owned[resource]++
	v.channels[v.lastChannel] = &voiceChannel{VoiceChannel{v.lastChannel, resource, label, aloud}, map[world.PlayerID]*session{}}
	return v.lastChannel, nil
}

func (c *Core) voiceChannel(id voice.ChannelID) (*voiceChannel, error) {
	switch channel := c.voices.channels[id]; {
	case channel != nil:
		return channel, nil
	case id >= 1 && id <= c.voices.lastChannel:
		return nil, fmt.Errorf("voice channel %d has been removed", id)
	}
	return nil, fmt.Errorf("there is no voice channel %d", id)
}

// RemoveVoiceChannel takes every member out of a channel, and ends it.
func (c *Core) RemoveVoiceChannel(id voice.ChannelID) error {
	channel, err := c.voiceChannel(id)
	if err != nil {
		return err
	}
	for _, s := range channel.members {
		c.leaveVoiceChannel(s, channel)
	}
	delete(c.voices.channels, id)
	c.voices.owned[channel.Resource]--
	return nil
}

// VoiceChannels returns every channel, oldest first.
func (c *Core) VoiceChannels() (all []VoiceChannel) {
	for _, id := range slices.Sorted(maps.Keys(c.voices.channels)) {
		all = append(all, c.voices.channels[id].VoiceChannel)
	}
	return all
}

// VoiceMembers returns who is in a channel, in the order of their ids.
func (c *Core) VoiceMembers(id voice.ChannelID) ([]world.PlayerID, error) {
	channel, err := c.voiceChannel(id)
	if err != nil {
		return nil, err
	}
	return slices.Sorted(maps.Keys(channel.members)), nil
}

func (c *Core) withVoiceChannel(player world.PlayerID, id voice.ChannelID, f func(*session, *voiceChannel) error) error {
	s, err := c.player(player)
	if err != nil {
		return err
	}
	channel, err := c.voiceChannel(id)
	if err != nil || s.phase != playing { // one who is leaving is in no channel, and stays so
		return err
	}
	return f(s, channel)
}

// JoinVoiceChannel has a player hear a channel.
func (c *Core) JoinVoiceChannel(player world.PlayerID, id voice.ChannelID) error {
	return c.withVoiceChannel(player, id, func(s *session, channel *voiceChannel) error {
		switch {
		case channel.members[player] != nil:
			return nil
		case len(s.voice.channels) >= protocol.MaxVoiceChannels:
			return fmt.Errorf("player %d is already in %d voice channels", player, protocol.MaxVoiceChannels)
		}
		channel.members[player], s.voice.channels = s, append(slices.Clone(s.voice.channels), id)
		c.voiceChanged(s)
		return nil
	})
}

// LeaveVoiceChannel takes a player out of a channel, if it is in it.
func (c *Core) LeaveVoiceChannel(player world.PlayerID, id voice.ChannelID) error {
	return c.withVoiceChannel(player, id, func(s *session, channel *voiceChannel) error {
		if channel.members[player] != nil {
			c.leaveVoiceChannel(s, channel)
		}
		return nil
	})
}

func (c *Core) leaveVoiceChannel(s *session, channel *voiceChannel) {
	delete(channel.members, s.id)
	s.voice.channels = slices.DeleteFunc(slices.Clone(s.voice.channels), func(id voice.ChannelID) bool { return id == channel.ID })
	if s.voice.talk == channel {
		s.voice.talk = nil
	}
	c.voiceChanged(s)
}

// TalkOn chooses the one of a player's channels on which it talks, or none for 0.
func (c *Core) TalkOn(player world.PlayerID, id voice.ChannelID) error {
	choose := func(s *session, channel *voiceChannel) error {
		if channel != nil && channel.members[player] == nil {
			return fmt.Errorf("player %d has not joined voice channel %d", player, id)
		}
		if s.voice.talk != channel {
			s.voice.talk = channel
			c.voiceChanged(s)
		}
		return nil
	}
	if id != 0 {
		return c.withVoiceChannel(player, id, choose)
	}
	s, err := c.player(player)
	if err != nil {
		return err
	}
	return choose(s, nil)
}
