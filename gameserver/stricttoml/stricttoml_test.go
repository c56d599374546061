package stricttoml_test

import (
	"errors"
	"io/fs"
	"net/netip"
	"reflect"
	"strings"
	"testing"

	"dlmp/gameserver/stricttoml"
)

type field struct {
	Type string
	Max  *float64
}

type view struct {
	Focus   bool
	Actions map[string]map[string]field
}

type game struct {
	MaxPlayers int `toml:"max_players"`
	Rate       uint8
	Host       netip.Addr
}

type spawn struct {
	At   [2]int8
	Next *spawn
}

type document struct {
	Depends  []string
	Game     game
	Views    map[string]*view
	Spawns   []spawn
	Settings map[string]any
	Skipped  string `toml:"-"`
}

const sample = `depends = [
  "economy",
  "chat",
]
settings.shop = { tax = 0.5, tags = [1, "a"] }

[game]
max_players = 10
host = "::1"

[views.shop]
focus = true
actions.buy = { item = { type = "string", max = 32 } }

[[spawns]]
at = [1, 2]
[[spawns]]
[spawns.next]
at = [3, -4]
`

func TestEveryShapeIsDecodedOverTheDefaults(t *testing.T) {
	got := document{Depends: []string{"a", "b", "c"}, Game: game{Rate: 20}}
	saved := "\ufeff" + strings.ReplaceAll(sample, "\n", "\r\n")
	if _, err := stricttoml.Decode("f", []byte(saved), &got); err != nil {
		t.Fatal(err)
	}
	want := document{
		Depends: []string{"economy", "chat"},
		Game:    game{MaxPlayers: 10, Rate: 20, Host: netip.IPv6Loopback()},
		Views: map[string]*view{"shop": {
			Focus:   true,
			Actions: map[string]map[string]field{"buy": {"item": {Type: "string", Max: new(32.0)}}},
		}},
		Spawns:   []spawn{{At: [2]int8{1, 2}}, {Next: &spawn{At: [2]int8{3, -4}}}},
		Settings: map[string]any{"shop": map[string]any{"tax": 0.5, "tags": []any{int64(1), "a"}}},
	}
	if !reflect.DeepEqual(got, want) {
		t.Errorf("got  %+v\nwant %+v", got, want)
	}
}

func decodeError(t *testing.T, text string) string {
	t.Helper()
	_, err := stricttoml.Decode("f", []byte(text), &document{})
	if err == nil {
		t.Fatalf("%q was accepted", text)
	}
	return err.Error()
}

func TestFaultsNameTheLineTheKeyAndTheFix(t *testing.T) {
	for _, c := range [][2]string{
		{"[game]\n\nmax_player = 1", "f:3: unknown key game.max_player (did you mean max_players?)"},
		{"[game]\nRate = 1", "f:2: unknown key game.Rate (did you mean rate?)"},
		{"\n[gmae]\nrate = 1", "f:2: unknown key gmae (did you mean game?)"},
		{"max_players = 1", "f:1: unknown key max_players (it belongs under [game])"},
		{"game.focus = true", "f:1: unknown key game.focus (it belongs under [views.NAME])"},
		{"[game]\ndepends = []", "f:2: unknown key game.depends (it belongs at the top level, above the first [section])"},
		{"[game]\nzzz = 1\naaa = 1", "f:2: unknown key game.zzz (known keys: host, max_players, rate)"},
		{"skipped = ''", "f:1: unknown key skipped (known keys: depends, game, settings, spawns, views)"},
		{"[views.'a b']\nactions.x = { y = { tpye = '' } }", `f:2: unknown key views."a b".actions.x.y.tpye (did you mean type?)`},
		{"[game]\nmax_players = 'ten'", `f:2: game.max_players: expected a whole number, got "ten"`},
		{"game.max_players = 10.0", "f:1: game.max_players: expected a whole number, got 10.0"},
		{"game.max_players = 2020-01-01", "f:1: game.max_players: expected a whole number, got a date or time"},
		{"game.rate = -1", "f:1: game.rate: expected a whole number from 0 to 255, got -1"},
		{"game.host = true", "f:1: game.host: expected text in quotes, got true"},
		{"game.host = 'x'", `f:1: game.host: ParseAddr("x"): unable to parse IP`},
		{"[[game]]", "f:1: game: expected a table, got a list"},
		{"depends = 'chat'", `f:1: depends: expected a list in [brackets], got "chat"`},
		{"depends = [\n'a',\n2]", "f:3: depends: expected text in quotes, got 2"},
		{"views.a.focus = 'yes'", `f:1: views.a.focus: expected true or false, got "yes"`},
		{"views.a.actions.b.c.max = nan", "f:1: views.a.actions.b.c.max: expected a number, got nan"},
		{"[[spawns]]\nat = [1, 2]\n[[spawns]]\nat = [1]", "f:4: spawns.at: expected a list of 2, got 1"},
		{"[[spawns]]\nat = [1, 200]", "f:2: spawns.at: expected a whole number from -128 to 127, got 200"},
		{"\n# caf\xe9", "f:2: the file is not UTF-8 (byte 0xE9); save it as UTF-8"},
	} {
		if got := decodeError(t, c[0]); got != c[1] {
			t.Errorf("%q:\ngot  %s\nwant %s", c[0], got, c[1])
		}
	}
}

