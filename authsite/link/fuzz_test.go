package link_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/json"
	"net/netip"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// FuzzAMessageReadsBackAndOnlyAProvedHelloPasses decodes as [link.Conn.Receive] does.
func FuzzAMessageReadsBackAndOnlyAProvedHelloPasses(f *testing.F) {
	key, challenge := ed25519.NewKeyFromSeed(bytes.Repeat([]byte{7}, ed25519.SeedSize)), link.Challenge{Version: link.Version, Nonce: "n"}
	hello, err := link.NewHello(key, challenge, "Downlink", []string{"https://play.example.com"})
	if err != nil {
		f.Fatal(err)
	}
	for _, m := range []link.Message{
		{Hello: &hello},
		{Welcome: &link.Welcome{Keys: token.NewSigner("site", key).Keys(), Time: time.Unix(1, 0).UTC()}},
		{Roster: &link.Roster{Players: []link.Player{{Name: "Ada"}}}, Result: &link.Result{}, Rulings: []link.Ruling{{}}},
	} {
		data, _ := json.Marshal(m)
		f.Add(data)
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		var m, again link.Message
		if json.Unmarshal(data, &m) != nil {
			return
		}
		if h := m.Hello; h != nil && h.Check(challenge) == nil {
			if h.Server != hello.Server || len(h.Origins) > link.MaxOrigins || strings.ContainsAny(strings.Join(h.Origins, ""), " ;*'\n") {
				t.Fatalf("%+v passes", h)
			}
		}
		first, err := json.Marshal(m)
		if err != nil {
			return // a time that can be read and not written
		}
		err = json.Unmarshal(first, &again)
		if second, _ := json.Marshal(again); err != nil || !bytes.Equal(first, second) {
			t.Fatalf("%s came back as %s, %v", first, second, err)
		}
	})
}

func FuzzAnOriginHasOneSpellingThatIsSafeInAPolicy(f *testing.F) {
	for _, seed := range []string{"https://Play.Example.com:443/", "http://[::1]:8080", "https://bücher.example", "https://a;b", "https://a:0443", "https://a:99999"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, raw string) {
		origin, err := link.Origin(raw)
		if err != nil {
			return
		}
		if again, err := link.Origin(origin); err != nil || again != origin || strings.ContainsAny(origin, " ;*',\"\r\n") {
			t.Fatalf("%q gives %q, and that gives %q, %v", raw, origin, again, err)
		}
		if port := origin[strings.LastIndexAny(origin, ":]")+1:]; port != "" && port[0] != '/' {
			if parsed, err := netip.ParseAddrPort("127.0.0.1:" + port); err != nil || parsed.String() != "127.0.0.1:"+port {
				t.Fatalf("no browser writes the port of %q so", origin)
			}
		}
	})
}

func FuzzARestartsTimesAreWithinTheirLimits(f *testing.F) {
	for _, seed := range []string{"16:30, 4:30 04:30", "24:00", "15", "-1"} {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, typed string) {
		if d, err := link.ParseRestartMinutes(typed); err == nil && (d < time.Minute || d > link.MaxRestartMinutes*time.Minute) {
			t.Fatalf("%q gives %v", typed, d)
		}
		if times, err := link.ParseRestartTimes(typed); err == nil {
			again, _ := link.ParseRestartTimes(strings.Join(times, ", "))
			if len(times) > link.MaxDailyRestarts || !slices.IsSorted(times) || !slices.Equal(again, times) {
				t.Fatalf("%q gives %q, and that %q", typed, times, again)
			}
		}
	})
}

func FuzzAnAddressBetweenSpacesIsHidden(f *testing.F) {
	f.Add("joined from", []byte{203, 0, 113, 9}, "at 12:30:01")
	f.Add("[", netip.MustParseAddr("2001:db8::9").AsSlice(), "]:80")
	f.Fuzz(func(t *testing.T, before string, raw []byte, after string) {
		address, ok := netip.AddrFromSlice(raw)
		if !ok || address.IsUnspecified() || strings.Contains(before+after, address.String()) {
			return
		}
		word := " " + address.String() + " "
		if got := link.HideAddresses(before + word + after); strings.Contains(got, word) {
			t.Fatalf("%q still shows %s", got, address)
		}
	})
}
