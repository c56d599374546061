package app_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"flag"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/matchmaking/maintenance"
	"dlmp/authsite/matchmaking/matchtest"
	"dlmp/authsite/sitetest"
	"dlmp/cmd/app/archive"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/client"
	mapformat "dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/storage/pgtest"
	"dlmp/migrations"
	"dlmp/resources"
)

var releaseToWrite = flag.String("release", "", "the folder in testdata/releases to write anew with a real binary")

//ci:norace
func TestTheNewestReleaseHasAFixtureOfEveryFormat(t *testing.T) {
	t.Parallel()
	if *releaseToWrite != "" {
		release(filepath.Join(releasesFolder, *releaseToWrite)).write(t)
	}
	newest := slices.Max(releases(t))
	dir, _ := newest.populate(t, must(os.Executable()), "", filepath.Join(t.TempDir(), "device"))
	recorded := newest.lines("formats.txt")
	for _, format := range formats(dir) {
		if !slices.Contains(recorded, format) {
			t.Errorf("%s has no %s; docs/testing.md says how to write a fixture", newest, format)
		}
	}

	manual := string(must(os.ReadFile("../../docs/compatibility.md")))
	for format, version := range formatVersions() {
		if !regexp.MustCompile(fmt.Sprintf(`(?m)^\| \W?%s[^|]*\| %d \|`, format, version)).MatchString(manual) {
			t.Errorf("docs/compatibility.md does not give %s the version %d", format, version)
		}
	}
}

func formatVersions() map[string]int {
	return map[string]int{
		"data/": datadir.Format, "The site's database": int(database.NewestVersion()), "Map": mapformat.Version,
		"Backup": archive.Format, "Wire protocol": protocol.Revision, "Link": link.Version,
	}
}

// formats lists the versions and migrations of this build, and the files that it has left in a populated directory.
func formats(dir string) (all []string) {
	for format, version := range formatVersions() {
		all = append(all, fmt.Sprintf("version %d of %s", version, format))
	}
	for owner, folder := range map[string]fs.FS{"sqlite": migrations.SQLite(), "postgres": migrations.Postgres(), "matchmaking": migrations.Matchmaking()} {
		for _, name := range must(fs.Glob(folder, "*.sql")) {
			all = append(all, "migration "+owner+"/"+name)
		}
	}
	for _, name := range must(fs.Glob(resources.Files(), "*/migrations/*/*.sql")) {
		all = append(all, "migration "+name)
	}
	for name := range digests(filepath.Join(dir, "data")) {
		if !strings.HasSuffix(name, "-wal") {
			all = append(all, "file data/"+name)
		}
	}
	return all
}

// write replaces all of the release but its resources, with what a binary built as for shipping makes.
func (r release) write(t *testing.T) {
	binary := filepath.Join(t.TempDir(), "dlmp")
	build := exec.Command("go", "build", "-trimpath", "-o", binary, "../dlmp")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	run := func(command *exec.Cmd) {
		if said, err := command.CombinedOutput(); err != nil {
			t.Fatalf("%s: %v\n%s", command, err, said)
		}
	}
	run(build)
	for _, name := range []string{"server/data", "server/server.toml", "device", "sqlite.tar.gz", "postgres.tar.gz"} {
		must(0, os.RemoveAll(r.path(name)))
	}

	all, device := map[string]facts{}, filepath.Join(t.TempDir(), "device")
	for backend, address := range map[string]string{"sqlite": "", "postgres": pgtest.URL(t)} {
		dir, found := r.populate(t, binary, address, device)
		all[backend] = found
		backup := exec.Command(binary, "backup", r.path(backend+".tar.gz"), "--dir", dir)
		backup.Env = append(onPostgres(address), "PATH="+os.Getenv("PATH"))
		if run(backup); address != "" {
			continue
		}
		must(0, os.CopyFS(r.path("server/data"), os.DirFS(filepath.Join(dir, "data"))))
		saved := must(os.ReadFile(filepath.Join(dir, "data", "maps", "freeroam.json")))
		files{
			"server/server.toml": string(must(os.ReadFile(filepath.Join(dir, "server.toml")))),
			"map.json":           string(saved),
			"formats.txt":        sortedLines(formats(dir)),
		}.writeTo(t, string(r))
	}
	for _, pin := range must(filepath.Glob(filepath.Join(device, "*.server"))) {
		must(0, os.Remove(pin)) // It is for a port that the next server will not have.
	}
	must(0, os.CopyFS(r.path("device"), os.DirFS(device)))
	run(exec.Command(binary, "export", r.path("map.json"), "-o", filepath.Join(filepath.Dir(binary), "run.json")))
	files{
		"run.json":   string(must(os.ReadFile(filepath.Join(filepath.Dir(binary), "run.json")))),
		"facts.json": string(must(json.MarshalIndent(all, "", "  "))) + "\n",
		"names.txt":  sortedLines(promisedNames(t)),
	}.writeTo(t, string(r))

	for name := range maps.Keys(digests(string(r))) {
		if content := must(os.ReadFile(r.path(name))); bytes.Contains(content, []byte(t.Name())) || bytes.Contains(content, []byte(must(os.Getwd()))) {
			t.Errorf("%s holds a path of this machine", name)
		}
	}
}

