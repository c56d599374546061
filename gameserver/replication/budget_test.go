package replication_test

import (
	"math"
	"math/rand/v2"
	"testing"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

type deaf struct{}

func (deaf) Send(protocol.Message) {}

//ci:norace
func TestPastItsBudgetAViewerGetsTheNearestEveryStepAndNobodyStarves(t *testing.T) {
	const budget, walkers, drivers = 800, 120, 40
	for seed := range uint64(4) {
		random, g := rand.New(rand.NewPCG(seed, 0)), newGame(t, 250, budget)
		within := func(near, far float64) world.Pose {
			sin, cos := math.Sincos(random.Float64() * 7)
			distance := near + random.Float64()*(far-near)
			return world.Pose{Position: world.Vec{sin * distance, cos * distance, random.Float64()}, Yaw: random.Float64() * 7, Pitch: random.NormFloat64()}
		}
		viewer, neighbours := g.join(world.Pose{}), map[world.PlayerID]bool{}
		for i := range walkers + drivers {
			if p := g.join(within(20, 240)); i >= walkers {
				g.Seat(p, g.addCar(p.Pose), 0)
			} else if i%8 == 0 {
				neighbours[p.ID] = true
			}
		}
		for _, p := range g.Players()[1:] {
			g.replicator.Add(p.ID, deaf{})
		}
		c, playerSent, vehicleSent := g.clients[viewer.ID], map[uint32]int{}, map[uint32]int{}
		for step := range 40 {
			for _, p := range g.Players()[1:][:walkers] { // so that who is among the nearest keeps changing
				if g.Teleport(p, within(20, 240)); neighbours[p.ID] {
					g.Teleport(p, within(0, 15))
				}
			}
			g.step()
			if c.bytes > budget || c.bytes < budget/2 {
				t.Fatalf("step %d took %d bytes of a budget of %d", step, c.bytes, budget)
			}
			const patience = 2*(walkers*12+drivers*(12+16))/budget + 1
			for _, p := range g.Players()[1:] {
				if _, sent := c.poses[uint32(p.ID)]; sent {
					playerSent[uint32(p.ID)] = step
				} else if waited := step - playerSent[uint32(p.ID)]; neighbours[p.ID] || waited > patience {
					t.Fatalf("in step %d player %d, near: %t, has waited %d steps", step, p.ID, neighbours[p.ID], waited)
				}
			}
			for v := range g.Vehicles() {
				if _, sent := c.driven[uint32(v.ID)]; sent {
					vehicleSent[uint32(v.ID)] = step
				} else if waited := step - vehicleSent[uint32(v.ID)]; waited > patience {
					t.Fatalf("in step %d vehicle %d has waited %d steps", step, v.ID, waited)
				}
			}
		}
	}
}

func TestTheDefaultBudgetCarriesEveryPoseOfACrowdOf200(t *testing.T) {
	g := newGame(t, 250, 64_000/20)
	for i := range 200 {
		g.join(world.Pose{Position: world.Vec{float64(i), 0, 0}})
	}
	g.step()
	g.step()
	for id, c := range g.clients {
		if len(c.poses) != 199 {
			t.Fatalf("player %d got %d poses", id, len(c.poses))
		}
	}
}
