package gameserver_test

import (
	"testing"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

func TestAcceptingIsNotAdmittingAndAdmittingIsNotSpawning(t *testing.T) {
	g := play(t, nil)
	inside := g.join("Ada")
	a := g.Connect()
	say(inside, "a secret")
	g.console("say an announcement")
	g.Advance(time.Second)
	for _, m := range a.Received {
		switch m.(type) {
		case *protocol.LoginRequest, *protocol.ViewOpen, *protocol.ViewState:
		default:
			t.Errorf("a session in PreAuth was sent %T", m)
		}
	}
	if len(a.Sees) > 0 || !containsAll(a.Views["login.welcome"].Content, "Test", "1 of 8") {
		t.Errorf("it sees %v and has the views %v", a.Sees, a.Views)
	}

	a.Login(token.Login{Name: "Bo"})
	g.Advance(time.Second)
	if !a.Admitted || a.Placement != nil || len(a.Views)+len(a.Sees)+len(inside.Sees) > 0 {
		t.Fatalf("after logging in: %+v", a)
	}
	a.Do(&protocol.SpawnRequest{})
	if a.Placement == nil || len(a.Sees) != 1 || len(inside.Sees) != 1 || a.Placement.Pose == inside.Placement.Pose {
		t.Errorf("after asking to spawn: %+v", a)
	}
}

func TestAnythingButLoginTrafficIsRefusedInPreAuth(t *testing.T) {
	g := play(t, files{"spy/server.lua": `
		for _, name in ipairs({ "player_joined", "spawn_requested", "chat_proposed", "player_left" }) do
		  dlmp.events.on(name, function() print(name) end)
		end
		dlmp.commands.add("x", { help = "" }, function() print("command") end)`})
	for _, m := range []protocol.Message{
		&protocol.Chat{Text: "hi"}, &protocol.Command{Line: "x"}, &protocol.Move{}, &protocol.SpawnRequest{},
		&protocol.Action{Name: "scoreboard.show", Pressed: true}, &protocol.Hello{},
	} {
		a := g.Connect()
		a.Do(m)
		wantEnded(t, a, protocol.CauseRefused, protocol.KindOf(m).String()+" is not allowed before logging in")
	}
	g.wantPrinted()
}

func TestOnlyTheAuthResourceReachesPreAuth(t *testing.T) {
	g := play(t, files{
		"other/resource.toml": "[views.v]\nkit = 'dialog'",
		"other/server.lua": `dlmp.console.add("try", { help = "" }, function()
		  for _, f in ipairs({
		    function() dlmp.auth.admit(1) end,
		    function() dlmp.views.open(1, "v") end,
		    function() dlmp.players.spawn(1) end,
		    function() dlmp.events.on("login_verified", print) end,
		  }) do print((select(2, pcall(f)):gsub("^.-: ", ""))) end
		  print(#dlmp.players.all())
		end)`,
	})
	g.Connect()
	g.console("try")
	g.wantPrinted(
		`dlmp.auth.admit: this is for the auth resource alone, which game.auth_resource says is "login"`,
		"dlmp.views.open: player 1 has not been admitted",
		"dlmp.players.spawn: player 1 has not been admitted",
		`dlmp.events.on: this is for the auth resource alone, which game.auth_resource says is "login"`,
		"0")
}

func TestABrokenAuthResourceAdmitsNobody(t *testing.T) {
	const ask = `dlmp.events.on("session_started", dlmp.auth.request_login) `
	for name, c := range map[string]struct{ script, fault string }{
		"does not compile":     {"this is not Lua", "login/server.lua:1"},
		"fails as it starts":   {ask + `dlmp.events.on("login_verified", dlmp.auth.admit) error("boom")`, "boom"},
		"handles nothing":      {"", ""},
		"errs on arrival":      {`dlmp.events.on("session_started", function() error("boom") end)`, "boom"},
		"errs after admitting": {ask + `dlmp.events.on("login_verified", function(p) dlmp.auth.admit(p) error("boom") end)`, "boom"},
		"errs after a wait":    {ask + `dlmp.events.on("login_verified", function(p) dlmp.auth.admit(p) dlmp.timers.sleep(1) error("boom") end)`, "boom"},
		"errs in a timer":      {ask + `dlmp.events.on("login_verified", function(p) dlmp.timers.after(1, function() dlmp.auth.admit(p) error("boom") end) end)`, "boom"},
		"errs in another handler": {ask + `dlmp.events.on("login_verified", dlmp.auth.admit)
			dlmp.events.on("login_verified", function() dlmp.timers.sleep(1) error("boom") end)`, "boom"},
		"overruns":               {ask + `dlmp.events.on("login_verified", function(p) dlmp.auth.admit(p) while true do end end)`, "instruction limit"},
		"admits without a login": {`dlmp.events.on("session_started", dlmp.auth.admit)`, "no verified login"},
	} {
		t.Run(name, func(t *testing.T) {
			g := newGame(t, files{"login/server.lua": c.script})
			_ = g.Start("login", "freeroam")
			a := g.Connect()
			a.Login(token.Login{Name: "Ada"})
			g.Advance(2 * time.Second)
			if wantEnded(t, a, protocol.CauseRefused, "login is not working"); a.Admitted {
				t.Error("the session was admitted")
			}
			if c.fault != "" {
				g.wantError(c.fault)
			}
		})
	}
}

func TestAStoppedAuthResourceTurnsAwayTheWaitingAndLeavesThePlaying(t *testing.T) {
	g := play(t, nil)
	playing, waiting := g.join("Ada"), g.Connect()
	g.console("stop login")
	wantEnded(t, waiting, protocol.CauseRefused, "login is not working")
	wantEnded(t, g.Connect(), protocol.CauseRefused, "login is not working")
	if playing.Ended != nil {
		t.Errorf("a player was dropped: %v", playing.Ended)
	}
}

func TestTheAuthResourceGetsTheClaimsAndMayRefuse(t *testing.T) {
	g := play(t, files{"login/server.lua": `
		dlmp.events.on("session_started", dlmp.auth.request_login)
		dlmp.events.on("login_verified", function(player, login)
		  if login.owner then dlmp.auth.admit(player) else dlmp.auth.refuse(player, "Closed to " .. login.name .. " " .. login.account) end
		end)`})
	wantEnded(t, g.Join(token.Login{Name: "Bo", Account: "b1"}), protocol.CauseRefused, "Closed to Bo b1")
	if owner := g.Join(token.Login{Name: "Ada", Owner: true}); !owner.Admitted {
		t.Errorf("the owner was not admitted: %v", owner.Ended)
	}
}

func TestPreAuthHasACapAndATimeout(t *testing.T) {
	g := play(t, nil)
	first := g.Connect()
	for range 3 {
		g.Connect()
	}
	wantEnded(t, g.Connect(), protocol.CauseFull, "Too many players are logging in at once. Try again in 10 seconds.")
	if g.Advance(19 * time.Second); first.Ended != nil {
		t.Fatalf("ended early: %v", first.Ended)
	}
	g.Advance(2 * time.Second)
	wantEnded(t, first, protocol.CauseTimeout, "did not log in in time")
	g.join("Ada")
}

func TestAFullServerRefusesWithAReason(t *testing.T) {
	g := play(t, nil, func(r *gameserver.Rules) { r.MaxPlayers = 1 })
	slow := g.Connect()
	g.ConnectFrom("laptop").Login(token.Login{Name: "Ada"})
	wantEnded(t, g.Connect(), protocol.CauseFull, "full")
	back := g.ConnectFrom("laptop")
	if back.Login(token.Login{Name: "Ada"}); !back.Admitted {
		t.Errorf("a player could not take the place of its own session: %v", back.Ended)
	}
	slow.Login(token.Login{Name: "Bo"})
	wantEnded(t, slow, protocol.CauseFull, "full")
}

func TestASecondLoginToAnAccountEndsTheFirst(t *testing.T) {
	g := play(t, nil)
	first, second := g.join("Ada"), g.join("Ada")
	wantEnded(t, first, protocol.CauseReplaced, "somewhere else")
	if online := g.Core.Online(); len(online) != 1 || online[0] != second.ID {
		t.Errorf("online: %v", online)
	}
}
