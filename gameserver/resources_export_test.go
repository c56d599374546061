package gameserver

import (
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// WithSilentVoice gives the rules a rehearsal's switchboard, so that resources find voice turned on.
func (r Rules) WithSilentVoice() Rules {
	r.switchboard = &switchboard{lines: map[world.PlayerID]*voice.Line{}}
	return r
}
