package bots

import (
	"math"
	"math/rand/v2"
)

// Scenario is what bots do.
type Scenario string

// The scenarios.
const (
	// Crowd keeps each bot near where it spawned, so that all see all.
	Crowd Scenario = "crowd"
	// Roam has the bots fan out over an area that grows with their number.
	Roam Scenario = "roam"
	// Drive has each take a free vehicle, or ask for one with the command "car", and change it now and then.
	Drive Scenario = "drive"
	// Fight has them join the bundled deathmatch, and attack whoever is not of their group.
	Fight Scenario = "fight"
	// Race has them join any lobby that another player has opened, and play its game.
	Race Scenario = "race"
	// Mixed has half of them fight, a quarter drive and a quarter roam.
	Mixed Scenario = "mixed"
)

const (
	crowdRadius = 5.0
	roamArea    = 150.0 // square metres for each bot
	// Hundreds that roam go farther, by roamReach metres for each, so that they leave each other's view. The bundled town's meadows end at maxRoam.
	roamReach, maxRoam = 0.7, 700.0
)

// New returns bots that play a scenario together, and share what they learn of the map.
// The same seed gives the same bots.
func New(scenario Scenario, count int, seed uint64) []*Bot {
	bots, shared := make([]*Bot, count), &atlas{}
	for i := range bots {
		b := &Bot{scenario: scenario, atlas: shared, random: rand.New(rand.NewPCG(seed, uint64(i))), radius: crowdRadius}
		if scenario == Mixed {
			b.scenario = []Scenario{Fight, Drive, Fight, Roam}[i%4]
		}
		if scenario != Crowd {
			b.radius = max(2*crowdRadius, math.Sqrt(float64(count)*roamArea/math.Pi))
		}
		if scenario == Roam {
			b.radius = max(b.radius, min(roamReach*float64(count), maxRoam))
		}
		b.fight.clumsiness = b.between(0.8, 1.4)
		bots[i] = b
	}
	return bots
}
