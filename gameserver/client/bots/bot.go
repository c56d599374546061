package bots

import (
	"math"
	"math/rand/v2"
	"time"

	"dlmp/gameserver/client"
	"dlmp/gameserver/client/internal/vec"
)

const (
	// longestStep is the most time that one step makes up for, in seconds. A bot that was held up loses the rest.
	longestStep = 0.1
	// spawnPatience is how long a bot with no life, and none due, waits before it asks for one.
	spawnPatience = 3 * time.Second
	// shunSpan is how long a bot leaves alone a vehicle or a pickup that it failed to get.
	shunSpan = 20 * time.Second
	// strollTries is how many goals a bot considers in one step.
	strollTries = 4
)

// Bot decides what one player does. It has no socket and reads no clock.
type Bot struct {
	scenario Scenario
	atlas    *atlas
	random   *rand.Rand
	radius   float64 // of its wandering round home

	// These hold for one step.
	game    *client.Game
	self    client.Self
	now     time.Duration
	seconds float64
	terrain terrain

	placements, corrections int
	home                    vec.V
	askAt                   time.Duration // for a life
	shunned                 map[uint32]time.Duration

	walker  walker
	journey journey
	hazards hazards
	drive   driver
	fight   fighter
	race    racer
}

// Step plays one step. Pass it to [client.Client.Play] once a step interval.
func (b *Bot) Step(g *client.Game) {
	b.game, b.self, b.seconds, b.now = g, g.Self(), min((g.Now()-b.now).Seconds(), longestStep), g.Now()
	if !b.self.Alive() {
		if b.now >= b.askAt && b.self.RespawnAt == 0 && g.RequestSpawn() {
			b.askAt = b.now + spawnPatience
		}
		return
	}
	b.askAt = b.now + spawnPatience
	if b.self.Placements != b.placements {
		b.startOver()
	}
	solids, loaded := g.Solids()
	b.terrain = terrainOf(solids, b.home[2])
	switch {
	case !loaded || b.self.Frozen || b.seconds <= 0:
	case b.scenario == Race:
		b.compete()
	case b.self.Vehicle != 0:
		b.ride()
	case b.scenario == Fight:
		b.doBattle()
	case b.scenario == Drive:
		b.findVehicle()
	default:
		b.wander()
	}
}

// startOver takes the server's word for where the player is.
func (b *Bot) startOver() {
	corrections := b.game.Tally().Corrections
	if corrections == b.corrections {
		b.home = b.self.Pose.Position
	}
	b.placements, b.corrections = b.self.Placements, corrections
	b.walker, b.journey, b.hazards = walker{pose: b.self.Pose}, journey{}, hazards{}
	b.fight.target, b.fight.pickup = 0, 0
	b.race.checkAt = 0
	b.takeSeat()
}

// wander strolls between random points round home.
func (b *Bot) wander() {
	way := b.heading()
	for tries := 0; !b.journey.active && tries < strollTries; tries++ {
		if floor, found := b.terrain.floor(vec.Raise(b.around(b.home), 2), 2+maxDrop); found {
			b.goTo(floor.at)
			b.journey.stroll = true
			way = b.heading()
		}
	}
	b.walk(way, strollSpeed)
}

// around returns a random point within the bot's radius.
func (b *Bot) around(centre vec.V) vec.V {
	return vec.Along(centre, vec.Heading(b.between(-math.Pi, math.Pi), 0), b.radius*math.Sqrt(b.random.Float64()))
}

// landing looks for a place within the bot's radius that is under the open sky, and about level with its feet.
func (b *Bot) landing(t terrain, feet vec.V) (place vec.V, found bool) {
	const tries, sky, level = 16, 200, 1
	for range tries {
		ground, met := t.lower(vec.Raise(b.around(feet), sky), sky+level, bodyRadius, torsoHalf)
		if met && ground.at[2] < feet[2]+level && ground.normal[2] >= walkable {
			return ground.at, true
		}
	}
	return place, false
}

func (b *Bot) between(low, high float64) float64 { return low + b.random.Float64()*(high-low) }

// after returns a moment between some seconds from now.
func (b *Bot) after(low, high float64) time.Duration {
	return b.now + time.Duration(b.between(low, high)*float64(time.Second))
}

func (b *Bot) shun(id uint32) {
	if b.shunned == nil {
		b.shunned = map[uint32]time.Duration{}
	}
	for old := range b.shunned {
		if !b.shuns(old) {
			delete(b.shunned, old)
		}
	}
	b.shunned[id] = b.now + shunSpan
}

func (b *Bot) shuns(id uint32) bool { return b.now < b.shunned[id] }
