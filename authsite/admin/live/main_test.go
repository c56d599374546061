package live_test

import (
	"context"
	"crypto/ed25519"
	"log/slog"
	"net/url"
	"sync"
	"testing"
	"testing/fstest"
	"time"

	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/sitetest"
	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/telemetry"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

// game is a whole game server, linked to a site.
type game struct {
	id   string
	log  *slog.Logger
	stop func()
}

// startGame runs resources, each given as its manifest's further lines, its script and its map.json.
func startGame(s *sitetest.Site, name string, resources map[string][3]string, warnings ...string) game {
	files, names := fstest.MapFS{}, []string{}
	for name, r := range resources {
		files[name+"/resource.toml"] = &fstest.MapFile{Data: []byte("scripts = ['server.lua']\n" + r[0])}
		files[name+"/server.lua"] = &fstest.MapFile{Data: []byte(r[1])}
		files[name+"/map.json"] = &fstest.MapFile{Data: []byte(r[2])}
		names = append(names, name)
	}
	_, key := sitetest.NewKey()
	journal := telemetry.NewJournal(time.Now())
	g := game{id: token.ServerID(key.Public().(ed25519.PublicKey)), log: slog.New(journal.Handler(slog.LevelInfo))}
	server := gameserver.New(gameserver.Options{
		Rules: gameserver.Rules{Name: name, MaxPlayers: 8, ViewDistance: 100, Log: g.log, Scripts: script.Options{
			Catalog: &resource.Catalog{Dir: s.T.TempDir(), Bundled: files}, AuthResource: "gate", Limits: sandbox.Limits{Instructions: 10_000},
		}},
		StepRate: 50, Resources: names, Key: key, Origins: []*url.URL{sitetest.Must(url.Parse(sitetest.GameOrigin))},
		SiteURL: s.Server.URL, SiteClient: s.Server.Client(), EnrolmentToken: sitetest.Must(s.EnrolmentToken(s.T.Context())),
		Journal: journal, Warnings: func() []string { return warnings }, CheckRestart: func() error { return nil },
	})
	ctx, cancel := context.WithCancel(s.T.Context())
	var running sync.WaitGroup
	running.Go(func() { server.Run(ctx) })
	g.stop = func() {
		cancel()
		running.Wait()
	}
	s.T.Cleanup(g.stop)
	<-server.Ready()
	return g
}
