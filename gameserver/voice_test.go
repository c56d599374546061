package gameserver_test

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/console"
	"dlmp/gameserver/protocol"
)

// voiceYard is a yard with voice, in which the players stand at the origin with theirs connected.
func voiceYard(t *testing.T, names ...string) (*yard, []*gameserver.Actor) {
	t.Parallel()
	y := &yard{game: newGame(t, files{
		"yard/server.lua": yardMode + "\nA = dlmp.voice", "yard/yard.json": yardMap, "yard/resource.toml": `map = "yard.json"`,
		"keys/resource.toml": "actions = { near = { talks = 'near' }, far = { talks = 'channel' } }",
		"rival/server.lua": `local channel = dlmp.voice.create_channel("Rival")
			dlmp.events.on("player_joined", function(p)
			  dlmp.voice.mute(p, "Rival's") dlmp.voice.set_range(p, 1) dlmp.voice.join(p, channel) dlmp.voice.talk(p, channel)
			end)`,
	}, func(r *gameserver.Rules) { r.VoiceRange = 30 })}
	y.must(y.Start("login", "yard", "keys"))
	var actors []*gameserver.Actor
	for _, name := range names {
		a := y.join(name)
		y.must(a.Place(0, 0, 0))
		a.OpenVoice()
		actors = append(actors, a)
	}
	y.Settle()
	return y, actors
}

// hears has one actor say a frame, and reports whether the other got it.
func (y *yard) hears(listener, speaker *gameserver.Actor, onChannel bool) bool {
	listener.Voice.Heard = nil
	y.must(speaker.Speak(onChannel))
	return len(listener.Voice.Heard) > 0
}

func TestAFrameReachesExactlyThoseInEarshotOrOnItsChannelOnce(t *testing.T) {
	y, actors := voiceYard(t, "a", "b", "c", "d", "e", "f")
	y.lua(`C = { A.create_channel("Quiet"), A.create_channel("Aloud", { aloud = true }) }`)
	type model struct {
		x, reach, scope, talk int
		in                    [3]bool
		muted, gone           bool
	}
	random, models, kinds := rand.New(rand.NewPCG(1, 2)), slices.Repeat([]model{{reach: 30}}, len(actors)), map[string]int{}
	for range 300 {
		i, channel := random.IntN(len(actors)), 1+random.IntN(2)
		m, do := &models[i], func(format string, args ...any) {
			y.lua(fmt.Sprintf("local p = %d ", actors[i].ID) + fmt.Sprintf(format, args...))
		}
		switch random.IntN(9) {
		case 0, 1:
			m.x, m.gone = 15*random.IntN(10), false
			do("P.spawn(p, at(%d))", m.x)
		case 2:
			m.scope = random.IntN(3) / 2
			do("P.set_scope(p, %d)", m.scope)
		case 3:
			m.reach = []int{0, 15, 60, 5000}[random.IntN(4)]
			do("A.set_range(p, %d)", m.reach)
		case 4, 5:
			m.in[channel], m.talk = true, channel
			do("A.join(p, C[%d]) A.talk(p, C[%[1]d])", channel)
		case 6:
			if m.in[channel] = false; m.talk == channel {
				m.talk = 0
			}
			do("A.leave(p, C[%d])", channel)
		case 7:
			m.muted = !m.muted && channel == 1
			do("A[%v and 'mute' or 'unmute'](p)", m.muted)
		default:
			m.gone = true
			do("P.despawn(p)")
		}
		for s, speaker := range actors {
			from, onChannel := models[s], random.IntN(2) == 0
			y.must(speaker.Speak(onChannel))
			for l, listener := range actors {
				to, want, got := models[l], "", ""
				switch earshot := !from.gone && !to.gone && from.scope == to.scope && from.reach > 0 && max(from.x-to.x, to.x-from.x) <= min(from.reach, 100); {
				case l == s || from.muted:
				case onChannel && to.in[from.talk]:
					want = "channel"
				case earshot && (!onChannel || from.talk == 2):
					want = "near"
				}
				for _, f := range listener.Voice.Heard {
					switch _, seen := listener.Sees[f.Speaker]; {
					case f.Channel == uint32(from.talk) && f.Name == string(rune('a'+s)) && f.Range == 0:
						got += "channel"
					case f.Channel == 0 && seen && f.Range == float32(min(from.reach, 100)):
						got += "near"
					default:
						got += fmt.Sprintf("%+v", f)
					}
				}
				if listener.Voice.Heard = nil; got != want {
					t.Fatalf("%+v heard %q of %+v (on its channel: %v), want %q", to, got, from, onChannel, want)
				}
				kinds[fmt.Sprint(want, onChannel)]++
			}
		}
	}
	if len(kinds) != 5 {
		t.Errorf("the run met only %v", kinds)
	}
}

