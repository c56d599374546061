package config

import (
	"bytes"
	"regexp"
	"strings"
	"testing"
)

// namesFiles reports whether loading the text could read the files that a PostgreSQL URL names.
func namesFiles(text string) bool {
	return strings.Contains(strings.ReplaceAll(text, "\x00", ""), "postgres:")
}

// FuzzAFileLoadsOrNamesItsFaultAndAnEditChangesOneValue allows an edit to fail, as [Edit.Apply] does, but not to leave a file that loads with a wrong value.
func FuzzAFileLoadsOrNamesItsFaultAndAnEditChangesOneValue(f *testing.F) {
	f.Add(Template(), "A \"name\"")
	f.Add([]byte("\ufeff[server] # mine\r\nname = '''x'''\r\n[game]\r\nresources = [\r\n  \"login\", # first\r\n]\r\n"), "é")
	f.Add([]byte("server = { motd = 'a' }\nweb.listen = ':0'\ngame.udp_listen = '[::1]:1'\n[settings.chat]\nx = nan"), `\`)
	placed := regexp.MustCompile(`^server\.toml(:[1-9]\d*)?: `)
	f.Fuzz(func(t *testing.T, data []byte, name string) {
		if namesFiles(string(data)) {
			return
		}
		want, err := fromBytes(data, nil)
		if err != nil {
			if !placed.MatchString(err.Error()) {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if d, err := openDocument(data); err == nil && !bytes.Equal(d.bytes(), data) {
			t.Fatalf("with no edit the file becomes %q", d.bytes())
		}
		k, err := Edit{Key: "server.name", Value: func(Config) (string, error) { return name, nil }}.assign(&want)
		if err != nil {
			return
		}
		edited, err := rewrite(data, k)
		if err != nil {
			return
		}
		if got, err := fromBytes(edited, nil); err == nil && !sameValues(got, want) {
			t.Fatalf("the edit gives %q", edited)
		}
	})
}

func FuzzAVariableGivesAValueWithinItsBoundsOrAPlacedError(f *testing.F) {
	keys := new(Default()).keys()
	for i := range keys {
		f.Add(uint8(i), []string{"1", "10.0.0.0/8, ::1", "90s", "NaN", "localhost:80"}[i%5])
	}
	f.Fuzz(func(t *testing.T, which uint8, value string) {
		if namesFiles(value) {
			return
		}
		variable := variableOf(keys[int(which)%len(keys)].path())
		c, err := fromBytes(nil, []string{variable + "=" + value})
		if err != nil {
			if !strings.HasPrefix(err.Error(), variable+": ") && !strings.HasPrefix(err.Error(), FileName) {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		if g := c.Game; g.TickRate < 1 || g.MaxPlayers < 1 || !(g.ViewDistance >= 1) || g.PreAuthTimeout <= 0 || c.PublicURL(nil).Host == "" {
			t.Fatalf("%s=%q gives %+v at %v", variable, value, g, c.PublicURL(nil))
		}
	})
}
