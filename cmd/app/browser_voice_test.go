package app_test

import (
	"os"
	"testing"

	"dlmp/web/browsertest"
)

// earshot is a game mode that puts Bob where its command says, and Ada beside a witness. The voice carries 30 m.
var earshot = files{
	"resources/earshot/resource.toml": `scripts = ["server.lua"]`,
	"resources/earshot/server.lua": `
		local args = { { name = "scope", type = "integer" }, { name = "y", type = "integer" } }
		dlmp.commands.add("place", { help = "Put everyone in their place.", args = args }, function(_, scope, y)
			local places = { Ada = { 7, 101.5, -78 }, Witness = { 7, 104, -78 }, Bob = { scope, 100, y } }
			for _, player in ipairs(dlmp.players.all()) do
				local place = places[dlmp.players.name(player)]
				dlmp.players.set_scope(player, place[1])
				dlmp.players.teleport(player, { x = place[2], y = place[3], z = -0.2, yaw = 0 })
			end
			return "Bob is at " .. scope .. " " .. y .. "."
		end)`,
}

// watchVoice counts the voice socket's packets by kind in packets, and keeps the loudest decoded sample in loudest.
const watchVoice = `
	window.packets = Array(7).fill(0);
	window.loudest = 0;
	window.WebSocket = class extends WebSocket {
		constructor(url) {
			super(url);
			if (this.url.endsWith("/voice")) this.addEventListener("message", ({data}) => packets[new Uint8Array(data)[0]]++);
		}
	};
	window.AudioDecoder = class extends AudioDecoder {
		constructor({output, error}) {
			super({error, output(audio) {
				const samples = new Float32Array(audio.numberOfFrames);
				audio.copyTo(samples, {planeIndex: 0, format: "f32-planar"});
				loudest = Math.max(loudest, ...samples);
				output(audio);
			}});
		}
	};`

// A page takes seconds to start, so one listener goes from place to place, and a Go client vouches that Ada was heard meanwhile.
func TestOnlyANearPlayerInTheSameScopeHearsTheMicrophone(t *testing.T) {
	const ready, alive, heard = "packets[2]", "packets[4]", "packets[6]"
	s := startServer(t, earshot)
	pictures := os.Getenv("DLMP_SCREENSHOTS") != ""
	first := browsertest.New(t)
	join := func(tab *browsertest.Browser, name string) browserPlayer {
		tab.Prepare(watchVoice)
		if pictures {
			tab.SlowFrames()
		} else {
			tab.Resize(480, 480)
			tab.Prepare("window.requestAnimationFrame = () => 0") // as in a background tab
		}
		tab.Goto(s.PlayURL)
		p := browserPlayer{Browser: tab, chat: tab.Frame("/views/chat/box")}
		p.register(name)
		p.waitInGame()
		p.Press("ShiftLeft") // sound begins with a key
		p.Wait(ready)
		return p
	}
	ada, bo := join(first, "Ada"), join(first.NewTab(), "Bob")
	witness := must(s.Join("Witness").OpenVoice(patience(t)))
	defer witness.Close()
	place := func(where string) {
		ada.say("Slash", "place "+where)
		ada.chat.WaitText("body", "Bob is at "+where+".")
	}

	for _, where := range []string{"7 -30", "8 -79"} { // far but in view, and near in another scope
		place(where)
		ada.KeyDown("KeyN")
		for range 10 {
			must(witness.Hear(patience(t)))
		}
		ada.KeyUp("KeyN")
		for last := false; !last; {
			last = must(witness.Hear(patience(t))).Last
		}
		// A keep-alive that comes now has come behind any frame.
		bo.Eval("window.before = "+alive, nil)
		bo.Wait(alive + " > before")
		var frames int
		if bo.Eval(heard, &frames); frames != 0 {
			t.Errorf("at %s the listener received %d frames", where, frames)
		}
	}

	// Nothing but its place kept the listener from hearing.
	place("7 -85")
	ada.KeyDown("KeyN")
	bo.Wait("loudest > 0.05")
	bo.WaitText("#voice-speakers", "Ada")
	bo.Screenshot("voice-heard")
	ada.Screenshot("voice-talking")
	ada.KeyUp("KeyN")
	bo.Wait("!document.querySelector('#voice-speakers li')")
	ada.KeyDown("KeyN")
	bo.WaitText("#voice-speakers", "Ada")
	if pictures {
		bo.Press("Escape")
		bo.Screenshot("voice-menu")
		bo.Click("#open-voice")
		bo.Click("[aria-label='Mute Witness']")
		bo.Screenshot("voice-page")
		bo.ColorScheme("dark")
		bo.Resize(360, 640)
		bo.Screenshot("voice-page-phone")
	}

	// A view cannot have the microphone that the page has.
	var allowed bool
	if ada.chat.Eval("document.featurePolicy.allowsFeature('microphone')", &allowed); allowed {
		t.Error("a view may use the microphone")
	}
	s.Console("voice-mute", "Ada", "No music")
	ada.WaitText("#voice-notice", "staff have muted you: No music")
	ada.Screenshot("voice-silenced")
	bo.Wait("!document.querySelector('#voice-speakers li')")
	var own int
	if ada.Eval(heard, &own); own != 0 {
		t.Errorf("the speaker received %d frames", own)
	}
	for _, p := range []browserPlayer{ada, bo} {
		if problems := p.Errors(); len(problems) > 0 {
			t.Errorf("the page reported %q", problems)
		}
	}
}