func sortedLines(lines []string) string {
	return strings.Join(slices.Compact(slices.Sorted(slices.Values(lines))), "\n") + "\n"
}

// populate has a program serve a new directory with the release's resources, uses it as people would, and stops it.
// Nothing that it stores has an end date, so that the fixtures outlast the calendar.
func (r release) populate(t *testing.T, program, postgresURL, deviceFolder string) (dir string, f facts) {
	dir = t.TempDir()
	must(0, os.CopyFS(filepath.Join(dir, "resources"), os.DirFS(r.path("server/resources"))))
	files{"server.toml": string(config.Template()) + "\n[settings.anticheat]\nkeep_days = 1000000\n\n[settings.deathmatch]\nwarmup_seconds = 1\nscore_limit = 1\n"}.writeTo(t, dir)
	c, err := launch(t, []string{program, "serve"}, dir, releaseEnviron(postgresURL)...)
	if err != nil {
		t.Fatal(err)
	}
	s, ctx := c.testServer, patience(t)
	owner := s.visitAsNewOwner()
	act := func(path string, pairs ...string) string { return must(owner.act(ctx, s, path, pairs...)) }
	f.Accounts = map[string]string{}
	enter := func(name string, proof client.Proof, changes ...func(*client.Options)) *client.Client {
		c := s.Dial(changes...)
		raw := must(c.FetchToken(ctx, proof))
		f.Accounts[name], f.ServerKey = accountIn(raw), c.ServerKey()
		return must(c, c.SubmitToken(ctx, raw))
	}
	register := func(name string) *client.Client {
		return enter(name, client.Credentials{Name: name, Password: password, Register: true})
	}

	must(0, owner.uploadMap(ctx, s, stoneAt(7)))
	must(0, owner.uploadMap(ctx, s, string(must(os.ReadFile(r.path("map.json"))))))
	s.Console("config-set", "server.name", "Fixture Town")
	s.Console("restart-daily", "04:00", "Asia/Tokyo")
	act("/admin/settings/guests", "state", "on")
	authenticator := &sitetest.Authenticator{Origin: s.URL}
	act("/account/passkeys", "label", "Laptop", "credential", authenticator.Create(act("/account/passkeys/options", "label", "Laptop")))
	f.Passkey, f.KeySet = authenticator.Passkey(), json.RawMessage(s.get("/.well-known/jwks.json"))

	ada := register("Ada")
	_, _ = ada.Command("shop"), ada.Action("tipjar.open", true)
	must(0, submit(ctx, ada, "shop.shop", "buy", map[string]any{"item": "coffee", "count": 2}))
	must(0, submit(ctx, ada, "shop.shop", "buy", map[string]any{"item": "truck", "count": 1}))
	must(0, submit(ctx, ada, "tipjar.jar", "give", map[string]any{"amount": 20, "mood": "glad"}))
	f.RaceTime = runTheDash(t, ada)
	act("/admin/staff/roles/save", "name", "Referee", "permissions", "players.kick, tipjar.count")
	role := regexp.MustCompile(`value="([^"]+)"[^>]*>\s*Referee`).FindStringSubmatch(must(owner.get(s, "/admin/staff")))
	act("/admin/staff/give", "name", "Ada", "role", role[1])
	act("/admin/players/note", "account", f.Accounts["Ada"], "text", "Helps newcomers")
	act("/admin/allow-list/add", "name", "Ada")

	cheat := register("Cheat")
	winARound(t, s, register("Zoë"), cheat)
	zoe := s.visit("/login", sitetest.Account("Zoë", "password", password), "/logout")
	f.TOTPSecret = strings.ReplaceAll(between(must(zoe.get(s, "/account/totp")), `id="totp-key"[^>]*>`, "<"), " ", "")
	codes := must(zoe.act(ctx, s, "/account/totp", "code", sitetest.TOTPCode(f.TOTPSecret, time.Now())))
	f.RecoveryCode = between(codes, `id="recovery-codes"[^>]*>\s*<li>`, "<")
	act("/admin/players/mute", "account", f.Accounts["Zoë"], "reason", "Shouting", "duration", "permanent")
	act("/admin/players/warn", "account", f.Accounts["Zoë"], "reason", "Last chance")

	s.Console("anticheat", "watch")
	runTooFast(t, s, cheat)
	act("/admin/players/ban", "account", f.Accounts["Cheat"], "reason", "Aimbot", "duration", "permanent", "devices", "1")
	act("/admin/bans/range", "address", "192.0.2.0/24", "reason", "Proxies", "duration", "permanent")
	enter("Visitor", client.Guest{Name: "Visitor"}, func(o *client.Options) { o.KeyDir = deviceFolder })
	register("Leaver").Close()
	must(s.visit("/login", sitetest.Account("Leaver", "password", password), "/logout").act(ctx, s, "/account/data/delete", "name", "Leaver"))
	if postgresURL != "" {
		f.Match = rateADuel(t, postgresURL, f.Accounts["Ada"], f.Accounts["Zoë"])
	}

	must(0, c.process.Process.Signal(syscall.SIGTERM))
	must(0, c.process.Wait())
	return dir, f
}

