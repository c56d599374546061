package app_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dlmp/gameserver/client"
	"dlmp/gameserver/transport/udp/udptest"
)

// board logs what players do, and shows each of them the notes that they or the console have pinned to it.
var board = files{
	"resources/board/resource.toml": `scripts = ["server.lua"]
		actions.open.suggested_key = "C"
		views.notes = { template = "notes.html", title = "Notes", focus = true, actions.pin.text.type = "string" }`,
	"resources/board/notes.html": `<p id="notes">[{{.notes}}]</p>
		<form data-action="pin" data-reset><input name="text" aria-label="Note" autofocus></form>`,
	"resources/board/server.lua": `
		local notes = ""
		local function log(player, what) dlmp.log.info("<<" .. dlmp.players.name(player) .. " " .. what .. ">>") end
		local function pin(text)
			notes = notes .. " " .. text
			for _, player in ipairs(dlmp.players.all()) do
				if dlmp.views.is_open(player, "notes") then dlmp.views.update(player, "notes", { notes = notes }) end
			end
		end
		dlmp.events.on("player_joined", function(player) log(player, "joined") end)
		dlmp.events.on("player_left", function(player, cause) log(player, cause) end)
		dlmp.events.on("suspicion", function(player, kind) log(player, kind) end)
		dlmp.events.on("chat_proposed", function(player, text) log(player, "said " .. text) end)
		dlmp.actions.on("open", function(player) dlmp.views.open(player, "notes", { notes = notes }) end)
		dlmp.views.on("notes", "pin", function(player, form)
			log(player, "pinned " .. form.text)
			pin(form.text)
		end)
		dlmp.console.add("news", { help = "Tell everyone.", args = { { name = "text" } } }, function(text)
			dlmp.chat.tell_all("~" .. text)
			pin(text)
		end)`,
}

// cabledServer is a server with the board, which players reach only through a cable and a UDP relay.
type cabledServer struct {
	*testServer

	cable *cable
	relay *udptest.Link
}

func startCabled(t *testing.T, grace string) cabledServer {
	t.Helper()
	address := "127.0.0.1:" + freePort(t)
	s := cabledServer{cable: newCable(t, address), relay: udptest.Relay(t, address, 1, udptest.Faults{})}
	s.testServer = startServer(t, board, "DLMP_WEB_LISTEN="+address, "DLMP_WEB_PUBLIC_URL=https://"+s.cable.front.Addr().String(),
		"DLMP_GAME_UDP_ADDRESS="+s.relay.Address(), "DLMP_GAME_RESUME_GRACE="+grace)
	return s
}

var boardEntry = regexp.MustCompile(`<<(\w+) (.*?)>>`)

// wantStory waits for the last of these, and compares them with all that Lua has seen of a player.
func (s cabledServer) wantStory(name string, want ...string) {
	s.t.Helper()
	s.awaitLogged("<<"+name+" "+want[len(want)-1]+">>", 1)
	var got []string
	for _, entry := range boardEntry.FindAllStringSubmatch(s.Log(), -1) {
		if entry[1] == name {
			got = append(got, entry[2])
		}
	}
	if !slices.Equal(got, want) {
		s.t.Errorf("of %s Lua saw %q, want %q", name, got, want)
	}
}

// exchange has a chat line and a view's action go up, and a line and a view's state come down, all named for a round.
// It returns a function that waits for the action's answer.
func (s cabledServer) exchange(c *client.Client, round string) (answered func()) {
	s.t.Helper()
	s.Console("news", "down"+round)
	if err := c.Chat("~up" + round); err != nil {
		s.t.Fatal(err)
	}
	ctx, result := patience(s.t), make(chan string, 1)
	go func() {
		result <- fmt.Sprint(c.Submit(ctx, "board.notes", "pin", map[string]any{"text": "up" + round}))
	}()
	return func() {
		s.t.Helper()
		if got := <-result; got != "map[] <nil>" {
			s.t.Fatalf("the action of round %s ended with %s", round, got)
		}
	}
}

func wantEnding(t *testing.T, c *client.Client, part string) {
	t.Helper()
	if err := c.Wait(patience(t), func(*client.State) bool { return false }); !strings.Contains(err.Error(), part) {
		t.Errorf("the session ended with %q, want %q", err, part)
	}
}

func TestAGoClientComesBackFromADropWithNothingLostOrRepeated(t *testing.T) {
	for _, carrier := range []client.Transport{client.WebSocket, client.UDP} {
		t.Run(string(carrier), func(t *testing.T) {
			t.Parallel()
			over := func(o *client.Options) { o.Transport = carrier }
			// Cy's network goes silent for good, on a server that waits only a second.
			brief := startCabled(t, "1s")
			cy := brief.Join("Cy", over)
			brief.cable.Swallow(true)
			brief.cable.Plug(false)
			brief.relay.Cut(true)

			s := startCabled(t, "25s")
			ada, bo := s.Join("Ada", over), s.Join("Bo", over)
			if err := ada.Action("board.open", true); err != nil {
				t.Fatal(err)
			}
			awaitView(t, ada, "board.notes", "[]")

			// Loudly. What goes up has arrived by then, and Ada has not heard so. Her datagrams go on from a new port.
			s.cable.Swallow(false)
			answered := s.exchange(ada, "1")
			s.awaitLogged("pinned up1", 1)
			s.cable.Reset(false)
			if s.relay.Rebind(); carrier == client.UDP {
				ada.Interrupt()
			}
			poll(t, "the resume", func() bool { return ada.Resumes() > 0 })
			answered()

			// Silently, with nothing getting through until both have noticed.
			s.cable.Swallow(true)
			s.cable.Plug(false)
			s.relay.Cut(true)
			answered = s.exchange(ada, "2")
			downloaded := make(chan error, 1)
			go func() {
				_, err := ada.Map(t.Context())
				downloaded <- err
			}()
			s.Console("kick", "Bo", "Behave.")
			poll(t, "the drop to be noticed", func() bool { return ada.State().Reconnecting && bo.State().Reconnecting })
			before := ada.State().Pose
			if err := ada.Move(func(p client.Pose) client.Pose { p.Position[0]++; return p }); err != nil || ada.State().Pose != before {
				t.Errorf("a move during the drop ended with %v at %v", err, ada.State().Pose)
			}
			s.cable.Plug(true)
			s.relay.Cut(false)
			answered()
			if err := <-downloaded; err != nil {
				t.Errorf("a download that began in the drop: %v", err)
			}
			wantEnding(t, bo, "(kicked): Behave.")

			awaitView(t, ada, "board.notes", "[ down1 up1 down2 up2]")
			awaitLine(t, ada, "~up2")
			var lines []string
			for _, line := range ada.State().Lines {
				if strings.HasPrefix(line.Text, "~") {
					lines = append(lines, line.Text)
				}
			}
			if want := []string{"~down1", "~up1", "~down2", "~up2"}; !slices.Equal(lines, want) || ada.State().Reconnecting {
				t.Errorf("Ada read %q, want %q; she is %+v", lines, want, ada.State().Self)
			}
			ada.Close()
			s.wantStory("Ada", "joined", "said ~up1", "pinned up1", "said ~up2", "pinned up2", "quit")
			s.wantStory("Bo", "joined", "kicked")
			wantEnding(t, cy, "(lost)")
			brief.wantStory("Cy", "joined", "lost")
		})
	}
}
