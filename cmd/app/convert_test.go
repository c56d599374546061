package app_test

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAMapIsImportedExportedAndCheckedAndAFaultLosesNothing(t *testing.T) {
	t.Parallel()
	const samples = "../../gameserver/mapfile/testdata/"
	dir := files{
		"server.toml":                   "[game]\nresources = [\"login\", \"trial\"]\n",
		"resources/trial/resource.toml": `map = "run.json"`,
		"resources/trial/run.json":      string(must(os.ReadFile(samples + "trial.json"))),
		"bad.map":                       "<map>\n<object posX='NaN'/></map>",
		"evil/meta.xml":                 `<meta><map src="../bad.map"/></meta>`,
	}.writeTo(t, t.TempDir())
	in := func(name string) string { return filepath.Join(dir, name) }
	run := func(wantCode int, want string, args ...string) {
		t.Helper()
		if stdout, stderr, code := dlmp(t, nil, args...); code != wantCode || !strings.Contains(stdout+stderr, want) {
			t.Errorf("%v gave %d: %s%s\nwant %d and %s", args, code, stdout, stderr, wantCode, want)
		}
	}
	mapFile, runFile := in("map.json"), in("resources/trial/run.json")
	run(0, "Warning: trial/run.json: not imported from config: start_aabb", "check", "--dir", dir)
	run(0, `"checkpoints":7,"format":"mta","games":1,"name":"Harbour Eight","objects":1,`, "import", samples+"harbour", "-o", mapFile, "--json")
	run(0, "a road of", "import", samples+"harbour", "-o", mapFile, "--road")
	before := string(must(os.ReadFile(mapFile)))
	run(0, "leaves out objects", "export", mapFile, "-o", runFile)
	if text := string(must(os.ReadFile(runFile))); !containsAll(text, `"gain": 1.50`, `"Harbour Eight"`) {
		t.Errorf("the export is %s", text)
	}
	run(1, "bad.map:2: object[0].posX: must be a number", "import", in("bad.map"), "-o", mapFile)
	run(1, "outside its folder", "import", in("evil"), "-o", mapFile)
	run(1, "is the file to convert", "import", mapFile, "-o", mapFile)
	run(1, "this is a map, not a run.json", "export", runFile, "-o", mapFile)
	run(1, "bad.map:1: must be a JSON object in braces; the file is unchanged", "export", mapFile, "-o", in("bad.map"))
	if string(must(os.ReadFile(mapFile))) != before {
		t.Error("a refused command changed the map")
	}
	files{"resources/trial/run.json": strings.Replace(before, `"vehicle":"car"`, `"laps":0`, 1)}.writeTo(t, dir)
	run(1, "trial/run.json: games.definitions[0].payload.laps: must be a whole number from 1 to 100", "check", "--dir", dir)
}
