package sitetest

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"net/url"
	"sync"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/token"
	"dlmp/gameserver/admission"
)

// GameOrigin is where a [Game] says that its page is.
const GameOrigin = "https://play.example"

// NewKey returns a new key pair.
func NewKey() (ed25519.PublicKey, ed25519.PrivateKey) {
	public, private, _ := ed25519.GenerateKey(nil)
	return public, private
}

// Game is the game server's real end of the link.
type Game struct {
	*admission.Link
	ID   string
	Key  ed25519.PrivateKey
	Stop func()
}

// Game enrols a game server, and returns once its link is up.
func (s *Site) Game(changes ...func(*admission.LinkOptions)) Game {
	_, key := NewKey()
	options := admission.LinkOptions{
		SiteURL: s.Server.URL, HTTPClient: s.Server.Client(), Key: key, Name: "Harbour Town",
		EnrolmentToken: Must(s.EnrolmentToken(s.T.Context())), Origins: []string{GameOrigin},
	}
	for _, change := range changes {
		change(&options)
	}
	public, _ := options.Key.Public().(ed25519.PublicKey)
	g := Game{Link: admission.NewLink(options), Key: options.Key, ID: token.ServerID(public)}
	ctx, cancel := context.WithCancel(s.T.Context())
	var running sync.WaitGroup
	running.Go(func() { g.Run(ctx) })
	g.Stop = func() {
		cancel()
		running.Wait()
	}
	s.T.Cleanup(g.Stop)
	<-g.Up()
	return g
}

// Recording makes a game put the commands that it runs on a channel. It refuses one whose last argument is "fail".
func Recording(commands chan<- token.Command) func(*admission.LinkOptions) {
	return func(o *admission.LinkOptions) {
		o.Execute = func(_ context.Context, c token.Command) (string, any, error) {
			if len(c.Args) > 0 && c.Args[len(c.Args)-1] == "fail" {
				return "", nil, errors.New("no such player")
			}
			commands <- c
			return "done", nil, nil
		}
	}
}

// Player returns a line of a roster, for an account that the site does not have.
func Player(id uint32, name string) link.Player {
	return link.Player{ID: id, Account: "id-of-" + name, Name: name, Address: "192.0.2.7", Spawned: true, PingMS: 24, JoinedAt: time.Now()}
}

// Roster returns a roster of these players.
func Roster(players ...link.Player) link.Roster { return link.Roster{MaxPlayers: 64, Players: players} }

// Session is a player's connection to a game server, before the login.
type Session struct {
	Device ed25519.PublicKey
	// Request holds the values that go to the site, but for the origin.
	Request url.Values

	Game Game
	key  ed25519.PrivateKey
}

// Session connects a new device.
func (g Game) Session() Session {
	device, key := NewKey()
	return Session{Game: g, Device: device, key: key}.Again()
}

// Again connects the same device anew.
func (s Session) Again() Session {
	nonce, encode := rand.Text(), base64.RawURLEncoding.EncodeToString
	s.Request = url.Values{
		"audience": {s.Game.ID}, "nonce": {nonce}, "device": {encode(s.Device)},
		"signature": {encode(ed25519.Sign(s.key, token.DeviceStatement(s.Game.ID, nonce)))},
	}
	return s
}

// Form returns the session's request with a name, the usual password, and more as pairs.
func (s Session) Form(name string, more ...string) url.Values {
	return With(With(s.Request, "name", name, "password", Password), more...)
}

// Verify checks a login token as the game server does.
func (s Session) Verify(raw string) (token.Login, error) {
	return s.Game.VerifyLogin(raw, s.Request.Get("nonce"), s.Device)
}
