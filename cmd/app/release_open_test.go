package app_test

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver/client"
	"dlmp/gameserver/storage/pgtest"
)

const releasesFolder = "testdata/releases"

// release is a folder of what one release wrote. docs/testing.md describes it.
type release string

func releases(t *testing.T) (all []release) {
	for _, folder := range must(filepath.Glob(releasesFolder + "/[0-9]*")) {
		all = append(all, release(folder))
	}
	if len(all) == 0 {
		t.Fatal("there is no release in " + releasesFolder)
	}
	return all
}

func (r release) path(name string) string { return filepath.Join(string(r), name) }

func (r release) lines(name string) []string {
	return strings.Split(strings.TrimSpace(string(must(os.ReadFile(r.path(name))))), "\n")
}

func (r release) copy(t *testing.T, folder string) string {
	dir := t.TempDir()
	must(0, os.CopyFS(dir, os.DirFS(r.path(folder))))
	return dir
}

// facts are what differs each time that a server is populated.
type facts struct {
	ServerKey                string
	KeySet                   json.RawMessage
	Accounts                 map[string]string
	TOTPSecret, RecoveryCode string
	Passkey                  sitetest.Passkey
	RaceTime                 string
	Match                    string `json:",omitempty"`
}

func (r release) facts(backend string) facts {
	var all map[string]facts
	must(0, json.Unmarshal(must(os.ReadFile(r.path("facts.json"))), &all))
	return all[backend]
}

func releaseEnviron(postgresURL string) []string {
	if postgresURL == "" {
		return []string{anyPort}
	}
	return append(onPostgres(postgresURL), anyPort, "DLMP_MATCHMAKING_API_URL=https://localhost:1")
}

func eachRelease(t *testing.T, test func(*testing.T, release)) {
	t.Parallel()
	for _, r := range releases(t) {
		t.Run(filepath.Base(string(r)), func(t *testing.T) { test(t, r) })
	}
}

//ci:norace
func TestEveryReleasesDirectoryOpensWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		dir := r.copy(t, "server")
		succeed(t, "check", "--dir", dir)
		r.wantWhole(serveDir(t, dir), r.facts("sqlite"))
	})
}

//ci:norace
func TestEveryReleasesDirectoryOpensWholeTenYearsOn(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		dir := r.copy(t, "server")
		db := openData(dir, "", "site")
		for _, update := range must(database.All(t.Context(), db, database.One[string], `
			SELECT format('UPDATE %s SET %s = %s - 3653 * 86400000', t.name, c.name, c.name) FROM sqlite_schema t, pragma_table_info(t.name) c
			WHERE t.type = 'table' AND (c.name GLOB '*_at' OR c.name = 'signs_from')`)) {
			must(db.Exec(update))
		}
		must(0, errors.Join(db.Close(), os.Remove(filepath.Join(dir, "data", "tls.crt")))) // One that has expired is replaced in the same way.
		r.wantWhole(serveDir(t, dir), r.facts("sqlite"))
	})
}

//ci:norace
func TestEveryReleasesBackupsAreRestoredWhole(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		for _, backend := range []string{"sqlite", "postgres"} {
			t.Run(backend, func(t *testing.T) {
				dir, address := t.TempDir(), ""
				if backend == "postgres" {
					address = pgtest.URL(t)
				}
				if _, stderr, code := dlmp(t, onPostgres(address), "restore", r.path(backend+".tar.gz"), "--dir", dir); code != 0 {
					t.Fatal(stderr)
				}
				r.wantWhole(serveDir(t, dir, releaseEnviron(address)...), r.facts(backend))
			})
		}
	})
}

func TestEveryReleasesResourcePassesItsOwnTests(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		if said := succeed(t, "test", "tipjar", "--dir", r.copy(t, "server")); !strings.Contains(said, "2 passed") {
			t.Error(said)
		}
	})
}

