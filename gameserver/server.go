package gameserver

import (
	"context"
	"crypto/ed25519"
	"errors"
	"maps"
	"net"
	"net/http"
	"net/netip"
	"net/url"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/admission"
	"dlmp/gameserver/gateway"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/restarts"
	"dlmp/gameserver/telemetry"
	"dlmp/gameserver/transport"
	"dlmp/gameserver/transport/udp"
	"dlmp/gameserver/voice"
	"dlmp/gameserver/world"
)

// Options configure a [Server].
type Options struct {
	Rules
	StepRate  int
	Resources []string // to start

	Key                   ed25519.PrivateKey
	Origins               []*url.URL // what the server answers to; the first is the one to prefer
	Aliases               []*url.URL // further addresses for the handshake, from which /play is not served
	ConnectionsPerAddress int
	Exempt                func(netip.Addr) bool

	// UDP is the socket of the UDP carrier, which [Server.Run] serves and closes. UDPAddress is where clients are told to find it. Either may be empty.
	UDP        *net.UDPConn
	UDPAddress string
	// ResumeGrace is how long a session outlasts its connection.
	ResumeGrace time.Duration

	// How to reach the site, and the token with which to enrol there if it does not know the key.
	SiteURL        string
	SiteClient     *http.Client
	EnrolmentToken string

	// Files keeps the history and the restart schedule. With nil they end with the server.
	Files Files
	// KeptMaps has the maps that were replaced in Rules.Maps. It may be nil.
	KeptMaps KeptMaps
	// Journal is the log that admins read, and Warnings what is wrong with the process. Either may be nil.
	Journal  *telemetry.Journal
	Warnings func() []string
	// CheckRestart says why the caller of [Server.Run] could not start another server. With nil there are no restarts.
	CheckRestart func() error
	// Config is what admins may change for the next server. With nil there is nothing.
	Config ConfigFile
	// RestartProblem is what went wrong in the restart that led to this server, if anything.
	RestartProblem string
}

// Server runs a [Simulation] against the clock and the network. Any goroutine may call its methods.
type Server struct {
	options  Options
	inbox    *inbox
	link     siteLink
	listener *transport.Listener
	voice    *voice.Relay
	handler  http.Handler
	ready    chan struct{}
	failed   []string // written before ready is closed
	stopped  chan struct{}
	result   chan link.MatchResult
	online   atomic.Int64
	running  atomic.Bool // from the start of the first resources until the server begins to stop

	datagrams  atomic.Pointer[udp.Listener] // nil without UDP, and until Run
	monitor    monitor
	schedule   *restarts.Schedule
	parcels    parcels
	positions  cached[link.Positions]
	folders    cached[map[string]link.Resource]
	autostarts cached[map[string]link.Autostart]

	// These belong to the step's goroutine.
	sim         *Simulation
	epoch       time.Time
	pace        pace
	peers       []peer
	inputs      []Input
	collector   collector
	logins      turnstile
	roster      link.Roster // as last published
	publishedAt time.Duration
	decided     bool          // the match's result has been sent
	lastOffStep chan struct{} // closed when the last command of [Server.offStep] has run
}

type peer struct {
	id   world.PlayerID
	conn *transport.Conn
}

// New returns a server that does nothing until [Server.Run].
func New(o Options) *Server {
	if o.Match != nil {
		o.MaxPlayers = len(o.Match.Manifest.Roster)
	}
	s := &Server{options: o, inbox: newInbox(), ready: make(chan struct{}), stopped: make(chan struct{}), result: make(chan link.MatchResult, 1), epoch: time.Now()}
	var match string
	if o.Match == nil {
		s.link = s.newLink()
	} else {
		s.link, match = matchLink{o.Match.Site}, o.Match.Manifest.Match
	}
	o.Lap = s.lap
	o.Scripts.Epoch = s.epoch
	o.Scripts.Stopwatch = s.stopwatch
	o.Scripts.OnError = func(name string, err error) {
		s.monitor.noteFault(name, err)
		if also := s.options.Scripts.OnError; also != nil {
			also(name, err)
		}
	}
	voiceSocket, voiceInfo := s.openVoice(&o.Rules)
	s.sim = NewSimulation(o.Rules, s.link, s.inbox)
	s.logins = newTurnstile(o.StepRate)
	s.monitor.steps.Budget = time.Second / time.Duration(o.StepRate)
	s.monitor.latest.Store(&reading{at: s.epoch, cpu: map[string]time.Duration{}})
	_ = s.load(historyFile, s.monitor.history.Decode) // the charts start afresh
	s.openSchedule()
	s.addConfigCommands()
	s.listener = transport.NewListener(transport.Options{
		Key: o.Key, Origins: slices.Concat(o.Origins, o.Aliases), StepRate: uint8(o.StepRate),
		ConnectionsPerAddress: o.ConnectionsPerAddress, Exempt: o.Exempt, ResumeGrace: o.ResumeGrace, Accept: s.accept,
	})
	s.handler = gateway.New(gateway.Options{
		Name: o.Name, MOTD: o.MOTD, Match: match, MaxPlayers: o.MaxPlayers, Players: func() int { return int(s.online.Load()) },
		Key: o.Key, Origins: o.Origins, LoginURL: s.link.LoginURL, Shelf: s.sim.Host.Shelf(), Socket: s.listener, Running: s.running.Load,
		UDP: o.UDPAddress, Voice: voiceInfo, VoiceSocket: voiceSocket,
	})
	return s
}

