package app_test

import (
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"reflect"
	"regexp"
	"strings"
	"testing"

	"dlmp/gameserver/client"
	"dlmp/gameserver/transport/udp/udptest"
)

// talker is a Go client with its voice open.
type talker struct {
	*client.Client
	voice *client.Voice
	t     *testing.T
}

// talker joins a player who stands so far east, in a scope, on a frequency.
func (s *testServer) talker(t *testing.T, name, where string, changes ...func(*client.Options)) talker {
	t.Helper()
	c := s.Join(name, changes...)
	_ = c.Command("stand " + where)
	_ = c.Command("radio 7")
	await(t, c, "the radio", func(s *client.State) bool { return s.Voice.TalksOn != 0 })
	v, err := c.OpenVoice(patience(t))
	if err != nil {
		t.Fatal(err)
	}
	return talker{c, v, t}
}

func (p talker) say(words string, onChannel bool) {
	if err := p.voice.Speak(client.SpokenFrame{Opus: []byte(words), OnChannel: onChannel}); err != nil {
		p.t.Fatal(err)
	}
}

// next holds that the next frame is this one. Nothing overtakes on loopback, so that also shows what was not heard.
func (p talker) next(words string) client.HeardFrame {
	p.t.Helper()
	f, err := p.voice.Hear(patience(p.t))
	if err != nil || string(f.Opus) != words {
		p.t.Fatalf("%s heard %q (%v), want %q", p.State().Name, f.Opus, err, words)
	}
	return f
}

func TestVoiceOverBothCarriers(t *testing.T) {
	t.Parallel()
	s := startServer(t, files{
		"resources/stand/resource.toml": "scripts = ['server.lua']",
		"resources/stand/server.lua": `dlmp.commands.add("stand", { help = "", args = { { name = "x", type = "number" }, { name = "scope", type = "integer" } } },
			function(p, x, scope) dlmp.players.set_scope(p, scope) dlmp.players.teleport(p, { x = x, y = -60, z = 0 }) end)`,
	}, "DLMP_METRICS_LISTEN=127.0.0.1:0", "DLMP_VOICE_RANGE=20")
	act := s.asNewOwner()
	metric := func(line string) {
		t.Helper()
		poll(t, line, func() bool { return regexp.MustCompile("(?m)^dlmp_voice_" + line).MatchString(s.scrape()) })
	}
	if _, body := s.fetch("/server.json"); !strings.Contains(body, `"voice":{"websocket":"/voice","range":20}`) {
		t.Errorf("/server.json is %s", body)
	}
	if _, err := s.Dial().OpenVoice(patience(t)); err == nil || !strings.Contains(err.Error(), "after logging in") {
		t.Errorf("opening voice in PreAuth gave %v", err)
	}
	ws, udp := s.talker(t, "Wes", "0 0"), s.talker(t, "Una", "19 0", overUDP(""))
	far, apart := s.talker(t, "Far", "-400 0", overUDP("")), s.talker(t, "Apart", "1 5")

	for _, pair := range [][2]talker{{ws, udp}, {udp, ws}} {
		speaker, near := pair[0], pair[1]
		self := speaker.State()
		await(t, near.Client, "the speaker", func(s *client.State) bool { return s.Others[self.Player].Name != "" })
		speaker.say("near", false)
		speaker.say("radio", true)
		want := client.HeardFrame{Speaker: self.Player, Name: self.Name, Sequence: 1, Range: 20, Opus: []byte("near")}
		if got := near.next("near"); !reflect.DeepEqual(got, want) {
			t.Errorf("heard %+v, want %+v", got, want)
		}
		want = client.HeardFrame{Speaker: self.Player, Name: self.Name, Sequence: 2, Channel: self.Voice.TalksOn, Opus: []byte("radio")}
		for _, listener := range []talker{near, far, apart} {
			if got := listener.next("radio"); !reflect.DeepEqual(got, want) {
				t.Errorf("heard %+v, want %+v", got, want)
			}
		}
	}

	var online []struct{ Account string }
	if err := json.Unmarshal([]byte(s.Console("--json", "players")), &online); err != nil {
		t.Fatal(err)
	}
	act("/admin/players/mute", "account", online[0].Account, "reason", "Spam", "duration", "1h")
	s.Console("voice-mute", "Una", "Spam")
	for _, p := range []talker{ws, udp} {
		await(t, p.Client, "the mute", func(s *client.State) bool { return s.Voice.MutedBy == "staff" && s.Voice.Reason == "Spam" })
		p.say("muted", true)
	}
	metric(`dropped_frames_total{reason="silenced"} 2$`)
	act("/admin/players/unmute", "account", online[0].Account)
	s.Console("voice-unmute", "Una")

	for _, p := range []talker{ws, udp} {
		await(t, p.Client, "the mute's end", func(s *client.State) bool { return s.Voice.MutedBy == "" })
		p.Interrupt()
		poll(t, "resuming", func() bool { return p.Resumes() == 1 })
		p.say("resumed", true)
		far.next("resumed")
	}

	lossy := s.talker(t, "Lossy", "300 0", overUDP(udptest.Relay(t, s.UDP, 1, udptest.Faults{Loss: 0.15, Duplicate: 0.2}).Address()))
	poll(t, "a frame over a lossy link", func() bool {
		lossy.say("lossy", true)
		return strings.Contains(s.Console("voice"), "Lossy  speaking")
	})
	far.next("lossy")

	// Apart is alone in its scope, so its flood reaches nobody. The client then opens another connection.
	for i := 0; i < 20_000 && apart.voice.Connected(); i++ {
		apart.say("flood", false)
	}
	metric(`closed_total{cause="flooding"} 1$`)
	if err := apart.voice.Speak(client.SpokenFrame{Opus: make([]byte, 401)}); err == nil || !strings.Contains(err.Error(), "400 bytes") {
		t.Errorf("an oversize frame gave %v", err)
	}

	again := must(udp.OpenVoice(patience(t)))
	<-udp.voice.Done()
	s.Console("kick", "Wes", "Enough")
	<-ws.voice.Done()
	wantDisconnect(t, ws.voice.Err(), "kicked", "Enough")
	again.Close()
	if !errors.Is(udp.voice.Err(), client.ErrVoiceReplaced) || !errors.Is(again.Speak(client.SpokenFrame{Last: true}), client.ErrVoiceClosed) {
		t.Errorf("the replaced voice ended with %v, and the closed one with %v", udp.voice.Err(), again.Err())
	}
	metric(`connections 3$`) // Far, Lossy, and Apart again
}

func TestAServerWithoutVoiceOffersNone(t *testing.T) {
	t.Parallel()
	s := startServer(t, nil, "DLMP_VOICE_ENABLED=false")
	c := s.Join("Ada")
	_, err := c.OpenVoice(patience(t))
	response, _ := s.fetch("/voice")
	if got := fmt.Sprint(err, c.State().Voice.Available, response.StatusCode); got != fmt.Sprint(client.ErrNoVoice, false, http.StatusNotFound) {
		t.Errorf("the error, the state and /voice are %s", got)
	}
}