func between(text, before, after string) string {
	return regexp.MustCompile(before + `(.*?)` + after).FindStringSubmatch(text)[1]
}

// runTheDash sets a record, and returns it as it is shown.
func runTheDash(t *testing.T, c *client.Client) string {
	must(0, c.Spawn(patience(t)))
	await(t, c, "the ring", func(s *client.State) bool { return s.Views["missions.lobby"].Content != "" })
	_ = c.Action("missions.interact", true)
	_ = c.Action("missions.interact", false)
	await(t, c, "the lobby", func(s *client.State) bool { return s.Missions.Own.Players == 1 })
	_ = c.Action("missions.interact", true)
	playUntil(t, c, "the record", func(g *client.Game) {
		if own := g.Missions().Own; own.Phase == client.PhaseRunning && len(own.Targets) > 0 && !g.Self().Frozen {
			walkTo(g, own.Targets[0].Center)
		}
	}, func() bool { return strings.Contains(c.State().Views["missions.results"].Content, "Record") })
	return regexp.MustCompile(`\d:\d\d\.\d\d`).FindString(c.State().Views["missions.results"].Content)
}

// winARound has Zoë win a round of the deathmatch against Cheat, by one kill, and then leave the server.
func winARound(t *testing.T, s *testServer, zoe, cheat *client.Client) {
	for _, c := range []*client.Client{zoe, cheat} {
		must(0, c.Spawn(patience(t)))
		_ = c.Command("dm join")
	}
	awaitLine(t, zoe, "Fight!")
	s.Console("smite", "Cheat", "Zoë")
	awaitLine(t, zoe, "wins, 1 to 0")
	zoe.Close()
	_ = cheat.Command("dm leave")
}

// runTooFast leaves an incident with the anticheat, and then the server.
func runTooFast(t *testing.T, s *testServer, c *client.Client) {
	poll(t, "the incident", func() bool {
		must(0, c.Move(func(p client.Pose) client.Pose { p.Position[0] += 60; return p }))
		return strings.Contains(s.Console("suspects"), "Cheat")
	})
	c.Close()
}

// rateADuel goes through matchmaking's record as its roles would, and returns the match's id.
func rateADuel(t *testing.T, postgresURL, winner, loser string) string {
	store := must(matchmaking.Open(t.Context(), postgresURL, matchtest.Rules()))
	defer store.Close()
	f := &matchtest.Fixture{Store: store, T: t, Now: time.Now(), Keys: map[string]ed25519.PrivateKey{}}
	match := f.Advance(f.Duel(winner, loser, "eu"), matchmaking.Reported).ID
	f.Must(f.Settle(t.Context(), match, maintenance.Rate, f.Now))
	return match
}
