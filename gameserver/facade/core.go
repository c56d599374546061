// Package facade is the game as Lua and the console see it: flat functions on ids, and one ordered stream of events.
// It also applies what clients send, so that every change to a player goes through one place.
//
// A [Core] belongs to the step's goroutine and knows only the step's time and seed.
// It imports replication, bridge, games, maps, voice, world, protocol, spelling, link and token.
package facade

import (
	"crypto/ed25519"
	"log/slog"
	"math/rand/v2"
	"time"

	"dlmp/authsite/token"
	"dlmp/gameserver/bridge"
	"dlmp/gameserver/games"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/replication"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// Peer is a session's connection. No method waits, and Send is done with its message when it returns.
type Peer interface {
	bridge.Sender
	Close(protocol.Disconnect)
}

// Gate holds the sessions in PreAuth. Its errors are fit for players.
type Gate interface {
	Enter(id world.PlayerID, device ed25519.PublicKey, now time.Duration) error
	Ask(id world.PlayerID) (*protocol.LoginRequest, error)
	Verify(id world.PlayerID, raw string) (token.Login, error)
	Leave(id world.PlayerID)
	Expired(now time.Duration) []world.PlayerID
}

// Listener is whatever runs the resources.
type Listener interface {
	// Handle takes each event in the order of commit. It is never called from inside itself.
	Handle(Event)
	// Allow is asked before a refusable event is committed.
	Allow(Proposal) bool
}

// Options configure a [Core].
type Options struct {
	Name, MOTD   string
	MaxPlayers   int
	ViewDistance float64
	PoseBudget   int     // as for [replication.New]
	VoiceRange   float64 // with 0, or with no Switchboard, there is no voice
	Switchboard  Switchboard
	Seed         uint64
	Gate         Gate
	GameTypes    []games.Type // those that no resource defines
	Offload      bridge.Offload
	Maps         MapStore    // with nil, edits last as long as the core
	Match        *MatchTerms // nil on a community server
	Log          *slog.Logger
	Lap          func(ended StepPhase) // may be nil
}

// Core is the state of one game.
type Core struct {
	options    Options
	listener   Listener
	random     *rand.Rand
	now        time.Duration
	step       uint32
	siteEpoch  time.Time // what the site's clock read when now was zero
	nextUnmute time.Time // no mute ends sooner; zero if none will

	world      *world.World
	news       news
	floor      *floorSetting
	replicator *replication.Replicator
	views      *bridge.Bridge
	level      level
	mapQueue   mapQueue
	furniture  furniture
	editors    editors
	missions   missions
	actions    []Action
	voices     voices
	match      *match // nil without one

	sessions  map[world.PlayerID]*session
	admitted  []*session          // those of the world's players, in the same order
	byAccount map[string]*session // the admitted, and only while they play
	checks    []check             // one for each session, in the order of ids
	lastID    world.PlayerID
	events    []Event
	handled   int // how many of the events

	// These are reused for each player, so that a steady step allocates nothing for any.
	ping protocol.Ping
	pong protocol.Pong
}

// New returns an empty game. [Core.Listen] must be called before its first step.
func New(o Options) *Core {
	if o.Maps == nil {
		o.Maps = memoryMaps{}
	}
	c := &Core{
		mapQueue:   mapQueue{waiting: map[Author]int{}},
		options:    o,
		match:      newMatch(o.Match),
		voices:     voices{channels: map[voice.ChannelID]*voiceChannel{}, owned: map[string]int{}, staffMutes: map[string]string{}},
		random:     rand.New(rand.NewPCG(o.Seed, 0)),
		replicator: replication.New(o.ViewDistance, o.PoseBudget),
		sessions:   map[world.PlayerID]*session{},
		byAccount:  map[string]*session{},
	}
	for _, t := range o.GameTypes {
		c.missions.types = append(c.missions.types, gameType{Type: t})
	}
	c.world = world.New(surroundings{c})
	c.applyFloor()
	c.views = bridge.New(o.Offload, func(view *bridge.View, err error) { c.Post(RenderFailed{view, err}) })
	return c
}

// Listen sets who gets the events.
func (c *Core) Listen(l Listener) { c.listener = l }

// Now is the step's time, since the server started. It stands still within a step.
func (c *Core) Now() time.Duration { return c.now }

// Seed returns the next of the seeds that follow from the game's own.
func (c *Core) Seed() uint64 { return c.random.Uint64() }

// Server describes the server to resources and admins.
type Server struct {
	Name       string `json:"name"`
	MOTD       string `json:"motd"`
	Players    int    `json:"players"`
	MaxPlayers int    `json:"max_players"`
}

// Server returns the server's name and how full it is.
func (c *Core) Server() Server {
	return Server{Name: c.options.Name, MOTD: c.options.MOTD, Players: len(c.byAccount), MaxPlayers: c.options.MaxPlayers}
}

// BeginStep sets the time for all that happens until [Core.EndStep].
func (c *Core) BeginStep(now time.Duration) {
	c.now = now
	c.step++
	c.world.SetTime(now)
}

// EndStep applies the timeouts and all that happens in the world by itself, and tells every client what has changed.
func (c *Core) EndStep() {
	c.keepAlive()
	c.stepMatch()
	c.endServedMutes()
	c.noticeSpeakers()
	c.furnish()
	c.stepEditors()
	c.Settle()
	c.world.Step()
	c.Settle()
	c.stepMissions()
	c.Settle()
	for _, s := range c.admitted {
		if s.vitalsChanged {
			s.vitalsChanged = false
			c.Post(VitalsChanged{s.id})
		}
	}
	c.Settle()
	c.publish()
	c.Lap(PhaseWorld)
	c.views.Flush()
	c.Lap(PhaseViews)
	c.replicator.Step(c.world, c.step, c.now)
	c.publishVoice()
	c.Lap(PhaseReplication)
}
