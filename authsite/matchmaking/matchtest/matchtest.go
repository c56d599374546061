// Package matchtest gives tests a matchmaking store on a real PostgreSQL, and takes matches to the state that a test needs.
// Only tests import it.
package matchtest

import (
	"crypto/ed25519"
	"crypto/rand"
	"testing"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/token"
	"dlmp/gameserver/storage/pgtest"
)

// Rules has the playlists duel, doubles and steam, and the regions eu, na and relayed.
func Rules() matchmaking.Rules {
	duel := matchmaking.Playlist{
		ID: "duel", Name: "Duel", Mode: "duel", TeamSize: 1, Window: 100, Widen: 10, MaxWindow: 600, MaxLatency: 120 * time.Millisecond, MaxDuration: 10 * time.Minute,
	}
	doubles, steam := duel, duel
	doubles.ID, doubles.Name, doubles.TeamSize = "doubles", "Doubles", 2
	steam.ID, steam.Name, steam.RequireSteam = "steam", "Steam duel", true
	return matchmaking.Rules{
		Playlists:     []matchmaking.Playlist{duel, doubles, steam},
		Regions:       []matchmaking.Region{{ID: "eu", Name: "Europe"}, {ID: "na", Name: "North America"}, {ID: "relayed", Name: "Relayed", RequireRelay: true}},
		AcceptTimeout: 20 * time.Second, JoinTimeout: time.Minute,
	}
}

// Route is the one that [Fixture.Advance] registers.
var Route = link.Route{WebSocket: "wss://match.example", Direct: &link.DirectRoute{UDP: "192.0.2.1:7000", Origin: "https://match.example"}}

// Fixture is a store in a database of its own. Its helpers end the test on an error.
type Fixture struct {
	*matchmaking.Store
	T    testing.TB
	URL  string
	Site *database.DB
	// Now is the time that the helpers give. It starts at the real one, and moves only when the test moves it.
	Now time.Time
	// Keys has the key of each match's server.
	Keys map[string]ed25519.PrivateKey
}

// New returns a fixture with [Rules].
func New(t testing.TB) *Fixture {
	t.Helper()
	f := &Fixture{T: t, URL: pgtest.URL(t), Now: time.Now().Truncate(time.Millisecond), Keys: map[string]ed25519.PrivateKey{}}
	var err error
	f.Site, err = database.Open(t.Context(), database.Source{PostgresURL: f.URL})
	f.Must(err)
	t.Cleanup(func() { _ = f.Site.Close() })
	f.Store, err = matchmaking.Open(t.Context(), f.URL, Rules())
	f.Must(err)
	t.Cleanup(f.Close)
	return f
}

// Must ends the test on an error.
func (f *Fixture) Must(err error) {
	f.T.Helper()
	if err != nil {
		f.T.Fatal(err)
	}
}

// Account makes one that nobody can log in to, and returns its id.
func (f *Fixture) Account(name string) string {
	f.T.Helper()
	id := rand.Text()
	_, err := f.Site.ExecContext(f.T.Context(), `INSERT INTO accounts (id, name, name_key, owner, bot, created_at) VALUES ($1, $2, $1, FALSE, FALSE, 0)`, id, name)
	f.Must(err)
	return id
}

// As returns a request with no idempotency key.
func (f *Fixture) As(account string) matchmaking.Request {
	return matchmaking.Request{Account: account, Now: f.Now}
}

// State reads a player's.
func (f *Fixture) State(account string) matchmaking.State {
	f.T.Helper()
	states, err := f.States(f.T.Context(), f.Now, account)
	f.Must(err)
	return states[0]
}

// Apply asks for one ticket.
func (f *Fixture) Apply(r matchmaking.Request, playlist string, latencies map[string]int, routes []matchmaking.RouteKind) error {
	return f.Enqueue(f.T.Context(), matchmaking.Application{Request: r, Playlist: playlist, Latencies: latencies, Routes: routes})
}

// Queue gives a player a ticket for one region.
func (f *Fixture) Queue(account, playlist, region string) matchmaking.Ticket {
	f.T.Helper()
	f.Must(f.Apply(f.As(account), playlist, map[string]int{region: 20}, matchmaking.RouteKinds()))
	return *f.State(account).Ticket
}

// Duel queues two players and proposes their match.
func (f *Fixture) Duel(a, b, region string) *matchmaking.Match {
	f.T.Helper()
	id, err := f.Propose(f.T.Context(), "duel", region, [2][]matchmaking.Ticket{{f.Queue(a, "duel", region)}, {f.Queue(b, "duel", region)}}, f.Now)
	f.Must(err)
	return f.Read(id)
}

// Read reads a match.
func (f *Fixture) Read(match string) *matchmaking.Match {
	f.T.Helper()
	m, err := f.Match(f.T.Context(), match)
	f.Must(err)
	return m
}

// Advance takes a match along the way without faults, as far as Reported, where team 1 has won.
func (f *Fixture) Advance(m *matchmaking.Match, to matchmaking.MatchState) *matchmaking.Match {
	f.T.Helper()
	ctx := f.T.Context()
	for m = f.Read(m.ID); m.State != to; m = f.Read(m.ID) {
		switch m.State {
		case matchmaking.Proposed:
			for _, p := range m.Participants {
				f.Must(f.Answer(ctx, f.As(p.Account), m.ID, matchmaking.Accepted))
			}
		case matchmaking.Allocating:
			public, key, _ := ed25519.GenerateKey(nil)
			f.Keys[m.ID] = key
			f.Must(f.Bind(ctx, matchmaking.AllocateJob{Match: m.ID, Attempt: m.Attempt}, "server-"+m.ID, token.ServerID(public), f.Now))
		case matchmaking.Starting:
			f.Must(f.Register(ctx, m.ID, m.ServerKey, Route, f.Now))
		case matchmaking.Running:
			f.Must(f.Report(ctx, m.ID, m.ServerKey, Win(m, 1), f.Now))
		default:
			f.T.Fatalf("a match that is %s does not become %s", m.State, to)
		}
	}
	return m
}

// Serve lets time pass, while API processes of these names beat as they should.
func (f *Fixture) Serve(d time.Duration, processes ...string) {
	f.T.Helper()
	for end := f.Now.Add(d); ; f.Now = f.Now.Add(min(matchmaking.ServiceGap, end.Sub(f.Now))) {
		for _, process := range processes {
			f.Must(f.NoteService(f.T.Context(), matchmaking.Beat{Process: process}, f.Now))
		}
		if f.Now.Equal(end) {
			return
		}
	}
}

// Win is a sound result.
func Win(m *matchmaking.Match, team int) link.MatchResult {
	result := link.MatchResult{Winner: team}
	for _, p := range m.Participants {
		result.Slots = append(result.Slots, link.SlotResult{Slot: p.Slot})
	}
	return result
}