func TestEveryReleasesMapAndRunFileKeepEveryValue(t *testing.T) {
	eachRelease(t, func(t *testing.T, r release) {
		dir := t.TempDir()
		succeed(t, "export", r.path("map.json"), "-o", filepath.Join(dir, "run.json"))
		succeed(t, "import", r.path("run.json"), "-o", filepath.Join(dir, "map.json"))
		succeed(t, "export", filepath.Join(dir, "map.json"), "-o", filepath.Join(dir, "again.json"))
		for _, name := range []string{"run.json", "again.json"} {
			r.wantValuesOf(t, "run.json", must(os.ReadFile(filepath.Join(dir, name))))
		}
	})
}

// wantValuesOf compares JSON with a file of the release. It may have gained keys, and a newer version.
func (r release) wantValuesOf(t *testing.T, name string, text []byte) {
	t.Helper()
	var old, now map[string]any
	must(0, errors.Join(json.Unmarshal(must(os.ReadFile(r.path(name))), &old), json.Unmarshal(text, &now)))
	delete(old, "version")
	var compare func(path string, old, now any)
	compare = func(path string, old, now any) {
		members, _ := now.(map[string]any)
		items, _ := now.([]any)
		if oldMembers, ok := old.(map[string]any); ok {
			for key, value := range oldMembers {
				compare(path+"."+key, value, members[key])
			}
		} else if oldItems, ok := old.([]any); ok && len(items) == len(oldItems) {
			for i, item := range oldItems {
				compare(fmt.Sprintf("%s[%d]", path, i), item, items[i])
			}
		} else if !reflect.DeepEqual(old, now) {
			t.Errorf("%s was %v, and is %v", path, old, now)
		}
	}
	compare(name, old, now)
}

// wantWhole finds all that populate stored, as those who stored it would.
func (r release) wantWhole(s *testServer, f facts) {
	t := s.t
	wantText := func(what, text string, parts ...string) {
		t.Helper()
		if !containsAll(text, parts...) {
			t.Errorf("%s lacks some of %q:\n%s", what, parts, text)
		}
	}
	wantText("the restart plan", s.Console("restart-plan"), "daily at 04:00 (Asia/Tokyo)")
	s.Console("restart-daily", "off") // It might fall due.
	wantText("/server.json", s.get("/server.json"), "Fixture Town", f.ServerKey)
	var published token.KeySet
	must(0, json.Unmarshal(f.KeySet, &published))
	for id := range published {
		wantText("the key set", s.get("/.well-known/jwks.json"), id)
	}
	if s.OwnerURL != "" {
		t.Error("the site has lost its owner")
	}

	r.wantPlayers(s, f)
	owner := visitor{jar: must(cookiejar.New(nil))}
	options := must(owner.post(t.Context(), s, "/login/passkey/options", nil))
	must(owner.post(t.Context(), s, "/login/passkey", url.Values{"credential": {f.Passkey.At(s.URL).Get(options)}}))
	pages := map[string][]string{
		"/admin/bans":                         {"Cheat", "Aimbot", "192.0.2.0/24", "Proxies"},
		"/admin/staff":                        {"Ada", "Referee"},
		"/admin/allow-list":                   {"Ada"},
		"/admin/players/" + f.Accounts["Ada"]: {"Helps newcomers"},
		"/admin/audit":                        {"map.upload", "Shouting"},
		"/admin/maps/download?file=1":         {`"stone"`},
	}
	if f.Match != "" {
		pages["/admin/ranked/matches/"+f.Match] = []string{"Ada", "Zoë", "1662", "1338"}
	}
	for path, parts := range pages {
		wantText(path, must(owner.get(s, path)), parts...)
	}
	wantText("the anticheat's mode", s.Console("anticheat"), "watches")
	wantText("the anticheat's page", owner.resourcePage(s, "anticheat.suspects", f.ServerKey), "Cheat", "Jumped too far", "Moved 60.0 m")
	r.wantValuesOf(t, "map.json", []byte(must(owner.get(s, "/admin/maps/download?file=map"))))

	s.Stop()
	// Any resource that did not start, and any file that was passed over, is in the log. A later town is no fault of the saved map.
	for _, line := range regexp.MustCompile(`level=ERROR.*|level=WARN.*(cannot be read|map: ).*`).FindAllString(s.Log(), -1) {
		if !strings.Contains(line, "own map file has changed") {
			t.Error(line)
		}
	}
}

