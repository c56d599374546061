package app_test

import (
	"bytes"
	"runtime/pprof"
	"strings"
	"sync"
	"testing"

	"github.com/a-h/templ"

	"dlmp/cmd/app"
	"dlmp/gameserver/client"
	"dlmp/views"
)

// The console's commands are answered by the step, so an answer shows that it runs.

func TestTheStepGoesOnWhileAViewIsRendered(t *testing.T) {
	rendering, finish := make(chan struct{}), make(chan struct{})
	slow := func(struct{}) templ.Component {
		close(rendering)
		<-finish
		return templ.Raw("at last")
	}
	s := runProgram(t, app.Options{Components: views.Components{"arena.Slow": views.Typed(slow)}}, "serve", files{
		"resources/arena/resource.toml": "scripts = ['s.lua']\nviews.slow.component = 'arena.Slow'",
		"resources/arena/s.lua":         "dlmp.commands.add('slow', { help = 'Open it.' }, function(p) dlmp.views.open(p, 'slow', {}) end)",
	}.writeTo(t, t.TempDir()))
	release := sync.OnceFunc(func() { close(finish) })
	defer release()
	ada := s.Join("Ada")
	_ = ada.Command("slow")
	select {
	case <-rendering:
	case <-patience(t).Done():
		t.Fatal("the view was not rendered")
	}
	s.Console("players")
	release()
	awaitView(t, ada, "arena.slow", "at last")
}

func TestTheStepGoesOnWhileAPasswordIsHashed(t *testing.T) {
	s := startServer(t, market)
	s.visitAsNewOwner()
	db := openData(s.Dir, "", "site")
	defer db.Close()
	must(db.Exec(`UPDATE accounts SET password_hash = replace(password_hash, 'm=64,t=2', 'm=16384,t=16')`)) // so that a hash outlasts some steps
	hashing := func() bool {
		var stacks bytes.Buffer
		must(0, pprof.Lookup("goroutine").WriteTo(&stacks, 1))
		return strings.Contains(stacks.String(), "argon2.IDKey")
	}
	// Each try has one hash. It proves the rule if that is under way both before a command and after its answer.
	for range 5 {
		c, ended := s.Dial(), make(chan error, 1)
		go func() { ended <- c.Login(patience(t), client.Credentials{Name: "Owner", Password: password}) }()
		poll(t, "the hash", func() bool { return hashing() || len(ended) > 0 })
		s.Console("players")
		overlapped := hashing()
		if <-ended; overlapped {
			return
		}
	}
	t.Error("the step never answered during a hash")
}
