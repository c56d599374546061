package bots

import (
	"math"
	"slices"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

// joinCommand enters the bundled deathmatch.
const joinCommand = "dm join"

const (
	thinkInterval = 200 * time.Millisecond
	sightRange    = 60.0
	// A bot sees within fieldOfView radians of where it faces. It notices anybody within touchRange metres,
	// and whoever hurts it or fires within earshot.
	fieldOfView = 1.2
	touchRange  = 4.0
	earshot     = 25.0
	// fightingRange is how near it likes to be to its target.
	fightingRange = 14.0
	pickupRange   = 35.0
	chestHeight   = 1.1
)

// fighter is a bot's part in a fight.
type fighter struct {
	clumsiness float64 // scales its reaction time and its error of aim
	joinAt     time.Duration
	thinkAt    time.Duration
	target     uint32 // the enemy in sight
	heard      uint32 // the enemy that last gave itself away
	pickup     uint32 // that its journey leads to
	strafe     float64
	strafeEnds time.Duration
	aim        aim
}

func (b *Bot) doBattle() {
	f := &b.fight
	if b.self.Group == 0 && b.now >= f.joinAt { // in the match everybody has a team
		f.joinAt = b.after(10, 20)
		b.game.Command(joinCommand)
	}
	if b.now >= f.thinkAt {
		f.thinkAt = b.now + thinkInterval
		b.think()
	}
	target, inSight := b.game.Other(f.target)
	switch {
	case inSight && !target.Dead:
		b.takeAim(target)
		b.sidestep(b.footwork(target), walkSpeed)
		b.pullTrigger(target)
	case b.journey.active:
		if b.random.Float64() < b.seconds/12 {
			b.walker.jump()
		}
		b.walk(b.heading(), sprintSpeed)
	default:
		b.wander()
	}
}

// think chooses a target, a weapon and somewhere to go.
func (b *Bot) think() {
	f, feet := &b.fight, b.walker.pose.Position
	for _, e := range b.game.Events() {
		heard := e.Kind == client.EventHurt || e.Kind == client.EventGunfire && vec.Distance(e.Position, feet) < earshot
		if other, known := b.game.Other(e.Player); heard && known && b.hostile(other) {
			f.heard = e.Player
		}
	}
	seen, nearest := b.survey()
	distance := fightingRange
	if seen.Player != 0 {
		distance = vec.Distance(feet, seen.Pose.Position)
	}
	if !b.chooseWeapon(distance) {
		seen, nearest = client.Other{}, client.Other{}
	}
	if seen.Player != f.target && seen.Player != 0 {
		b.notice(seen)
	}
	f.target = seen.Player
	if w, _ := b.game.InHand(); w.Loaded == 0 || f.target == 0 && w.Loaded <= w.Magazine/2 {
		b.game.Reload()
	}

	if f.pickup != 0 && !b.journey.active {
		b.shun(f.pickup)
	}
	switch pickup := b.wantedPickup(); {
	case pickup.ID != 0:
		if pickup.ID != f.pickup {
			b.goTo(pickup.Position)
		}
		f.pickup = pickup.ID
	case nearest.Player != 0 && (!b.journey.active || vec.Distance(b.journey.goal, nearest.Pose.Position) > 2+vec.Distance(feet, b.journey.goal)/2):
		b.goTo(nearest.Pose.Position)
		fallthrough
	default:
		f.pickup = 0
	}
}

func (b *Bot) hostile(other client.Other) bool {
	return !other.Dead && (other.Group == 0 || other.Group != b.self.Group)
}

// survey returns the enemy to shoot at, and the nearest one, seen or not. Either may be nobody.
func (b *Bot) survey() (seen, nearest client.Other) {
	eye, seenAt, nearestAt := b.game.Muzzle(), sightRange, math.Inf(1)
	for other := range b.game.Others() {
		if !b.hostile(other) {
			continue
		}
		chest := vec.Raise(other.Pose.Position, chestHeight)
		distance := vec.Distance(eye, chest)
		if distance < nearestAt {
			nearest, nearestAt = other, distance
		}
		yaw, _ := vec.Angles(vec.Sub(chest, eye))
		noticed := other.Player == b.fight.heard || distance < touchRange || math.Abs(vec.Turn(b.walker.pose.Yaw, yaw)) < fieldOfView
		if other.Player == b.fight.target { // another must be much nearer to draw it away
			noticed, distance = true, distance*0.6
		}
		if noticed && distance < seenAt && !b.terrain.solids.Obstructed(eye, chest, 0) {
			seen, seenAt = other, distance
		}
	}
	return seen, nearest
}

// chooseWeapon takes in hand the best for a distance, and reports whether there is any to fight with.
func (b *Bot) chooseWeapon(distance float64) bool {
	best, bestWorth := "", 0.0
	for _, w := range b.game.Inventory() {
		worth := worthOf(w, distance)
		if w.Name == b.self.Weapon {
			worth *= 1.3
		}
		if worth > bestWorth {
			best, bestWorth = w.Name, worth
		}
	}
	return best != "" && b.game.Equip(best)
}

// worthOf guesses from how a weapon handles, since its damage is the server's secret.
func worthOf(w client.Holding, distance float64) float64 {
	switch {
	case w.Magazine > 0 && w.Rounds == 0:
		return 0
	case distance > w.Range || w.Speed > 0 && distance < blastClearance:
		return 0.1
	case w.Pellets > 1:
		return 35 / max(distance, 8)
	case w.Speed > 0, w.Interval > time.Second && distance > fightingRange:
		return 3
	case w.Automatic && w.Magazine > 0:
		return 2
	}
	return 1
}

// wantedPickup returns the nearest that is of use, or none. In a fight only health is worth leaving for.
func (b *Bot) wantedPickup() (wanted client.Prop) {
	inventory, nearest := b.game.Inventory(), pickupRange
	for prop := range b.game.Props() {
		distance := vec.Distance(prop.Position, b.walker.pose.Position)
		if prop.ID == b.fight.pickup {
			distance /= 2
		}
		if prop.Kind != client.PropPickup || distance >= nearest || b.shuns(prop.ID) {
			continue
		}
		useful := b.fight.target == 0
		switch prop.Look {
		case "health":
			useful = b.self.Health < 40 || useful && b.self.Health < 80
		case "armour":
			useful = useful && b.self.Armour < 25 && distance < pickupRange/2
		case "ammo":
			useful = useful && slices.ContainsFunc(inventory, func(w client.Holding) bool { return w.Rounds < w.Magazine })
		default:
			useful = useful && (distance < pickupRange/2 || len(inventory) == 0) &&
				!slices.ContainsFunc(inventory, func(w client.Holding) bool { return w.Look == prop.Look && w.Rounds >= w.Magazine })
		}
		if useful {
			wanted, nearest = prop, distance
		}
	}
	return wanted
}

// footwork returns the way to move with an enemy in sight: from side to side, closing in or backing off.
func (b *Bot) footwork(target client.Other) vec.V {
	f := &b.fight
	w, _ := b.game.InHand()
	towards := vec.Level(vec.Sub(target.Pose.Position, b.walker.pose.Position))
	distance, liked := vec.Length(towards), min(fightingRange, w.Range*0.6)
	if b.journey.active && (f.pickup != 0 || distance > 1.5*liked && w.Magazine == 0) {
		return b.heading()
	}
	if b.now >= f.strafeEnds {
		f.strafe, f.strafeEnds = float64(b.random.IntN(3)-1), b.after(0.6, 1.6)
		if b.random.IntN(8) == 0 {
			b.walker.jump()
		}
	}
	advance := 0.0
	if w.Reloading || distance < liked/2 {
		advance = -1
	} else if distance > liked {
		advance = 1
	}
	yaw, _ := vec.Angles(towards)
	return vec.Orient(vec.V{f.strafe, advance}, yaw, 0, 0)
}
