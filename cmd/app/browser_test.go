package app_test

import (
	"fmt"
	"testing"

	"dlmp/gameserver/client"
	"dlmp/web/browsertest"
)

// A browserPlayer is someone at /play, with a browser profile of their own.
type browserPlayer struct {
	*browsertest.Browser

	chat *browsertest.Document
}

func openPlay(t *testing.T, s *testServer) browserPlayer {
	t.Helper()
	b := browsertest.New(t)
	b.Resize(640, 480) // the world is drawn in software
	b.SlowFrames()
	b.Goto(s.PlayURL)
	return browserPlayer{Browser: b, chat: b.Frame("/views/chat/box")}
}

func (p browserPlayer) submitLogin(form *browsertest.Document, name string) {
	form.Fill("[name=name]", name)
	form.Fill("[name=password]", password+"\n")
}

func (p browserPlayer) register(name string) {
	form := p.Frame("/login/game")
	form.Click("a[href*='/register']")
	form.WaitText("button", "Register")
	p.submitLogin(form, name)
}

func (p browserPlayer) waitInGame() {
	p.Wait(`document.querySelector("[data-spawned][data-controls] [data-view='chat.box'][data-shown]") && document.activeElement.id === "world"`)
}

// say presses a key that opens the chat, and types a line without waiting for that.
func (p browserPlayer) say(key, line string) {
	p.Press(key)
	p.Type(line + "\n")
	p.waitInGame()
}

func (p browserPlayer) waitEnding(screen, title, reason string) {
	p.WaitText(fmt.Sprintf("[data-screen=%s] #screen-title", screen), title)
	p.WaitText("#screen-reason", reason)
	p.Screenshot(screen)
}

func TestARefusedPlayerIsToldWhyAndCanTryAgain(t *testing.T) {
	s := startServer(t, files{
		"resources/login/resource.toml": `scripts = ["server.lua"]`,
		"resources/login/server.lua": `
			dlmp.events.on("session_started", function(player) dlmp.auth.request_login(player) end)
			dlmp.events.on("login_verified", function(player)
			  if player > 1 then dlmp.auth.admit(player) else dlmp.auth.refuse(player, "<b>Members</b> only.") end
			end)`,
	}, "DLMP_GAME_MAX_PLAYERS=1")
	p := openPlay(t, s)
	p.register("Ada")
	p.waitEnding("refused", "The server refused you", "<b>Members</b> only.")
	p.Click("#retry")
	p.WaitText("#login-origin", s.URL)

	// The last place goes while the form waits for its answer.
	form := p.Frame("/login/game")
	form.Wait(`document.activeElement.name === "name"`)
	form.Eval(`{ const send = fetch; window.fetch = (...request) => new Promise(go => window.release = go).then(() => send(...request)); }; 0`, nil)
	p.submitLogin(form, "Ada")
	bo := s.Dial()
	if err := bo.Login(patience(t), client.Credentials{Name: "Bo", Password: password, Register: true}); err != nil {
		t.Fatal(err)
	}
	form.WaitText("[role=status]", "your turn can take up to 30 seconds")
	p.Screenshot("waiting")
	form.Eval("release()", nil)
	p.waitEnding("full", "The server is full", "it takes 1 player.")
	bo.Close()
	s.awaitLogged("player left", 1)
	p.Click("#retry")
	p.WaitText("#login-origin", s.URL)

	s.Stop()
	p.waitEnding("shutdown", "The server stopped", "")
	p.Click("#retry")
	p.WaitText("#retry-note", "not answering")
}

func TestAReboundKeyOutlastsALostConnection(t *testing.T) {
	s := startServer(t, nil, "DLMP_GAME_RESUME_GRACE=1s")
	p := openPlay(t, s)
	p.register("Ada")
	p.waitInGame()

	p.Click("#open-menu")
	p.Click("#open-keys")
	p.Click("[data-binding='chat.say']")
	p.Press("KeyW")
	p.WaitText("[data-binding=forward] + .conflict", "Chat has this key")
	p.Press("Enter") // the row's button still has the focus
	p.Press("KeyY")
	p.WaitText("[data-binding='chat.say']", "Y")
	p.Wait("!document.querySelector('.conflict')")

	// The page's next packet breaks its socket, and so does each try at resuming.
	p.Eval("WebSocket.prototype.send = function () { this.close(); }", nil)
	p.waitEnding("lost", "Connection lost", "Check your network")
	s.awaitLogged("cause=lost", 1)
	p.Click("#retry")
	p.submitLogin(p.Frame("/login/game"), "ada")
	p.waitInGame()

	p.Press("KeyT") // if it still opened the chat, the line would start with y
	p.say("KeyY", "back again")
	p.chat.WaitText("li", "Ada back again")

	if err := s.Dial().Login(patience(t), client.Credentials{Name: "Ada", Password: password}); err != nil {
		t.Fatal(err)
	}
	p.waitEnding("replaced", "You are playing elsewhere", "logged in from somewhere else")
}
