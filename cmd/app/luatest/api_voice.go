package luatest

import (
	"errors"
	"maps"
	"slices"

	"dlmp/gameserver"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

func voiceFunctions() []function {
	players := binding.List(playerType)
	return []function{{
		Name: "speak", Doc: "Connects every player's voice, and has one say a frame. Returns who heard it, in the order of their ids. " +
			"Nobody does unless a running resource, such as `voice`, declares an action that talks in that way.",
		Params:  fields{playerParam, {Name: "talks", Type: binding.OneOf("near", "channel"), Optional: true, Doc: "`near` unless given."}},
		Results: fields{{Name: "listeners", Type: players}, {Name: "nearby", Type: players, Doc: "Those of them who heard it from where the speaker stands."}},
		Run:     ofActor((*runner).speak),
	}}
}

func (r *runner) speak(speaker *gameserver.Actor, a args) (any, error) {
	if !r.game.Core.HasVoice() {
		return nil, errors.New("this server has no voice; voice.enabled in server.toml turns it on")
	}
	ids := slices.Sorted(maps.Keys(r.actors))
	for _, id := range ids {
		r.actors[id].OpenVoice()
		r.actors[id].Voice.Heard = nil
	}
	r.game.Settle()
	if err := speaker.Speak(text(a, 1) == "channel"); err != nil {
		return nil, err
	}
	var listeners, nearby []world.PlayerID
	for _, id := range ids {
		for _, heard := range r.actors[id].Voice.Heard {
			if listeners = append(listeners, id); heard.Channel == 0 {
				nearby = append(nearby, id)
			}
		}
	}
	r.game.Settle()
	return binding.Values{listeners, nearby}, nil
}
