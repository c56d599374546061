package world_test

import (
	"math/rand/v2"
	"testing"
	"time"

	"dlmp/gameserver/world"
)

func at(x float64) world.Pose { return world.Pose{Position: world.Vec{x, 0, 0}} }

func TestAPoseCountsOnlyForTheCurrentLifeAndEpoch(t *testing.T) {
	w := world.New(plain{})
	p := w.Add(1, "a")
	var now time.Duration
	expect := func(when string, x float64) {
		t.Helper()
		if p.Pose != at(x) {
			t.Errorf("%s: at %v, want x = %v", when, p.Pose.Position, x)
		}
	}
	move := func(life world.LifeID, epoch world.Epoch, to world.Pose) {
		now += time.Second
		w.SetTime(now)
		w.Move(p, world.Claim{Life: life, Epoch: epoch, Pose: to, Arrived: now})
	}
	move(0, 0, at(1))
	expect("before spawning", 0)

	w.Spawn(p, at(2))
	life, epoch := p.Life, p.Epoch
	move(life, epoch, at(3))
	expect("in the life", 3)

	w.Teleport(p, at(4))
	move(life, epoch, at(5))
	expect("overtaken by a teleport", 4)

	w.Spawn(p, at(6))
	move(life, p.Epoch, at(7))
	expect("from an earlier life", 6)
}

func TestPlayersSpawnOnFreePointsFirstAndThenWhereThereIsMostRoom(t *testing.T) {
	points := []world.Pose{at(0), at(10), at(20)}
	for seed := range uint64(20) {
		w := world.New(plain{})
		random := rand.New(rand.NewPCG(seed, 0))
		taken := map[world.Pose]*world.Player{}
		for id := range world.PlayerID(3) {
			p := w.Add(id, "")
			w.Spawn(p, w.PickSpawn(p, points, random))
			taken[p.Pose] = p
		}
		if len(taken) != 3 {
			t.Fatalf("seed %d: three players share %d points", seed, len(taken))
		}
		w.Teleport(taken[at(10)], at(11))
		late := w.Add(9, "")
		if got := w.PickSpawn(late, points, random); got != at(10) {
			t.Fatalf("seed %d: picked %v, not the roomiest", seed, got.Position)
		}
		w.SetScope(taken[at(20)], 1)
		if got := w.PickSpawn(late, points, random); got != at(20) {
			t.Fatalf("seed %d: picked %v, though the player on 20 is in another scope", seed, got.Position)
		}
	}
}