func TestEveryMuteAndRemovalSilencesBeforeTheStepEnds(t *testing.T) {
	y, actors := voiceYard(t, "ann", "bob")
	ann, bob := actors[0], actors[1]
	check := func(what string, do func(), silence protocol.Silence, reason string) {
		t.Helper()
		y.Queue(func() {
			if do(); silence != protocol.NotSilenced {
				same(y, "heard at once after "+what, y.hears(bob, ann, false), false)
			}
		})
		y.Settle()
		same(y, "heard after "+what, y.hears(bob, ann, false), silence == protocol.NotSilenced)
		same(y, "the state after "+what, fmt.Sprint(ann.Voice.State.Silence, ann.Voice.State.Reason), fmt.Sprint(silence, reason))
		same(y, "hears after "+what, y.hears(ann, bob, false), true)
	}
	check("a resource's mute", func() { y.must(y.Core.MuteVoice(ann.ID, "yard", "Dead\nmen")) }, protocol.SilencedByGame, "Dead men")
	check("another's unmute", func() { y.must(y.Core.UnmuteVoice(ann.ID, "keys")) }, protocol.SilencedByGame, "Dead men")
	check("its unmute", func() { y.must(y.Core.UnmuteVoice(ann.ID, "yard")) }, protocol.NotSilenced, "")
	check("the site's mute", func() {
		y.Core.Obey(link.Ruling{Player: uint32(ann.ID), Standing: link.Standing{Mute: &token.Mute{Reason: "Spam", Until: time.Unix(1_800_000_003, 0)}}})
	}, protocol.SilencedByStaff, "Spam")
	_, err := y.Command("voice-unmute ann")
	same(y, "lifting the site's mute", fmt.Sprint(err), "ann is muted by the site; lift that on the player's page in the panel")
	y.Advance(3 * time.Second)
	check("its end", func() {}, protocol.NotSilenced, "")
	check("the console's mute", func() { y.must(y.Core.StaffMuteVoice(ann.ID, "Music")) }, protocol.SilencedByStaff, "Music")

	ann = y.join("ann")
	y.must(ann.Place(1, 0, 0))
	ann.OpenVoice()
	y.Settle()
	check("joining again", func() {}, protocol.SilencedByStaff, "Music")
	y.Console.RunLine(console.Caller{Permissions: []string{link.PlayersView}}, "voice-unmute ann", func(_ console.Result, refusal error) { err = refusal })
	same(y, "an unmute by a viewer", fmt.Sprint(err), "voice-unmute needs the permission players.mute")
	same(y, "the list", strings.Join(strings.Fields(y.console("voice")), " "), "ID NAME VOICE RANGE TALKS ON MUTED BY 2 bob speaking 30 m - - 3 ann connected 30 m - staff: Music")
	y.console("voice-unmute ann")
	check("voice-unmute", func() {}, protocol.NotSilenced, "")

	y.lua(`c = A.create_channel("Both") A.join(ann, c) A.join(bob, c) A.talk(ann, c) on.player_left = function(p) A.join(p, c) end`)
	y.Queue(func() {
		y.must(y.Core.Kick(ann.ID, ""))
		same(y, "heard after a kick", y.hears(bob, ann, false) || y.hears(bob, ann, true), false)
		same(y, "hears after a kick", y.hears(ann, bob, false), false)
	})
	y.Settle()
	same(y, "the connection's end", ann.Voice.Closed.Cause, protocol.VoiceLeft)
	y.is("A.members(c)", "[2]")
}