// resourcePage returns the first state that the panel's stream gives of a resource's page.
func (v visitor) resourcePage(s *testServer, page, server string) string {
	query := url.Values{"page": {page}, "server": {server}, "viewer": {strings.Repeat("a", 16)}}
	request := must(http.NewRequestWithContext(patience(s.t), http.MethodGet, s.URL+"/admin/pages/watch?"+query.Encode(), nil))
	response := must((&http.Client{Transport: s.HTTP.Transport, Jar: v.jar}).Do(request))
	defer response.Body.Close()
	for lines := bufio.NewReader(response.Body); ; {
		if line, err := lines.ReadString('\n'); err != nil || strings.Contains(line, `"content":`) {
			return line
		}
	}
}

func (r release) wantPlayers(s *testServer, f facts) {
	t, ctx := s.t, patience(s.t)
	enter := func(name string, proof client.Proof, changes ...func(*client.Options)) *client.Client {
		t.Helper()
		c := s.Dial(changes...)
		raw, err := c.FetchToken(ctx, proof)
		if err != nil || accountIn(raw) != f.Accounts[name] {
			t.Fatalf("%s logs in with %v, and the token %s", name, err, raw)
		}
		return must(c, c.SubmitToken(ctx, raw))
	}
	try := func(name string) error {
		return s.Dial().Login(ctx, client.Credentials{Name: name, Password: password})
	}
	must(0, try("Owner"))
	wantError(t, "the banned account", try("Cheat"), "Aimbot")
	wantError(t, "the deleted account", try("Leaver"), "wrong")
	wantError(t, "a password without its second factor", try("Zoë"), "second_factor_required")

	ada := enter("Ada", client.Credentials{Name: "Ada", Password: password})
	for command, answer := range map[string]string{"wealth": "100 coins, 2 coffees, 1 trucks", "tips": "Ada was glad; seal 0, 255"} {
		_ = ada.Command(command)
		awaitLine(t, ada, answer)
	}
	_, _ = ada.Command("times dash"), ada.Action("tipjar.open", true)
	awaitView(t, ada, "missions.times", "Your best is "+f.RaceTime)
	awaitView(t, ada, "tipjar.jar", "Ada gave 20")
	awaitView(t, ada, "tipjar.board", `"total":20`)

	// The code of the next half minute is unused even if the fixture was written just now.
	for _, code := range []string{sitetest.TOTPCode(f.TOTPSecret, time.Now().Add(30*time.Second)), f.RecoveryCode} {
		asked := false
		zoe := enter("Zoë", client.Credentials{Name: "Zoë", Password: password, SecondFactor: func(prompt string) (string, error) {
			if asked {
				return "", errors.New(prompt)
			}
			asked = true
			return code, nil
		}})
		_ = ada.Command("stats Zoë")
		awaitLine(t, ada, "Zoë: kills 1 (headshots 0), deaths 0, rounds won 1 of 1.")
		_ = zoe.Chat("hello")
		awaitLine(t, zoe, "Shouting")
		await(t, zoe, "the warning", func(s *client.State) bool { return len(s.Warnings) == 1 && s.Warnings[0].Text == "Last chance" })
	}

	device := r.copy(t, "device")
	for name := range digests(device) {
		must(0, os.Chmod(filepath.Join(device, name), 0o600)) // git keeps no modes
	}
	enter("Visitor", client.Guest{}, func(o *client.Options) { o.KeyDir = device })
}
