package console

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

func (c *Console) voiceCommands() []Command {
	commands := []Command{{
		Name: "voice", Summary: "List who has voice connected, who is speaking and who is muted.", Permission: link.PlayersView, Run: c.listVoices,
	}, {
		Name: "voice-channels", Summary: "List the voice channels, and who is in them.", Permission: link.PlayersView, Run: c.listVoiceChannels,
	}, {
		Name: "voice-mute", Summary: "Silence a player's voice, but not its chat, until voice-unmute or the server's next start.", Permission: link.PlayersMute,
		Args: []Arg{{Name: "player", Kind: Player}, {Name: "reason", Kind: Text, Optional: true}},
		Run: func(call Call) {
			c.moderateVoice(call, "Muted the voice of %s.", func(id world.PlayerID) error { return c.core.StaffMuteVoice(id, Value[string](call, 1)) })
		},
	}, {
		Name: "voice-unmute", Summary: "Lift a voice-mute.", Permission: link.PlayersMute, Args: []Arg{{Name: "player", Kind: Player}},
		Run: func(call Call) { c.moderateVoice(call, "Lifted the voice-mute of %s.", c.core.StaffUnmuteVoice) },
	}}
	for i, command := range commands {
		commands[i].Run = func(call Call) {
			if c.core.HasVoice() {
				command.Run(call)
			} else {
				call.Fail(errors.New("this server has no voice; voice.enabled in server.toml turns it on"))
			}
		}
	}
	return commands
}

func (c *Console) moderateVoice(call Call, done string, act func(world.PlayerID) error) {
	p, _ := c.core.Player(Value[world.PlayerID](call, 0)) // parsing found it online
	err := call.Caller.checkOutranks(p)
	if err == nil {
		err = act(p.ID)
	}
	if err != nil {
		call.Fail(err)
		return
	}
	call.Done(done, p.Name)
}

type voiceRow struct {
	ID        world.PlayerID    `json:"id"`
	Name      string            `json:"name"`
	Connected bool              `json:"connected"`
	Speaking  bool              `json:"speaking"`
	MutedBy   string            `json:"muted_by"` // "staff", "game" or ""
	Reason    string            `json:"reason"`
	Range     float64           `json:"range"`
	Channels  []voice.ChannelID `json:"channels"`
	TalksOn   voice.ChannelID   `json:"talks_on"` // 0 for none
}

var muters = map[protocol.Silence]string{protocol.SilencedByStaff: "staff", protocol.SilencedByGame: "game"}

func (c *Console) listVoices(call Call) {
	rows, data := [][]any{{"ID", "NAME", "VOICE", "RANGE", "TALKS ON", "MUTED BY"}}, []voiceRow{}
	for _, id := range c.core.Online() {
		p, _ := c.core.Player(id)
		v, _ := c.core.Voice(id)
		data = append(data, voiceRow{id, p.Name, v.Connected, v.Speaking, muters[v.Silence], v.Reason, v.Range, append([]voice.ChannelID{}, v.Channels...), v.Talk})
		state, talk, mute := "not connected", "-", cmp.Or(muters[v.Silence], "-")
		if v.Speaking {
			state = "speaking"
		} else if v.Connected {
			state = "connected"
		}
		if v.Talk != 0 {
			talk = fmt.Sprintf("channel %d", v.Talk)
		}
		if v.Reason != "" {
			mute += ": " + v.Reason
		}
		rows = append(rows, []any{id, p.Name, state, fmt.Sprintf("%g m", v.Range), talk, mute})
	}
	call.list(rows, data, "Nobody is online.")
}

func (c *Console) listVoiceChannels(call Call) {
	rows, data := [][]any{{"ID", "RESOURCE", "LABEL", "MEMBERS"}}, []map[string]any{}
	for _, channel := range c.core.VoiceChannels() {
		members, _ := c.core.VoiceMembers(channel.ID)
		names := make([]string, len(members))
		for i, id := range members {
			p, _ := c.core.Player(id)
			names[i] = p.Name
		}
		rows = append(rows, []any{channel.ID, channel.Resource, channel.Label, cmp.Or(strings.Join(names, ", "), "-")})
		data = append(data, map[string]any{"id": channel.ID, "resource": channel.Resource, "label": channel.Label, "aloud": channel.Aloud, "members": names})
	}
	call.list(rows, data, "There are no voice channels.")
}
