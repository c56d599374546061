package app_test

import (
	"os"
	"testing"

	"dlmp/web/browsertest"
)

// earshot is a game mode that puts each player somewhere by name. The voice carries 30 m, and Far is still in view.
var earshot = files{
	"resources/earshot/resource.toml": `scripts = ["server.lua"]`,
	"resources/earshot/server.lua": `
		local places = { Ada = { 7, 101.5, -78 }, Near = { 7, 100, -85 }, Far = { 7, 100, -30 }, Elsewhere = { 8, 101, -79 } }
		local function put(player, place)
			dlmp.players.set_scope(player, place[1])
			dlmp.players.teleport(player, { x = place[2], y = place[3], z = -0.2, yaw = 0 })
		end
		dlmp.commands.add("places", { help = "Put everyone in their place." }, function()
			for _, player in ipairs(dlmp.players.all()) do put(player, places[dlmp.players.name(player)]) end
			return "Everyone is placed."
		end)
		dlmp.commands.add("gather", { help = "Put everyone together." }, function()
			for _, player in ipairs(dlmp.players.all()) do put(player, places.Near) end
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

func TestOnlyANearPlayerInTheSameScopeHearsTheMicrophone(t *testing.T) {
	const ready, alive, heard = "packets[2]", "packets[4]", "packets[6]"
	s := startServer(t, earshot)
	pictures := os.Getenv("DLMP_SCREENSHOTS") != ""
	first := browsertest.New(t)
	join := func(tab *browsertest.Browser, name string) browserPlayer {
		tab.Prepare(watchVoice)
		if pictures && (name == "Ada" || name == "Near") {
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
	ada, near, far, elsewhere := join(first, "Ada"), join(first.NewTab(), "Near"), join(first.NewTab(), "Far"), join(first.NewTab(), "Elsewhere")
	ada.say("Slash", "places")
	ada.chat.WaitText("li", "Everyone is placed.")

	ada.KeyDown("KeyN")
	near.Wait("loudest > 0.05")
	near.WaitText("#voice-speakers", "Ada")
	near.Screenshot("voice-heard")
	ada.Screenshot("voice-talking")
	ada.KeyUp("KeyN")
	near.Wait("!document.querySelector('#voice-speakers li')")
	// A keep-alive that comes now has come behind any frame.
	for _, p := range []browserPlayer{ada, far, elsewhere} {
		p.Eval("window.before = "+alive, nil)
	}
	for name, p := range map[string]browserPlayer{"the speaker": ada, "the far player": far, "the player in another scope": elsewhere} {
		p.Wait(alive + " > before")
		var frames int
		if p.Eval(heard, &frames); frames != 0 {
			t.Errorf("%s received %d frames", name, frames)
		}
	}

	// Nothing but their places kept those two from hearing.
	ada.say("Slash", "gather")
	ada.KeyDown("KeyN")
	far.Wait("loudest > 0.05")
	elsewhere.Wait("loudest > 0.05")
	if pictures {
		near.Press("Escape")
		near.Screenshot("voice-menu")
		near.Click("#open-voice")
		near.Click("[aria-label='Mute Far']")
		near.Screenshot("voice-page")
		near.ColorScheme("dark")
		near.Resize(360, 640)
		near.Screenshot("voice-page-phone")
	}

	// A view cannot have the microphone that the page has.
	var allowed bool
	if ada.chat.Eval("document.featurePolicy.allowsFeature('microphone')", &allowed); allowed {
		t.Error("a view may use the microphone")
	}
	s.Console("voice-mute", "Ada", "No music")
	ada.WaitText("#voice-notice", "staff have muted you: No music")
	ada.Screenshot("voice-silenced")
	far.Wait("!document.querySelector('#voice-speakers li')")
	for _, p := range []browserPlayer{ada, near, far, elsewhere} {
		if problems := p.Errors(); len(problems) > 0 {
			t.Errorf("the page reported %q", problems)
		}
	}
}