func TestAStoppedResourceLeavesNoChannelMuteRangeOrKey(t *testing.T) {
	y, actors := voiceYard(t, "ann", "bob")
	ann, bob := actors[0], actors[1]
	y.must(y.Start("rival"))
	y.lua(`A.mute(bob) A.set_range(bob, 7)`)
	y.is("A.state(ann)", `{"channels":[1],"connected":true,"muted":true,"range":1,"reason":"Rival's","speaking":false,"talks_on":1}`)
	same(y, "the channels", strings.Join(strings.Fields(y.console("voice-channels")), " "), "ID RESOURCE LABEL MEMBERS 1 rival Rival ann, bob")
	y.console("stop rival")
	same(y, "Ann's state", fmt.Sprint(*ann.Voice.State), "{0  30 [] 0 [{keys.far true} {keys.near false}]}")
	same(y, "Bob's state", fmt.Sprint(*bob.Voice.State), "{2  7 [] 0 [{keys.far true} {keys.near false}]}")
	same(y, "heard", y.hears(bob, ann, false), true)
	y.console("stop keys")
	same(y, "keys", len(ann.Voice.State.Keys), 0)
	same(y, "heard with no key", y.hears(bob, ann, false), false)

	for code, want := range map[string]string{
		`A.join(ann, 1)`:                     "voice channel 1 has been removed",
		`A.leave(ann, 99999)`:                "there is no voice channel 99999",
		`A.talk(ann, A.create_channel("x"))`: "player 1 has not joined",
		`A.create_channel(" ")`:              "needs a label",
		`A.set_range(ann, -1)`:               "metres",
		`A.mute(9)`:                          "there is no player 9",
		`for i = 1, 17 do A.join(bob, A.create_channel("x")) end`: "already in 16 voice channels",
	} {
		if got := y.try(code); !containsAll(got, "error: ", want) {
			t.Errorf("%s gave %q, want %q", code, got, want)
		}
	}
	y.write(files{"keys/resource.toml": "[actions.a]\ntalks = 'loud'"})
	_, _ = y.Command("start keys")
	y.wantError(`resource.toml:2: actions.a.talks: must be "near" or "channel"`)
}

func TestResourcesHearOfABurstOnceAtEachEnd(t *testing.T) {
	y, actors := voiceYard(t, "ann")
	y.lua(`log = {} dlmp.events.on("speaking_changed", function(p, speaking) log[#log + 1] = speaking end)`)
	for _, pause := range []time.Duration{tick, 5 * tick, tick, 7 * tick, tick} {
		y.must(actors[0].Speak(false))
		y.Advance(pause)
	}
	y.lua("A.mute(ann)")
	for range 10 {
		y.must(actors[0].Speak(false))
		y.Advance(tick)
	}
	y.is("log", "[true,false,true,false]")
}

func TestTicketsGoOnlyToTheAdmittedAndOneASecond(t *testing.T) {
	y, actors := voiceYard(t, "ann")
	waiting := y.Connect()
	waiting.Do(&protocol.VoiceRequest{})
	wantEnded(t, waiting, protocol.CauseRefused, "VoiceRequest is not allowed before logging in")
	same(y, "a waiting session's voice messages", len(received[*protocol.VoiceTicket](waiting))+len(received[*protocol.VoiceState](waiting)), 0)
	for range 30 {
		actors[0].Do(&protocol.VoiceRequest{})
	}
	y.Advance(5 * time.Second)
	same(y, "tickets", len(received[*protocol.VoiceTicket](actors[0])), 3)

	g := play(t, nil)
	a := g.join("ann")
	a.Do(&protocol.VoiceRequest{})
	if _, err := g.Command("voice"); a.Ended != nil || a.Voice.State != nil || len(received[*protocol.VoiceTicket](a)) > 0 || err == nil {
		t.Errorf("without voice: ended %v, state %v, the console's error %v", a.Ended, a.Voice.State, err)
	}
}