func TestSyntaxErrorsNameTheUsualSlip(t *testing.T) {
	for line, want := range map[string]string{
		`name = “Town”`:        "unexpected character at start of value (use straight quotes",
		"name\u00a0= 1":        "special space",
		`file = "C:\Users\me"`: "forward slashes",
		`// note`:              "starts with #",
		`name: "Town"`:         "key = value",
		`focus = True`:         "true or false",
		`name = My Town`:       "in quotes",
		`wait = 90s`:           "in quotes",
		`at = 127.0.0.1:80`:    "in quotes",
		`first = 2`:            "already",
	} {
		if got := decodeError(t, "first = 1\n"+line+"\n"); !strings.HasPrefix(got, "f:2: ") || !strings.Contains(got, want) {
			t.Errorf("%s: got %q, want line 2 and %q", line, got, want)
		}
	}
}

func TestATableThatIsOpenedTwiceIsToldItsFirstLine(t *testing.T) {
	got := decodeError(t, "# [voice]\n[voice] # near\n[web]\n\n[ voice ]\r\nrange = 5\n")
	if !strings.HasPrefix(got, "f:5: ") || !strings.HasSuffix(got, "(move these keys under its header on line 2)") {
		t.Error(got)
	}
}

func TestLaterChecksPointAtTheNearestLine(t *testing.T) {
	source, err := stricttoml.Decode("f", []byte(sample), &document{})
	if err != nil {
		t.Fatal(err)
	}
	for key, want := range map[string]string{
		"game host":                       "f:9: game.host",
		"game rate":                       "f:7: game.rate",
		"depends 1":                       "f:3: depends",
		"views shop actions buy item max": "f:13: views.shop.actions.buy.item.max",
		"spawns 1 next at":                "f:19: spawns.next.at",
		"absent key":                      "f:1: absent.key",
	} {
		err := source.Errorf(strings.Fields(key), "%w", fs.ErrNotExist)
		if err.Error() != want+": file does not exist" || !errors.Is(err, fs.ErrNotExist) {
			t.Errorf("%s: got %q, want %q", key, err, want)
		}
	}
	if !source.Has([]string{"game", "host"}) || source.Has([]string{"game", "rate"}) {
		t.Error("Has does not tell a written key from an absent one")
	}
}

func FuzzEveryFaultHasAFileAndLine(f *testing.F) {
	f.Add(sample)
	f.Add("spawns = []\n[spawns.next]")
	f.Fuzz(func(t *testing.T, text string) {
		_, err := stricttoml.Decode("f", []byte(text), &document{})
		if err != nil && (!strings.HasPrefix(err.Error(), "f:") || strings.HasPrefix(err.Error(), "f: ")) {
			t.Errorf("no line in %q", err)
		}
	})
}
