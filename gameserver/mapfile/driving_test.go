package mapfile_test

import (
	"encoding/json"
	"math"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/gameserver/mapfile"
	"dlmp/gameserver/maps"
	"dlmp/gameserver/testtool"
)

// harmlessKnock is the speed of a collision, in m/s, above which a vehicle takes damage.
const harmlessKnock = 6

// expectFinished has the autopilot run each of a map's races, from each of the spawn points or else from its start.
func expectFinished(t *testing.T, doc *maps.Document, runs int, spawnPoints ...string) {
	t.Helper()
	if _, err := exec.LookPath("node"); err != nil {
		testtool.Missing(t, "install Node.js 20.19 or later, which runs the browser's physics")
	}
	file := filepath.Join(t.TempDir(), "map.json")
	if err := os.WriteFile(file, doc.Encode(), 0o600); err != nil {
		t.Fatal(err)
	}
	command := exec.Command("node", append([]string{"testdata/autopilot.mjs", file}, spawnPoints...)...)
	command.Stderr = t.Output()
	output, err := command.Output()
	var results []struct {
		ID            string
		Gates, Passed int
		Knock         float64
	}
	if err != nil || json.Unmarshal(output, &results) != nil || len(results) != runs {
		t.Fatalf("the autopilot gave %s, %v", output, err)
	}
	for _, r := range results {
		if r.Passed < r.Gates || r.Knock > harmlessKnock {
			t.Errorf("%s was not finished unharmed: %s", r.ID, output)
		}
	}
}

// expectNoSteps feels its way along the course, on the middle line and either side of it.
func expectNoSteps(t *testing.T, doc *maps.Document) {
	t.Helper()
	const stride, steepest, step = 0.5, 0.35, 0.15
	solids, gates := maps.NewSolids(doc), course(t, doc)
	for i := range len(gates) - 1 {
		from, to := gates[i].Center, gates[i+1].Center
		length := math.Hypot(to[0]-from[0], to[1]-from[1])
		dx, dy := (to[0]-from[0])/length, (to[1]-from[1])/length
		for _, aside := range []float64{-4, 0, 4} {
			z := from[2]
			for along := 0.0; along < length; along += stride {
				x, y := from[0]+dx*along+dy*aside, from[1]+dy*along-dx*aside
				hit, found := solids.Cast([3]float64{x, y, z + 3}, [3]float64{x, y, z - 3})
				rise := 3 - 6*hit.Fraction
				if z += rise; !found || along > 0 && math.Abs(rise) > step+steepest*stride {
					t.Fatalf("at %.1f, %.1f after gate %d: road %t, rise %.2f m", x, y, i, found, rise)
				}
			}
		}
	}
}

func TestARoadIsDrivableWhereItCrossesRepeatsAndClimbs(t *testing.T) {
	t.Parallel()
	l := open(t, "testdata/harbour", mapfile.Options{Road: true})
	expectWarnings(t, l, "moved up or down by at most", "turned to face along the road (1)")
	expectNoSteps(t, l.Document)
	if _, err := mapfile.Load(l.Document.Encode(), mapfile.Options{Road: true}); err == nil || !strings.Contains(err.Error(), "solid objects") {
		t.Errorf("a second road gave %v", err)
	}
	expectFinished(t, l.Document, 1, "1")
}

func TestTheTownsRacesCanBeFinished(t *testing.T) {
	t.Parallel()
	l := open(t, "../../resources/freeroam/maps/town.json", mapfile.Options{})
	expect(t, "warnings", len(l.Warnings), 0)
	expectFinished(t, l.Document, 2)
}

// The real maps are not ours to bundle. DLMP_MTA_MAPS names a folder that has them; with DLMP_DRIVE=1 they are driven too.
func TestRealMTAMapsImportWithTheirCounts(t *testing.T) {
	t.Parallel()
	folder := os.Getenv("DLMP_MTA_MAPS")
	if folder == "" {
		folder = "../../../shared/maps/mta"
	}
	if _, err := os.Stat(folder); err != nil {
		t.Skip("set DLMP_MTA_MAPS to a folder with the race maps of multitheftauto/mtasa-resources")
	}
	for name, want := range map[string][4]int{
		"10laphotring": {31, 32, 1, 24}, "bloodring": {0, 32, 1, 76}, "chrmlhard": {17, 32, 0, 75},
		"hydrarace": {18, 32, 0, 0}, "sandking": {13, 32, 0, 0}, "technicalitch": {30, 32, 6, 2},
	} {
		path := filepath.Join(folder, "race-"+name)
		doc := open(t, path, mapfile.Options{}).Document
		got := [4]int{0, len(doc.SpawnPoints), len(doc.Pickups), len(doc.Objects)}
		if len(doc.Games) > 0 {
			got[0] = len(course(t, doc)) - 1
		}
		expect(t, name, got, want)
		if got[0] > 0 && os.Getenv("DLMP_DRIVE") != "" {
			doc = open(t, path, mapfile.Options{Road: true}).Document
			expectNoSteps(t, doc)
			expectFinished(t, doc, 1, "-1")
		}
	}
}
