package world_test

import (
	"math/rand/v2"
	"testing"

	"dlmp/gameserver/world"
)

func at(x float64) world.Pose { return world.Pose{Position: world.Vec{x, 0, 0}} }

func TestAPoseCountsOnlyForTheCurrentLifeAndEpoch(t *testing.T) {
	var w world.World
	p := w.Add(1, "a")
	expect := func(when string, x float64) {
		t.Helper()
		if p.Pose != at(x) {
			t.Errorf("%s: at %v, want x = %v", when, p.Pose.Position, x)
		}
	}
	p.Move(0, 0, at(1), 0)
	expect("before spawning", 0)

	w.Spawn(p, at(2), 0)
	life, epoch := p.Life, p.Epoch
	p.Move(life, epoch, at(3), 0)
	expect("in the life", 3)

	p.Teleport(at(4), 0)
	p.Move(life, epoch, at(5), 0)
	expect("overtaken by a teleport", 4)

	w.Spawn(p, at(6), 0)
	p.Move(life, p.Epoch, at(7), 0)
	expect("from an earlier life", 6)
}

func TestPlayersSpawnOnFreePointsFirstAndThenWhereThereIsMostRoom(t *testing.T) {
	points := []world.Pose{at(0), at(10), at(20)}
	for seed := range uint64(20) {
		var w world.World
		random := rand.New(rand.NewPCG(seed, 0))
		taken := map[world.Pose]*world.Player{}
		for id := range world.PlayerID(3) {
			p := w.Add(id, "")
			w.Spawn(p, w.PickSpawn(p, points, random), 0)
			taken[p.Pose] = p
		}
		if len(taken) != 3 {
			t.Fatalf("seed %d: three players share %d points", seed, len(taken))
		}
		taken[at(10)].Teleport(at(11), 0)
		late := w.Add(9, "")
		if got := w.PickSpawn(late, points, random); got != at(10) {
			t.Fatalf("seed %d: picked %v, not the roomiest", seed, got.Position)
		}
		taken[at(20)].SetScope(1)
		if got := w.PickSpawn(late, points, random); got != at(20) {
			t.Fatalf("seed %d: picked %v, though the player on 20 is in another scope", seed, got.Position)
		}
	}
}
