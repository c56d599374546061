package gameserver

import (
	"context"
	"errors"
	"io/fs"
	"maps"
	"math"
	"runtime/metrics"
	"sync"
	"sync/atomic"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/telemetry"
	"dlmp/gameserver/transport"
	"dlmp/gameserver/voice"
)

const (
	historyFile = "history.json"
	// historySaveInterval is the most history that a crash loses.
	historySaveInterval = 5 * time.Minute
)

// Files is where a server keeps what outlasts it. Write replaces a file whole or not at all.
type Files interface {
	Read(name string) ([]byte, error)
	Write(name string, data []byte) error
}

// monitor is what a server knows about its own running. Nothing in it affects the game.
type monitor struct {
	steps       telemetry.Steps
	history     telemetry.History
	faults      telemetry.Faults
	disconnects [math.MaxUint8 + 1]atomic.Uint64 // by cause
	latest      atomic.Pointer[reading]

	meter script.Meter // belongs to the step's goroutine
}

// reading is the server once a second. It never changes once it is published.
type reading struct {
	at         time.Time
	sample     link.Sample
	preAuth    int
	mapDamaged bool
	carriers   map[string]int
	resources  []script.Status
	uses       []script.Use
	cpu        map[string]time.Duration // since the server's start, by resource
	in, out    uint64
}

func (m *monitor) noteFault(name string, err error) {
	// A name that an operator mistyped is no resource.
	if !errors.Is(err, resource.ErrUnknown) && resource.CheckName(name) == nil {
		m.faults.Add(name, err.Error(), script.Traceback(err), time.Now())
	}
}

// load hands a file to use, if there is one. A damaged file is worth a warning, and does not stop the server.
func (s *Server) load(name string, use func([]byte) error) error {
	if s.options.Files == nil {
		return nil
	}
	data, err := s.options.Files.Read(name)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err == nil {
		err = use(data)
	}
	if err != nil {
		s.options.Log.Warn("a file in the data directory cannot be read, and is ignored", "file", name, "error", err.Error())
	}
	return err
}

func (s *Server) save(name string, data []byte) error {
	if s.options.Files == nil {
		return nil
	}
	return s.options.Files.Write(name, data)
}

// keepHistory takes a reading in the middle of each second until ctx ends, so that no second gets two and its neighbour none.
func (s *Server) keepHistory(ctx context.Context) {
	var saving sync.Mutex
	saveHistory := func() {
		defer saving.Unlock()
		data, err := s.monitor.history.Encode()
		if err == nil {
			err = s.save(historyFile, data)
		}
		if err != nil {
			s.options.Log.Warn("the dashboard's history was not saved", "error", err.Error())
		}
	}
	for saved := time.Now(); ; {
		select {
		case <-ctx.Done():
			saving.Lock()
			saveHistory()
			return
		case <-time.After(time.Until(time.Now().Round(time.Second).Add(time.Second / 2))):
		}
		s.takeReading(ctx)
		if time.Since(saved) >= historySaveInterval && saving.TryLock() { // a slow disk must leave no gap
			saved = time.Now()
			go saveHistory()
		}
	}
}

func (s *Server) takeReading(ctx context.Context) {
	m := &s.monitor
	r, err := await(ctx, s, func(reply func(*reading, error)) {
		core, host := s.sim.Core, s.sim.Host
		reply(&reading{
			at: time.Now(), sample: link.Sample{Players: core.Server().Players}, preAuth: core.CountWaiting(),
			resources: host.Statuses(), uses: m.meter.Read(host), carriers: s.playersByCarrier(), mapDamaged: core.MapIsDamaged(),
		}, nil)
	})
	if err != nil {
		return // the charts show a gap
	}
	before, traffic := m.latest.Load(), s.listener.Traffic()
	seconds := max(r.at.Sub(before.at), time.Millisecond).Seconds()
	r.in, r.out, r.cpu = traffic.In.Bytes.Load(), traffic.Out.Bytes.Load(), maps.Clone(before.cpu)
	median, worst := m.steps.Take()
	r.sample = link.Sample{
		At: r.at.Unix(), Players: r.sample.Players,
		StepMS: telemetry.Round(median.Seconds()*1000, 3), WorstMS: telemetry.Round(worst.Seconds()*1000, 3),
		In: telemetry.Round(float64(r.in-before.in)/seconds, 0), Out: telemetry.Round(float64(r.out-before.out)/seconds, 0),
		Resources: make(map[string]link.Cost, len(r.uses)),
	}
	for _, use := range r.uses {
		r.cpu[use.Name] += use.Time
		r.sample.Resources[use.Name] = link.Cost{CPU: telemetry.Round(100*use.Time.Seconds()/seconds, 3), Memory: use.Memory}
	}
	m.latest.Store(r)
	m.history.Add(r.sample)
}

// processMemory is what Go's runtime holds from the system and has not given back.
func processMemory() uint64 {
	samples := []metrics.Sample{{Name: "/memory/classes/total:bytes"}, {Name: "/memory/classes/heap/released:bytes"}}
	metrics.Read(samples)
	return samples[0].Value.Uint64() - samples[1].Value.Uint64()
}

// Stats are a server's figures for a monitoring system. Counts run from its start.
type Stats struct {
	Players, MaxPlayers, PreAuth int
	LinkUp                       bool
	StepBudget                   time.Duration
	Steps                        telemetry.StepTotals
	Traffic                      *transport.Traffic
	Carriers                     map[string]int // how many players are on "ws" or "udp", or "reconnecting"
	RefusedDatagrams             uint64
	Disconnects                  map[string]uint64 // by cause
	Resources                    []ResourceStats
	Voice                        voice.Stats
}

// ResourceStats are the figures of one resource.
type ResourceStats struct {
	Name    string
	Running bool
	CPU     time.Duration
	Memory  int64
	Errors  uint64
}

// Stats never waits for the step, so some of its figures are up to a second old.
func (s *Server) Stats() Stats {
	m := &s.monitor
	r := m.latest.Load()
	stats := Stats{
		Players: int(s.online.Load()), MaxPlayers: s.options.MaxPlayers, PreAuth: r.preAuth,
		StepBudget: m.steps.Budget, Steps: m.steps.Totals(), Traffic: s.listener.Traffic(), Disconnects: map[string]uint64{},
		Carriers: r.carriers, RefusedDatagrams: s.refusedDatagrams(),
	}
	stats.Voice = s.voice.Stats()
	_, stats.LinkUp = s.link.LoginURL()
	for cause := range m.disconnects {
		stats.Disconnects[protocol.Cause(cause).String()] += m.disconnects[cause].Load()
	}
	for _, status := range r.resources {
		count, _ := m.faults.Of(status.Name)
		stats.Resources = append(stats.Resources, ResourceStats{
			Name: status.Name, Running: status.State == link.ResourceRunning,
			CPU: r.cpu[status.Name], Memory: r.sample.Resources[status.Name].Memory, Errors: count,
		})
	}
	return stats
}
