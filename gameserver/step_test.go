package gameserver_test

import (
	"fmt"
	"reflect"
	"slices"
	"strings"
	"testing"
	"time"

	"pgregory.net/rapid"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

func TestWhatAHandlerCausesIsQueuedBehindIt(t *testing.T) {
	g := play(t, files{
		"a/server.lua": `
			dlmp.events.on("player_joined", function(p) dlmp.players.spawn(p) dlmp.players.kick(p) print("a joined") end)
			dlmp.events.on("player_spawned", function() print("a spawned") end)
			dlmp.events.on("player_left", function() print("a left") end)`,
		"b/server.lua": `for _, name in ipairs({ "player_joined", "player_spawned", "player_left" }) do
			dlmp.events.on(name, function(p) print("b", name, dlmp.players.name(p), dlmp.players.is_online(p)) end)
		end`,
	})
	g.Join(token.Login{Name: "Ada"})
	g.wantPrinted("a joined", "b player_joined Ada false", "a spawned", "b player_spawned Ada false", "a left", "b player_left Ada false")
}

func TestChatFailsClosed(t *testing.T) {
	g := play(t, files{"filter/server.lua": `
		dlmp.events.on("chat_proposed", function(player, text)
		  if text == "refuse" then return false end
		  if text == "err" then error("boom") end
		  if text == "overrun" then while true do end end
		  if text == "wait" then pcall(dlmp.timers.sleep, 0) return true end
		  if text == "kick" then dlmp.players.kick(player) end
		end)
		dlmp.events.on("chat", function(_, text) print(text) end)`})
	ada, bo := g.join("Ada"), g.join("Bo")
	for text, fault := range map[string]string{"refuse": "", "err": "filter/server.lua:4: boom", "overrun": "filter/server.lua:5: instruction limit", "wait": "wait"} {
		if say(ada, text); fault != "" {
			g.wantError(fault)
		}
	}
	say(ada, " fine\n\x1b<b> ")
	say(ada, "kick")
	wantLines(t, bo, "Ada: fine  <b>")
	g.wantPrinted("fine  <b>")
}

func TestNoLineSlipsPastAFilterAsItRestarts(t *testing.T) {
	g := play(t, files{
		"words/server.lua":     `dlmp.export("banned", function() dlmp.timers.sleep(1) return "rude" end)`,
		"filter/resource.toml": `depends = ["words"]`,
		"filter/server.lua":    `local banned = dlmp.import("words").banned() dlmp.events.on("chat_proposed", function(_, text) return text ~= banned end)`,
	})
	ada, bo := g.join("Ada"), g.join("Bo")
	g.Queue(func() { g.Host.Restart("filter", func(error) {}) })
	g.Settle()
	say(ada, "rude")
	wantLines(t, ada, "The server could not check that line, so it was not sent.")
	g.Advance(time.Second)
	say(ada, "rude")
	say(ada, "kind")
	wantLines(t, bo, "Ada: kind")
}

func TestACrowdCannotGetASoundResourceStopped(t *testing.T) {
	g := play(t, files{
		"r/resource.toml": "[actions.a]", "r/server.lua": `dlmp.actions.on("a", function() for _ = 1, 3000 do end print("pressed") end)`,
		"freeroam/server.lua": "", // the bundled one cannot start within this limit
	}, func(r *gameserver.Rules) { r.Scripts.Limits.Instructions = 10_000 })
	for _, a := range []*gameserver.Actor{g.join("Ada"), g.join("Bo"), g.join("Cy"), g.join("Di")} {
		for i := range 96 {
			a.Queue(&protocol.Action{Name: "r.a", Pressed: i%2 == 0})
		}
	}
	g.Settle()
	if presses := len(g.printed()); presses != 4*15 {
		t.Errorf("%d presses reached Lua", presses)
	}
}

func TestChatHasALengthAndARate(t *testing.T) {
	g := play(t, nil)
	ada, bo := g.join("Ada"), g.join("Bo")
	say(ada, strings.Repeat("é", 257))
	wantLines(t, ada, "That line is too long, and was not sent.")
	for i := range 20 {
		say(ada, fmt.Sprint(i))
	}
	if len(bo.Lines) > 12 || !strings.Contains(strings.Join(ada.Lines, ""), "too fast") {
		t.Errorf("%d lines got through, and the sender read %q", len(bo.Lines), ada.Lines)
	}
	g.Advance(time.Second)
	bo.Lines = nil
	say(ada, "/help is only text here")
	wantLines(t, bo, "Ada: /help is only text here")
}

func TestCommandsAreParsedCheckedAndAnsweredOnlyToTheirSender(t *testing.T) {
	g := play(t, files{"c/server.lua": `
		dlmp.commands.add("pay", { help = "Pay.", args = {
		  { name = "to", type = "player" }, { name = "sum", type = "integer" }, { name = "note", type = "text", optional = true },
		} }, function(_, to, sum, note) return dlmp.players.name(to) .. " " .. sum + 1 .. " " .. tostring(note) end)
		dlmp.commands.add("secret", { help = "", permission = "x" }, function() return "in" end)
		dlmp.commands.add("fail", { help = "" }, function() error("boom") end)`})
	ada, bo := g.join("Ada"), g.join("Bo Ré")
	for line, want := range map[string]string{
		`PAY "bo RÉ" 5 it's "for"  you`: `Bo Ré 6 it's "for"  you`,
		"pay 2 5":                       "Bo Ré 6 nil",
		"pay 2 five":                    `/pay: SUM must be a whole number, not "five". Usage: /pay TO SUM [NOTE...]`,
		"pay 9 5":                       "/pay: no player with the id 9 is online. Usage: /pay TO SUM [NOTE...]",
		"pay":                           "/pay: TO is missing. Usage: /pay TO SUM [NOTE...]",
		"pya":                           "There is no command /pya (did you mean pay?).",
		"secret":                        "You may not use /secret.",
		"fail":                          "/fail went wrong on the server.",
	} {
		command(ada, line)
		wantLines(t, ada, want)
	}
	wantLines(t, bo)
	g.wantError("c/server.lua:6: boom")
	holder := g.Join(token.Login{Name: "Cy", Permissions: []string{"x"}})
	command(holder, "secret")
	wantLines(t, holder, "in")
}

func TestEveryWayOutFreesThePlayer(t *testing.T) {
	for cause, leave := range map[string]func(*game, *gameserver.Actor){
		"quit":   func(_ *game, a *gameserver.Actor) { a.Quit() },
		"kicked": func(g *game, _ *gameserver.Actor) { g.console("kick ada go away") },
		"banned": func(g *game, a *gameserver.Actor) {
			g.Queue(func() { g.Core.Obey(link.Ruling{Player: uint32(a.ID), End: &link.End{Cause: link.EndBanned}}) })
		},
		"timeout":   func(g *game, a *gameserver.Actor) { a.Deaf = true; g.Advance(31 * time.Second) },
		"malformed": func(_ *game, a *gameserver.Actor) { a.Do(&protocol.Login{}) },
	} {
		t.Run(cause, func(t *testing.T) {
			g := play(t, files{"r/resource.toml": "[views.v]\nkit = 'dialog'", "r/server.lua": `
				dlmp.events.on("player_joined", function(p)
				  if p == 1 then dlmp.views.open(p, "v") dlmp.timers.after(40, function() print("timer") end, p) end
				end)
				dlmp.events.on("player_left", function(p, cause) if p == 1 then print(cause) end end)
				dlmp.console.add("look", { help = "" }, function()
				  print(#dlmp.views.viewers("v"), #dlmp.players.all(), select(2, pcall(dlmp.players.name, 1)):match("player 1 .*"))
				end)`})
			ada, bo := g.join("Ada"), g.join("Bo")
			leave(g, ada)
			g.Advance(time.Minute)
			g.console("look")
			g.wantPrinted(cause, "0 1 player 1 has left")
			if next := g.join("Ada"); next.ID != 3 || len(bo.Sees) != 1 {
				t.Errorf("the next id is %d, and the other player sees %v", next.ID, bo.Sees)
			}
		})
	}
}

func TestAShutdownRemovesPlayersBeforeItStopsResources(t *testing.T) {
	g := play(t, files{"r/server.lua": `
		dlmp.events.on("player_left", function(_, cause) print(cause) end)
		dlmp.events.on("stop", function() print(#dlmp.players.all()) end)`})
	ada, waiting := g.join("Ada"), g.Connect()
	g.succeed(g.Close())
	g.wantPrinted("shutdown", "0")
	wantEnded(t, ada, protocol.CauseShutdown, "shutting down")
	wantEnded(t, waiting, protocol.CauseShutdown, "shutting down")
}

func TestPlayersSeeEachOtherOnlyInOneScopeAndInRange(t *testing.T) {
	g := play(t, files{"r/server.lua": `
		dlmp.commands.add("scope", { help = "", args = { { name = "n", type = "integer" } } }, dlmp.players.set_scope)
		dlmp.commands.add("tp", { help = "" }, function(p) dlmp.players.teleport(p, { x = 5, y = 0, z = 0, yaw = 90 }) end)`})
	ada, bo := g.join("Ada"), g.join("Bo")
	g.succeed(ada.Place(0, 0, 0))
	for _, c := range []struct {
		x    float32
		seen bool
	}{{50, true}, {105, true}, {111, false}, {105, false}, {99, true}} {
		g.succeed(bo.Place(c.x, 0, 0))
		if pose, seen := ada.Sees[uint32(bo.ID)]; seen != c.seen || (seen && pose.Position[0] != c.x) {
			t.Errorf("at %v: seen %v at %v", c.x, seen, pose.Position)
		}
	}
	overtaken := &protocol.Move{Placement: *bo.Placement}
	command(bo, "tp")
	bo.Do(overtaken)
	if pose := ada.Sees[uint32(bo.ID)]; pose.Position[0] != 5 || pose.Yaw != 1<<14 {
		t.Errorf("after a teleport: %+v", pose)
	}
	if command(bo, "scope 1"); len(ada.Sees)+len(bo.Sees) > 0 {
		t.Errorf("across scopes they see %v and %v", ada.Sees, bo.Sees)
	}
}

func TestActionsAlternateAndNeedTheirContext(t *testing.T) {
	g := play(t, files{
		"r/resource.toml": "[actions.use]\nsuggested_key = 'e'\n[actions.mark]\ncontext = 'editor'\nsuggested_key = '1'",
		"r/server.lua": `
			dlmp.actions.on("use", function(p) print("down") dlmp.actions.push_context(p, "editor") end)
			dlmp.actions.on_release("use", function(p) print("up") dlmp.actions.pop_context(p, "editor") end)
			dlmp.actions.on("mark", function() print("mark") end)`,
	})
	a := g.join("Ada")
	for _, step := range []string{"-use", "+mark", "+nothing", "+use", "+use", "+mark", "-mark", "-use", "+mark"} {
		a.Do(&protocol.Action{Name: "r." + step[1:], Pressed: step[0] == '+'})
	}
	g.wantPrinted("down", "mark", "up")
	g.console("stop r")
	var told []string
	for _, m := range a.Received {
		switch m := m.(type) {
		case *protocol.Actions:
			told = append(told, fmt.Sprint(m.List))
		case *protocol.Contexts:
			told = append(told, fmt.Sprint(m.Stack))
		}
	}
	if got, want := strings.Join(told, " "), "[{r.mark mark editor Digit1  } {r.use use play KeyE  }] [editor] [] []"; got != want {
		t.Errorf("the client was told %s, want %s", got, want)
	}
}

func TestTimersRunInOrderByTheStepsTime(t *testing.T) {
	g := play(t, files{"r/server.lua": `
		local function at(name) return function() print(name, dlmp.time.now()) end end
		dlmp.timers.after(0.2, at("second"))
		dlmp.timers.after(0.1, at("first"))
		dlmp.timers.after(0.2, at("third"))
		dlmp.timers.cancel(dlmp.timers.after(0.1, at("cancelled")))
		local runs, ticker = 0, nil
		ticker = dlmp.timers.every(0.4, function()
		  runs = runs + 1
		  if runs == 2 then dlmp.timers.cancel(ticker) end
		  pcall(dlmp.timers.sleep, 0.25)
		  print("tick", dlmp.time.now(), dlmp.time.unix())
		end)`})
	g.Advance(3 * time.Second)
	g.wantPrinted("first 0.1", "second 0.2", "third 0.2", "tick 0.65 1800000000", "tick 1.05 1800000001")
}

func TestAClientLearnsTheRoundTripAndTheServersClock(t *testing.T) {
	g := play(t, nil)
	a := g.join("Ada")
	a.Deaf = true
	g.Advance(time.Second)
	for _, trip := range []uint32{70, 80, 90, 60, 900} {
		a.Queue(&protocol.Pong{Echo: uint32(g.Core.Now().Milliseconds()) - trip})
	}
	g.Settle()
	if p, _ := g.Core.Player(a.ID); p.Ping != 80*time.Millisecond {
		t.Errorf("the server measured %v", p.Ping)
	}
	var pong pongs
	g.Step(5*time.Second, []gameserver.Input{
		{Do: func() { g.Core.Accept(&pong, nil, "") }},
		{Player: a.ID + 1, At: 4970 * time.Millisecond, Message: &protocol.Ping{Time: 100}},
	})
	if want := (pongs{Echo: 130, Time: 5000}); pong != want {
		t.Errorf("the answer is %+v, want %+v", pong, want)
	}
}

type pongs protocol.Pong

func (p *pongs) Send(m protocol.Message) {
	if pong, ok := m.(*protocol.Pong); ok {
		*p = pongs(*pong)
	}
}

func (*pongs) Backlog() int { return 0 }

func (*pongs) Close(protocol.Disconnect) {}

//ci:norace
func TestTheSameInputsGiveTheSameOutputs(t *testing.T) {
	content := files{"dice/server.lua": `dlmp.commands.add("roll", { help = "" }, function()
		local order = {}
		for key in pairs(dlmp.server.info()) do order[#order + 1] = key end
		dlmp.chat.tell_all(math.random(1e6) .. table.concat(order))
	end)`}
	run := func(acts []int) (transcript [][]protocol.Message) {
		g := play(t, content)
		_ = g.Start("chat", "scoreboard")
		actors := []*gameserver.Actor{g.join("first")}
		for i, act := range acts {
			switch a := actors[i*7%len(actors)]; act {
			case 0:
				actors = append(actors, g.Join(token.Login{Name: fmt.Sprint("p", i%5)}))
			case 1:
				a.Quit()
			case 2:
				command(a, "roll")
			case 3:
				command(a, "spawn")
			case 4:
				a.Do(&protocol.Action{Name: "scoreboard.show", Pressed: i%3 > 0})
			default:
				a.MoveTo(float32(i*9), 0, 0)
			}
		}
		for _, a := range actors {
			transcript = append(transcript, slices.DeleteFunc(a.Received, func(m protocol.Message) bool {
				_, hasNonce := m.(*protocol.LoginRequest) // a secret, so not drawn from the seed
				return hasNonce
			}))
		}
		return transcript
	}
	for seed := range 5 {
		acts := rapid.SliceOfN(rapid.IntRange(0, 5), 60, 60).Example(seed)
		if !reflect.DeepEqual(run(acts), run(acts)) {
			t.Fatalf("two runs of %v differ", acts)
		}
	}
}
