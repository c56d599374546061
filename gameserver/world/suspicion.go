package world

import (
	"fmt"
	"math"
	"time"
)

// Offence is a kind of suspicion.
type Offence string

// The offences.
const (
	OffenceSpeed             Offence = "speed"
	OffenceTeleport          Offence = "teleport"
	OffenceFrozen            Offence = "frozen"
	OffenceUnownedWeapon     Offence = "unowned_weapon"
	OffenceNoAmmunition      Offence = "no_ammunition"
	OffenceFireRate          Offence = "fire_rate"
	OffenceShotOrigin        Offence = "shot_origin"
	OffenceShotRange         Offence = "shot_range"
	OffenceWrongScope        Offence = "wrong_scope"
	OffenceFalseConfirmation Offence = "false_confirmation"
	OffenceDeniedHits        Offence = "denied_hits"
	OffenceInflatedInventory Offence = "inflated_inventory"
	OffenceFalseExplosion    Offence = "false_explosion"
	OffenceFalseCollision    Offence = "false_collision"
	OffenceOutOfReach        Offence = "out_of_reach"
)

// Evidence holds numbers and strings by name. "summary" is a sentence, and "x", "y" and "z" are where the server had the player.
type Evidence map[string]any

// suspicionInterval is the least time between two suspicions of one offence by one player.
const suspicionInterval = time.Second

func (w *World) suspect(p *Player, offence Offence, evidence Evidence, summary string, values ...any) {
	if last, raised := p.suspected[offence]; p.leaving || (raised && w.now-last < suspicionInterval) {
		return
	}
	if p.suspected == nil {
		p.suspected = map[Offence]time.Duration{}
	}
	p.suspected[offence] = w.now
	evidence["x"], evidence["y"], evidence["z"] = p.Pose.Position[0], p.Pose.Position[1], p.Pose.Position[2]
	for name, value := range evidence {
		if n, ok := value.(float64); ok {
			evidence[name] = math.Round(n*100) / 100
		}
	}
	evidence["summary"] = fmt.Sprintf(summary, values...)
	w.around.Happened(Suspected{p.ID, offence, evidence})
}

// farOff is the distance beyond which lag does not explain the gap between where a player is and where it acts.
func (p *Player) farOff() float64 {
	const margin = 15
	return margin + p.speedLimits().Speed*(p.outOfTouch()+time.Second/2).Seconds()
}

// mayNotKnowItsPlace reports whether the player's client may not have heard of its scope or of where the server put it.
func (w *World) mayNotKnowItsPlace(p *Player) bool {
	return w.now-p.outOfTouch() < max(p.rescoped, p.allowance.unconfirmed)
}
