package bots

import (
	"math"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

// A bot aims as a middling player does: late, behind a target that moves, and with a wandering hand.
// So dodging helps, as do distance and shooting first.
const (
	aimLag      = 0.09 // seconds
	aimTurnRate = 6.0  // radians a second
	// Its hand strays by about nearStray metres and farStray more for each metre away, and drifts in strayTime seconds.
	nearStray, farStray = 0.25, 0.024
	strayTime           = 0.35
	// blastClearance is the least distance at which it fires a projectile.
	blastClearance = 10.0
)

type aim struct {
	believed vec.V // where it takes the target's feet to be
	stray    vec.V // in units of the usual error
	holdFire time.Duration
	burst    int // shots left before a pause
}

// notice starts on a new target: after a moment's reaction, and wide of it.
func (b *Bot) notice(target client.Other) {
	clumsiness := b.fight.clumsiness
	b.fight.aim = aim{believed: target.Pose.Position, stray: b.scatter(3), holdFire: b.after(0.35*clumsiness, 0.6*clumsiness)}
}

func (b *Bot) scatter(size float64) vec.V {
	return vec.V{b.random.NormFloat64() * size, b.random.NormFloat64() * size, b.random.NormFloat64() * size * 0.7}
}

func (b *Bot) takeAim(target client.Other) {
	a, pose := &b.fight.aim, &b.walker.pose
	a.believed = vec.Mix(a.believed, target.Pose.Position, 1-math.Exp(-b.seconds/aimLag))
	kept := math.Exp(-b.seconds / strayTime)
	a.stray = vec.Along(b.scatter(math.Sqrt(1-kept*kept)), a.stray, kept)

	eye, point := b.game.Muzzle(), vec.Raise(a.believed, chestHeight)
	distance := vec.Distance(eye, point)
	if w, _ := b.game.InHand(); w.Speed > 0 { // at the feet, allowing for the drop
		flight := distance / w.Speed
		point = vec.Raise(a.believed, w.Gravity*flight*flight/2)
	}
	yaw, pitch := vec.Angles(vec.Sub(vec.Along(point, a.stray, (nearStray+farStray*distance)*b.fight.clumsiness), eye))
	pose.Yaw += vec.Clamp(vec.Turn(pose.Yaw, yaw), aimTurnRate*b.seconds)
	pose.Pitch, pose.Aiming = pitch, true
}

// pullTrigger fires where the bot is facing, in bursts, if that is roughly at a target that is still in sight.
func (b *Bot) pullTrigger(target client.Other) {
	a, pose, eye := &b.fight.aim, b.walker.pose, b.game.Muzzle()
	w, _ := b.game.InHand()
	towards, facing := vec.Sub(vec.Raise(target.Pose.Position, chestHeight), eye), vec.Heading(pose.Yaw, pose.Pitch)
	if b.now < a.holdFire || vec.Length(towards) > w.Range || vec.Dot(vec.Resize(towards, 1), facing) < 0.9 ||
		b.terrain.solids.Obstructed(eye, vec.Along(eye, towards, 1), 0) ||
		w.Speed > 0 && b.game.Trace(eye, vec.Along(eye, facing, blastClearance)).Stopped {
		return
	}
	if _, fired := b.game.Fire(vec.Along(eye, facing, 1)); !fired {
		return
	}
	if a.burst--; !w.Automatic {
		a.holdFire = b.after(0.2, 0.45) + w.Interval
	} else if a.burst < 0 {
		a.burst = 2 + b.random.IntN(3)
	} else if a.burst == 0 {
		a.holdFire = b.after(0.4, 0.9)
	}
}
