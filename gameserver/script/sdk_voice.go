package script

import (
	"math"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/voice"
)

var (
	speakingChangedEvent = coreEvent{
		name: "speaking_changed", params: fields{playerParam, {Name: "speaking", Type: binding.Boolean}},
		doc: "A player began to speak, or has been silent for 0.3 s. What a muted player says does not count, and one who leaves while speaking gets only `player_left`.",
	}

	channelType  = binding.Named("dlmp.VoiceChannel", "The id of a voice channel. It is never reused while the server runs.", binding.Whole[voice.ChannelID](1, math.MaxUint32))
	channelParam = need("channel", channelType, "")

	channelOptionsType = binding.Record("dlmp.VoiceChannelOptions", "A voice channel.",
		option("aloud", binding.Boolean, "Those near a speaker hear it too, as with a hand-held radio. False by default."))

	voiceStateType = binding.Record("dlmp.VoiceState", "A player's voice.",
		need("connected", binding.Boolean, "Its client can speak and hear."),
		need("speaking", binding.Boolean, ""),
		need("muted", binding.Boolean, "By staff, or by any resource."),
		option("reason", binding.String, "Of the mute, as the player is shown it."),
		need("range", binding.Number, "In metres."),
		need("channels", binding.List(channelType), "In the order of joining."),
		option("talks_on", channelType, ""))
)

func channelArg(a args, i int) voice.ChannelID { return binding.Get[voice.ChannelID](a, i) }

func voiceModule() module {
	return module{
		Name: "voice", Doc: "Who hears whom. All of it also works on a server without voice, where nobody is heard. See [voice](voice.md).",
		Functions: append(speakerFunctions(), channelFunctions()...),
	}
}

func speakerFunctions() []function {
	return []function{{
		Name: "enabled", Doc: "Says whether the server relays voice.", Results: returns("enabled", binding.Boolean),
		Run: func(r *instance, _ args) (any, error) { return r.host.core.HasVoice(), nil },
	}, {
		Name: "state", Doc: "Describes a player's voice.", Params: fields{playerParam}, Results: returns("state", voiceStateType),
		Run: func(r *instance, a args) (any, error) {
			v, err := r.host.core.Voice(player(a))
			return map[string]any{
				"connected": v.Connected, "speaking": v.Speaking, "muted": v.Silence != protocol.NotSilenced, "reason": orNil(v.Reason, v.Reason != ""),
				"range": v.Range, "channels": v.Channels, "talks_on": orNil(v.Talk, v.Talk != 0),
			}, err
		},
	}, {
		Name: "set_range", Doc: "Sets how far a player's voice carries, until this resource stops or any sets it again. It never carries beyond the view distance.",
		Params: fields{playerParam, option("metres", binding.Between(0, protocol.MaxCoordinate), "0 leaves the player only its channel. Nil brings back the server's range.")},
		Run: func(r *instance, a args) (any, error) {
			var metres *float64
			if a[1] != nil {
				metres = new(binding.Get[float64](a, 1))
			}
			return nil, r.host.core.SetVoiceRange(player(a), r.name, metres)
		},
	}, {
		Name: "mute", Doc: "Silences a player at once, nearby and on channels, until this resource unmutes it or stops, or the player leaves. The player still hears.",
		Params: fields{playerParam, option("reason", binding.String, "The player is shown it.")}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.MuteVoice(player(a), r.name, text(a, 1))
		},
	}, {
		Name: "unmute", Doc: "Lifts this resource's mute. Those of staff and of other resources stay.", Params: fields{playerParam},
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.UnmuteVoice(player(a), r.name) },
	}}
}

func channelFunctions() []function {
	membership := func(name, doc string, change func(*facade.Core, args) error) function {
		return function{
			Name: name, Doc: doc, Params: fields{playerParam, channelParam},
			Run: func(r *instance, a args) (any, error) { return nil, change(r.host.core, a) },
		}
	}
	return []function{{
		Name: "create_channel", Doc: "Adds a channel, whose members hear one another in any scope and at any distance. It lasts until it is removed or this resource stops.",
		Params:  fields{need("label", binding.String, "What its members see, such as `Red team`."), option("options", channelOptionsType, "")},
		Results: fields{channelParam}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) {
			return r.host.core.CreateVoiceChannel(r.name, text(a, 0), or(recordOf(channelOptionsType, a[1]), "aloud", false))
		},
	}, {
		Name: "remove_channel", Doc: "Takes everyone out of a channel, and ends it.", Params: fields{channelParam}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return nil, r.host.core.RemoveVoiceChannel(channelArg(a, 0)) },
	}, {
		Name: "members", Doc: "Returns who is in a channel, in the order of their ids. One who has left the server is in none.",
		Params: fields{channelParam}, Results: returns("players", binding.List(playerType)), Cost: sendCost,
		Run: func(r *instance, a args) (any, error) { return r.host.core.VoiceMembers(channelArg(a, 0)) },
	},
		membership("join", "Has a player hear a channel. A player can be in 16.",
			func(c *facade.Core, a args) error { return c.JoinVoiceChannel(player(a), channelArg(a, 1)) }),
		membership("leave", "Takes a player out of a channel, if it is in it. If it talked on that one, it then talks on none.",
			func(c *facade.Core, a args) error { return c.LeaveVoiceChannel(player(a), channelArg(a, 1)) }),
		{
			Name: "talk", Doc: "Chooses where a player is heard while it holds an action with `talks = \"channel\"`.",
			Params: fields{playerParam, option("channel", channelType, "One that it has joined, or nil for none.")},
			Run:    func(r *instance, a args) (any, error) { return nil, r.host.core.TalkOn(player(a), channelArg(a, 1)) },
		}}
}
