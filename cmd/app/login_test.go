package app_test

import (
	"crypto/ed25519"
	"encoding/base64"
	"errors"
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/golang-jwt/jwt/v5"

	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/gameserver/client"
)

func wantDisconnect(t *testing.T, err error, cause, reason string) {
	t.Helper()
	if d, ok := errors.AsType[*client.DisconnectError](err); !ok || d.Cause != cause || !strings.Contains(d.Reason, reason) {
		t.Errorf("got %v, want %s with %q", err, cause, reason)
	}
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func TestABadTokenAdmitsNobody(t *testing.T) {
	s := startServer(t, nil)
	s.Join("Ada").Close()
	ada := client.Credentials{Name: "Ada", Password: password}
	db := dbtest.Open(t, database.Source{Path: filepath.Join(s.Dir, "data", "site.db")})
	siteKey := ed25519.NewKeyFromSeed(must(database.All(t.Context(), db, database.One[[]byte], `SELECT seed FROM signing_keys`))[0])
	otherPublic, otherKey, _ := ed25519.GenerateKey(nil)
	other := base64.RawURLEncoding.EncodeToString(otherPublic)

	// forge changes a good token and signs it again.
	forge := func(method jwt.SigningMethod, key any, changes jwt.MapClaims) func(string) string {
		return func(good string) string {
			parsed, _, _ := jwt.NewParser().ParseUnverified(good, jwt.MapClaims{})
			for name, value := range changes {
				if _, present := parsed.Claims.(jwt.MapClaims)[name]; !present {
					t.Fatalf("a token has no claim %s", name)
				}
				parsed.Claims.(jwt.MapClaims)[name] = value
			}
			parsed.Method, parsed.Header["alg"] = method, method.Alg()
			return must(parsed.SignedString(key))
		}
	}
	var used string
	submit := func(change func(string) string) error {
		c := s.Dial()
		defer c.Close()
		used = change(must(c.FetchToken(patience(t), ada)))
		return c.SubmitToken(patience(t), used)
	}
	if err := submit(forge(jwt.SigningMethodEdDSA, siteKey, nil)); err != nil {
		t.Fatalf("a token that was only signed again: %v", err)
	}
	spent, past := used, time.Now().Add(-5*time.Minute).Unix()
	for name, change := range map[string]func(string) string{
		"expired":           forge(jwt.SigningMethodEdDSA, siteKey, jwt.MapClaims{"iat": past, "exp": past + 60}),
		"replayed":          func(string) string { return spent },
		"unsigned":          forge(jwt.SigningMethodNone, jwt.UnsafeAllowNoneSignatureType, nil),
		"another key":       forge(jwt.SigningMethodEdDSA, otherKey, nil),
		"another algorithm": forge(jwt.SigningMethodHS256, []byte(siteKey.Public().(ed25519.PublicKey)), nil),
		"another server":    forge(jwt.SigningMethodEdDSA, siteKey, jwt.MapClaims{"aud": other}),
		"another issuer":    forge(jwt.SigningMethodEdDSA, siteKey, jwt.MapClaims{"iss": "https://elsewhere.example"}),
		"another session":   forge(jwt.SigningMethodEdDSA, siteKey, jwt.MapClaims{"nonce": "another"}),
		"another device":    forge(jwt.SigningMethodEdDSA, siteKey, jwt.MapClaims{"device": other}),
		"junk":              func(string) string { return "a.b.c" },
	} {
		t.Run(name, func(t *testing.T) { wantDisconnect(t, submit(change), "refused", "") })
	}
	if joins := strings.Count(s.Log(), "player joined"); joins != 2 {
		t.Errorf("%d joins, want the 2 good ones", joins)
	}
}

func TestTheGoClientSendsAPasswordOnlyToItsOwnSite(t *testing.T) {
	s := startServer(t, nil)
	c := must(client.Dial(patience(t), s.URL, client.Options{HTTPClient: s.HTTP, Site: "https://accounts.invalid"}))
	defer c.Close()
	if err := c.Login(patience(t), client.Credentials{Name: "Ada", Password: password, Register: true}); err == nil || !strings.Contains(err.Error(), "set Options.Site") {
		t.Errorf("got %v", err)
	}
}

func TestAPasswordIsInNothingThatTheSiteHandsOnOrKeeps(t *testing.T) {
	s := startServer(t, files{
		"resources/login/resource.toml": `scripts = ["server.lua"]`,
		"resources/login/server.lua": `
			dlmp.events.on("session_started", function(player) dlmp.auth.request_login(player) end)
			dlmp.events.on("login_verified", function(player, login)
			  print("given " .. dlmp.json.encode(login))
			  dlmp.auth.admit(player)
			end)`,
	})
	seen := map[string]string{}
	for _, register := range []bool{true, false} {
		c := s.Dial()
		if _, err := c.FetchToken(patience(t), client.Credentials{Name: "Bo", Password: password + "?"}); err == nil {
			t.Fatal("a wrong password got a token")
		}
		token := must(c.FetchToken(patience(t), client.Credentials{Name: "Ada", Password: password, Register: register}))
		must(0, c.SubmitToken(patience(t), token))
		seen[fmt.Sprint("the token, with register ", register)] = string(must(base64.RawURLEncoding.DecodeString(strings.Split(token, ".")[1])))
	}
	s.Stop()
	if seen["the log"] = s.Log(); !regexp.MustCompile(`given .*Ada`).MatchString(s.Log()) {
		t.Error("Lua did not print what it was given")
	}
	for name := range digests(s.Dir) {
		seen[name] = string(must(os.ReadFile(filepath.Join(s.Dir, name))))
	}
	if !strings.Contains(seen["data/site.db"], "Ada") {
		t.Error("the site's database was not read")
	}
	for where, text := range seen {
		if strings.Contains(text, password) || strings.Contains(text, url.QueryEscape(password)) {
			t.Error("a password is in", where)
		}
	}
}

func TestNamesAndPasswordsInAnyScriptWorkAndVariantsAreOneName(t *testing.T) {
	s := startServer(t, nil, "DLMP_LIMITS_REGISTRATIONS_PER_HOUR=100")
	for name, variant := range map[string]string{"Zo\u00eb": "ZOE\u0308", "Дмитрий": "дмитрий", "小明": "小明", "Ｆｕｌｌ": "full"} {
		first := s.Dial()
		if err := first.Login(patience(t), client.Credentials{Name: name, Password: "пароль caf\u00e9 密码", Register: true}); err != nil {
			t.Fatal(err)
		}
		second := s.Dial()
		err := second.Login(patience(t), client.Credentials{Name: variant, Password: password, Register: true})
		if refusal, ok := errors.AsType[*client.SiteError](err); !ok || refusal.Code != "name_taken" {
			t.Errorf("registering %s beside %s: %v", variant, name, err)
		}
		if err := second.Login(patience(t), client.Credentials{Name: variant, Password: "пароль cafe\u0301 密码"}); err != nil {
			t.Fatal(err)
		}
		if got, want := second.State().Name, first.State().Name; got != want {
			t.Errorf("%s plays as %s, want %s", variant, got, want)
		}
	}
	if strings.Contains(s.Log(), "пароль") {
		t.Error("a password is in the log")
	}
}

func TestAccountsAndTheServersIdentityOutlastARestart(t *testing.T) {
	s := startServer(t, nil)
	ada := s.Join("Ada")
	before, key := s.Console("--json", "players"), s.get("/server.json")
	s.Stop()
	<-ada.Done()
	wantDisconnect(t, ada.Err(), "shutdown", "shutting down")

	s = serveDir(t, s.Dir)
	if err := s.Dial().Login(patience(t), client.Credentials{Name: "ada", Password: password}); err != nil {
		t.Fatal(err)
	}
	field := func(text, name string) string {
		_, rest, _ := strings.Cut(text, `"`+name+`":"`)
		return rest[:strings.IndexByte(rest, '"')]
	}
	if field(s.Console("--json", "players"), "account") != field(before, "account") || field(s.get("/server.json"), "key") != field(key, "key") {
		t.Error("the account's id or the server's key changed")
	}
}
