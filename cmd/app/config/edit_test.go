package config_test

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf16"

	"dlmp/cmd/app/config"
)

func editOf(dir, key, value string, environ ...string) config.Edit {
	return config.Edit{
		Dir: dir, Environ: environ, Key: key, Write: os.WriteFile,
		Value: func(config.Config) (string, error) { return value, nil },
		Check: func(_, _ config.Config) error { return nil },
	}
}

// edited applies an edit to a file, and returns what the file then holds.
func edited(t *testing.T, file, key, value string, environ ...string) (string, error) {
	t.Helper()
	dir := t.TempDir()
	path := filepath.Join(dir, config.FileName)
	if err := os.WriteFile(path, []byte(file), 0o600); err != nil {
		t.Fatal(err)
	}
	err := editOf(dir, key, value, environ...).Apply()
	after, _ := os.ReadFile(path)
	return string(after), err
}

func inUTF16(order binary.AppendByteOrder, text string) string {
	var data []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		data = order.AppendUint16(data, unit)
	}
	return string(data)
}

func TestAnEditChangesOneValueAndNoOtherByte(t *testing.T) {
	const players, name, resources = "game.max_players", "server.name", "game.resources"
	template := string(config.Template())
	encodings := map[string]func(string) string{
		"UTF-8":         func(s string) string { return s },
		"BOM and CRLF":  func(s string) string { return "\ufeff" + strings.ReplaceAll(s, "\n", "\r\n") },
		"CR":            func(s string) string { return strings.ReplaceAll(s, "\n", "\r") },
		"UTF-16LE, BOM": func(s string) string { return inUTF16(binary.LittleEndian, "\ufeff"+s) },
		"UTF-16BE":      func(s string) string { return inUTF16(binary.BigEndian, s) },
	}
	for what, c := range map[string]struct{ file, key, value, want string }{
		"present":       {"# 𠮷\n[game]\n  max_players\t=  0x10 # few\n", players, "9", "# 𠮷\n[game]\n  max_players\t=  9 # few\n"},
		"unchanged":     {"[game]\nmax_players = 0x10\n", players, "16", "[game]\nmax_players = 0x10\n"},
		"quoted key":    {"[ 'game' ]\n\"max_players\"=1", players, "9", "[ 'game' ]\n\"max_players\"=9"},
		"commented out": {template, players, "9", strings.Replace(template, "#max_players = 128\n", "#max_players = 128\nmax_players = 9\n", 1)},
		"absent":        {"[game]\n tick_rate = 5 # slow\n\n[log]\n#max_players = 1\n", players, "9", "[game]\n tick_rate = 5 # slow\n max_players = 9\n\n[log]\n#max_players = 1\n"},
		"empty section": {"\n[game] # ours", players, "9", "\n[game] # ours\nmax_players = 9"},
		"no section":    {"\n[settings.game]\nmax_players = nan", players, "9", "\n[settings.game]\nmax_players = nan\n\n[game]\nmax_players = 9\n"},
		"dotted":        {"game . max_players = 1\n", players, "9", "game . max_players = 9\n"},
		"among dotted":  {"game.tick_rate = 5\n[log]\n", players, "9", "game.tick_rate = 5\ngame.max_players = 9\n[log]\n"},
		"inline":        {"game = {tick_rate = 5, max_players = 1}\n", players, "9", "game = {tick_rate = 5, max_players = 9}\n"},
		"into inline":   {"game = { tick_rate = 5 }\n", players, "9", "game = { max_players = 9, tick_rate = 5 }\n"},
		"empty inline":  {"game = {}\n", players, "9", "game = { max_players = 9 }\n"},
		"fraction":      {"[game]\n", "game.view_distance", "1e2", "[game]\nview_distance = 100\n"},
		"long text":     {"[server]\nmotd = '''\na\nb''' # hi\n", "server.motd", "x\n[log]\a", "[server]\nmotd = \"x\\u000A[log]\\u0007\" # hi\n"},
		"decoy in text": {"[server]\nmotd = '''\n#name = 1\nname = 2'''\n", name, `"Zoë" \`, "[server]\nmotd = '''\n#name = 1\nname = 2'''\nname = \"\\\"Zoë\\\" \\\\\"\n"},
		"new list":      {"[game]\n", resources, "login, *", "[game]\nresources = [\"login\", \"*\"]\n"},
		"list":          {"game.resources = ['a', 'b', 'c', 'd']\n", resources, "b,x,c", "game.resources = ['b', \"x\", 'c']\n"},
		"reordered":     {"game.resources = ['a', 'b']\n", resources, "b,a", "game.resources = [\"b\", 'a']\n"},
		"emptied":       {"game.resources = ['a', 'b']\n", resources, "", "game.resources = []\n"},
		"list on lines": {
			"[game]\nresources = [ # all\n  'a', # one, first\n  'b',\n  'c', # three\n  'd' # four\n]\n", resources, "x,a,d,y",
			"[game]\nresources = [ # all\n  \"x\",\n  'a', # one, first\n  # three\n  'd', # four\n  \"y\"\n]\n",
		},
		"leading commas": {"game.resources = [\n  'a' # one, two\n, 'b'\n]\n", resources, "b,c", "game.resources = [\n  # one, two\n 'b',\n \"c\"\n]\n"},
	} {
		for encoding, encode := range encodings {
			if got, err := edited(t, encode(c.file), c.key, c.value); err != nil || got != encode(c.want) {
				t.Errorf("%s in %s: %v\n got %q\nwant %q", what, encoding, err, got, encode(c.want))
			}
		}
	}
}

func TestARefusedEditSaysWhyAndLeavesTheFile(t *testing.T) {
	for _, c := range []struct{ file, key, value, want string }{
		{"", "game.max_players", "0", "expected 1 to 4096, got 0"},
		{"", "game.max_players", "many", `expected a whole number, got "many"`},
		{"", "game.view_distance", "NaN", "expected 1 to 100000"},
		{"", "server.name", "a\nb", "expected one line"},
		{"", "server.name", "\xff", "expected UTF-8"},
		{"", "game.resources", "a,a", `"a" is listed twice`},
		{"", "game.resources", "../a", "expected a resource's name"},
		{"", "web.listen", ":1", "web.listen can be changed only in server.toml"},
		{"", "game.max_player", "1", `unknown key "game.max_player" (did you mean game.max_players?)`},
		{"", "server.motd", "x", "the variable DLMP_SERVER_MOTD overrides server.motd"},
		{"[game]\nmax = 1", "server.name", "x", "server.toml has a mistake that must be mended first: server.toml:2"},
	} {
		got, err := edited(t, c.file, c.key, c.value, "DLMP_SERVER_MOTD=Hi")
		if err == nil || !strings.HasPrefix(err.Error(), c.want) || got != c.file {
			t.Errorf("%s = %q: %v, and the file is %q", c.key, c.value, err, got)
		}
	}
}

func TestAnEditRespectsTheFileAndWhoeverElseWritesIt(t *testing.T) {
	dir, target := t.TempDir(), filepath.Join(t.TempDir(), "shared.toml")
	expect := func(e config.Edit, want string) {
		t.Helper()
		if err := e.Apply(); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if err := errors.Join(os.WriteFile(target, nil, 0o400), os.Symlink(target, filepath.Join(dir, config.FileName))); err != nil {
		t.Fatal(err)
	}
	e := editOf(dir, "server.name", "New")
	expect(e, "cannot write server.toml or its folder: the file is read-only")

	if err := os.Chmod(target, 0o640); err != nil {
		t.Fatal(err)
	}
	e.Write = func(path string, _ []byte, perm fs.FileMode) error {
		if filepath.Base(path) != "shared.toml" || perm != 0o640 {
			t.Errorf("it would replace %s with the mode %v", path, perm)
		}
		return &fs.PathError{Op: "open", Path: path, Err: fs.ErrPermission}
	}
	expect(e, "nothing was saved, because the server cannot write server.toml or its folder: permission denied")

	e.Check = func(_, _ config.Config) error { return os.WriteFile(target, []byte("# mine"), 0o600) }
	expect(e, "something else has just changed")
}
