package maps_test

import (
	"math"
	"os"
	"testing"

	"dlmp/gameserver/maps"
)

func TestTheTownSpawnsPlayersTogetherAndFacingItsCentre(t *testing.T) {
	data, err := os.ReadFile("../../resources/freeroam/maps/town.json")
	if err != nil {
		t.Fatal(err)
	}
	town, err := maps.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	if len(town.SpawnPoints) != 16 {
		t.Errorf("the town has %d spawn points, want 16", len(town.SpawnPoints))
	}
	for _, spawn := range town.SpawnPoints {
		x, y := spawn.Position[0], spawn.Position[1]
		away := math.Hypot(x, y)
		sin, cos := math.Sincos(spawn.Yaw * math.Pi / 180)
		if missed := math.Hypot(x-sin*away, y+cos*away); away > 12.5 || missed > 0.1 {
			t.Errorf("%s is %.1f m from the centre and looks %.1f m past it", spawn.ID, away, missed)
		}
	}
}