func (s *Server) newLink() *admission.Link {
	o := s.options
	origins := make([]string, len(o.Origins))
	for i, origin := range o.Origins {
		origins[i] = origin.String()
	}
	return admission.NewLink(admission.LinkOptions{
		SiteURL: o.SiteURL, HTTPClient: o.SiteClient, Key: o.Key, EnrolmentToken: o.EnrolmentToken,
		Name: o.Name, Origins: origins, Log: o.Log, Execute: s.executeDiscreetly, Answer: s.answer, Receive: s.receive,
	})
}

// ServeHTTP serves the paths in [gateway.Paths].
func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) { s.handler.ServeHTTP(w, r) }

// Ready is closed once the first resources have started or failed, and the link to the site is up.
// On a match server it is closed only if the mode runs.
func (s *Server) Ready() <-chan struct{} { return s.ready }

// FailedToStart names the resources that did not come up with the server. Call it once the server is ready.
func (s *Server) FailedToStart() []string { return s.failed }

var shuttingDown = protocol.Disconnect{Cause: protocol.CauseShutdown, Reason: "The server is shutting down."}

// Run steps the game until ctx ends, its match is over or a restart is due, and reports whether it was the last. It then removes
// every player, stops the resources, and returns when nothing of the server is left running. Call it once.
func (s *Server) Run(ctx context.Context) (restart bool) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	linkCtx, stopLink := context.WithCancel(context.WithoutCancel(ctx))
	stopUDP := s.serveUDP()
	var helpers sync.WaitGroup
	helpers.Go(func() { s.link.Run(linkCtx) })
	helpers.Go(func() { s.keepHistory(ctx) })
	helpers.Go(func() {
		if due := s.keepSchedule(ctx); due != nil {
			stop(&protocol.Disconnect{Cause: protocol.CauseRestart, Reason: restarts.WithReason("The server will be back in a moment.", due.Reason)})
		}
	})
	s.inbox.deliver(func() {
		s.sim.Host.Start(s.options.Resources, func(error) { // the host has logged any failure, and the rest play on
			if !s.sim.checkMode() {
				return
			}
			s.failed = slices.Sorted(maps.Keys(s.sim.Host.Failures()))
			s.running.Store(ctx.Err() == nil)
			helpers.Go(func() {
				select {
				case <-s.link.Up():
					close(s.ready)
				case <-linkCtx.Done():
				}
			})
		})
	})

	s.startSchedule()
	for s.timedStep(); ctx.Err() == nil && !s.sim.Core.MatchClosed(); s.timedStep() {
		s.untilNextStep(ctx.Done())
	}

	stop(nil)
	farewell, restart := errors.AsType[*protocol.Disconnect](context.Cause(ctx))
	if !restart {
		farewell = &shuttingDown
	}
	s.running.Store(false)
	s.inbox.close()
	finished := false
	s.inbox.deliver(func() {
		s.abortMatch()
		s.sim.Core.RemoveAll(*farewell)
		s.sim.Host.StopAll(func(error) { finished = true })
	})
	for s.timedStep(); !finished; s.timedStep() {
		s.untilNextStep(nil)
	}
	close(s.stopped)
	stopLink()
	s.listener.Close()
	s.voice.Close()
	stopUDP() // after the farewells have gone out
	s.inbox.working.Wait()
	helpers.Wait()
	return restart
}

func (s *Server) accept(conn *transport.Conn) {
	err := s.inbox.request(func() {
		s.peers = append(s.peers, peer{s.sim.Core.Accept(conn, conn.Device, conn.Address.String()), conn})
	})
	switch {
	case errors.Is(err, errStopped):
		conn.Close(shuttingDown)
	case err != nil:
		conn.Close(protocol.Disconnect{Cause: protocol.CauseFull, Reason: "The server is too busy. Try again in a moment."})
	}
}

func (s *Server) step() {
	s.collect()
	s.inputs = s.logins.pass(s.inputs, s.sim.Core.IsWaiting)
	now := time.Since(s.epoch)
	s.sim.Step(now, s.inputs)
	s.flush()
	clear(s.inputs)
	s.publish(now)
	s.publishResult()
}
