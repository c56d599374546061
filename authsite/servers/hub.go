package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"maps"
	"slices"
	"sync"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/keyring"
	"dlmp/authsite/link"
	"dlmp/authsite/token"
)

// superviseInterval is how soon a link hears of new keys, or ends after its server was removed, if the signal is lost.
const superviseInterval = 5 * time.Second

// Identity is what a site tells its game servers about itself.
type Identity struct {
	Issuer   string
	LoginURL string
	Keys     *keyring.Ring
	// RankedURL is empty without ranked play.
	RankedURL string
}

// Status is an enrolled server and what is known of it now.
type Status struct {
	Server
	Up bool
	// Roster is empty while the link is down. Readers must not change it.
	Roster link.Roster

	linkID, process string
}

// Attendant looks after one link, in the process that holds it. It starts when the first roster has come,
// and must return soon after ctx ends, which it does with the link.
type Attendant func(ctx context.Context, l *Link)

// Hub holds the live links, one for each server, and reaches those of other site processes. It is safe for concurrent use.
type Hub struct {
	registry   *Registry
	identity   Identity
	log        *slog.Logger
	relay      *relay
	attendants []Attendant

	mu        sync.Mutex
	links     map[string]*Link
	elsewhere map[string]presence
	changed   chan struct{}
}

// NewHub returns a hub with no links.
func NewHub(registry *Registry, identity Identity, log *slog.Logger) *Hub {
	h := &Hub{registry: registry, identity: identity, log: log, links: map[string]*Link{}, changed: make(chan struct{})}
	h.relay = &relay{db: registry.db, process: rand.Text(), deliver: h.deliver, waiting: map[string]chan letter{}}
	return h
}

// Attend gives every link an attendant. Call it before the first link.
func (h *Hub) Attend(a Attendant) { h.attendants = append(h.attendants, a) }

// Join works with the other site processes of the database until ctx ends. On SQLite there are none, and it returns at once.
func (h *Hub) Join(ctx context.Context) {
	if !h.registry.db.Shared() {
		return
	}
	var running sync.WaitGroup
	running.Go(func() { h.follow(ctx) })
	h.relay.run(ctx)
	running.Wait()
}

// Changed returns a channel that is closed at the next change of a link or roster.
// Call it before [Hub.Statuses], so that no change falls between the two.
func (h *Hub) Changed() <-chan struct{} {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.changed
}

func (h *Hub) notify() {
	h.mu.Lock()
	defer h.mu.Unlock()
	close(h.changed)
	h.changed = make(chan struct{})
}

// Statuses lists every enrolled server, oldest first.
func (h *Hub) Statuses(ctx context.Context) ([]Status, error) {
	all, err := h.registry.all(ctx)
	statuses := make([]Status, len(all))
	h.mu.Lock()
	defer h.mu.Unlock()
	for i, server := range all {
		p := h.elsewhere[server.ID]
		if l := h.links[server.ID]; l != nil {
			p = presence{linkID: l.id}
			p.roster, _ = l.Roster()
		}
		statuses[i] = Status{Server: server, Up: p.linkID != "", Roster: p.roster, linkID: p.linkID, process: p.process}
	}
	return statuses, err
}

// Status returns that of one server, or [ErrUnknown].
func (h *Hub) Status(ctx context.Context, serverID string) (Status, error) {
	all, err := h.Statuses(ctx)
	if err != nil {
		return Status{}, err
	}
	if i := slices.IndexFunc(all, func(s Status) bool { return s.ID == serverID }); i >= 0 {
		return all[i], nil
	}
	return Status{}, ErrUnknown
}

func (h *Hub) link(serverID string) *Link {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.links[serverID]
}

// Serve runs the link of a server that has passed [Hub.Handshake], until it fails or ctx ends.
// It replaces an older link of that server, which may be dead without anyone knowing yet.
func (h *Hub) Serve(ctx context.Context, serverID string, conn *link.Conn) {
	conn.Trust()
	l, keys := newLink(serverID, conn), h.identity.Keys.Published()
	err := h.welcome(ctx, l, keys)
	if err == nil {
		h.attach(l)
		attending, stop := context.WithCancel(ctx)
		wait := h.attend(attending, l, keys)
		err = l.receive(ctx, h.notify)
		h.detach(l)
		stop()
		wait()
	}
	if ctx.Err() == nil {
		h.log.Debug("a game server's link ended", "server", serverID, "error", err)
	}
}

func (h *Hub) welcome(ctx context.Context, l *Link, keys token.KeySet) error {
	return l.Send(ctx, link.Message{Welcome: &link.Welcome{
		Issuer: h.identity.Issuer, LoginURL: h.identity.LoginURL, RankedURL: h.identity.RankedURL, Keys: keys, Time: time.Now(),
	}})
}

func (h *Hub) attend(ctx context.Context, l *Link, keys token.KeySet) (wait func()) {
	var running sync.WaitGroup
	running.Go(func() { h.supervise(ctx, l, keys) })
	if h.registry.db.Shared() {
		running.Go(func() { h.share(ctx, l) })
	}
	_, firstRoster := l.Roster()
	for _, attendant := range h.attendants {
		running.Go(func() {
			select {
			case <-firstRoster:
				attendant(ctx, l)
			case <-ctx.Done():
			}
		})
	}
	return running.Wait
}

// supervise tells a game server when the keys change, and hangs up on one that is no longer enrolled.
func (h *Hub) supervise(ctx context.Context, l *Link, told token.KeySet) {
	for ctx.Err() == nil {
		changed := h.registry.db.Watch(database.Standings)
		if _, err := h.registry.Find(ctx, l.serverID); errors.Is(err, ErrUnknown) {
			l.conn.Close()
		}
		if keys := h.identity.Keys.Published(); !maps.EqualFunc(keys, told, slices.Equal) && h.welcome(ctx, l, keys) == nil {
			told = keys
		}
		database.Await(ctx, changed, superviseInterval)
	}
}

func (h *Hub) attach(l *Link) {
	h.mu.Lock()
	older := h.links[l.serverID]
	h.links[l.serverID] = l
	h.mu.Unlock()
	if older != nil {
		h.log.Warn("a game server linked while it had a link; if this repeats, two servers share one key", "server", l.serverID)
		older.conn.Close()
	}
	h.notify()
}

func (h *Hub) detach(l *Link) {
	h.mu.Lock()
	if h.links[l.serverID] == l {
		delete(h.links, l.serverID)
	}
	h.mu.Unlock()
	h.notify()
}
