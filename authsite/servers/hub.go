package servers

import (
	"context"
	"crypto/rand"
	"errors"
	"log/slog"
	"sync"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/onetime"
	"dlmp/authsite/token"
)

// Identity is what a site tells its game servers about itself.
type Identity struct {
	Issuer   string
	LoginURL string
	Signer   *token.Signer
}

// Status is an enrolled server and what is known of it now.
type Status struct {
	Server
	Up bool
	// Roster is empty while the link is down. Readers must not change it.
	Roster link.Roster
}

// Hub holds the live links, one for each server. It is safe for concurrent use.
type Hub struct {
	registry *Registry
	identity Identity
	log      *slog.Logger

	mu      sync.Mutex
	links   map[string]*Link
	changed chan struct{}
}

// NewHub returns a hub with no links.
func NewHub(registry *Registry, identity Identity, log *slog.Logger) *Hub {
	return &Hub{registry: registry, identity: identity, log: log, links: map[string]*Link{}, changed: make(chan struct{})}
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
	for i, server := range all {
		statuses[i].Server = server
		if l := h.Link(server.ID); l != nil {
			statuses[i].Up, statuses[i].Roster = true, l.Roster()
		}
	}
	return statuses, err
}

// Link returns the live link of a server, or nil.
func (h *Hub) Link(serverID string) *Link {
	h.mu.Lock()
	defer h.mu.Unlock()
	return h.links[serverID]
}

// Handshake finds out which enrolled server is at the other end of conn, and returns its id.
// It tells a peer that it refuses why.
func (h *Hub) Handshake(ctx context.Context, conn *link.Conn) (serverID string, err error) {
	ctx, cancel := context.WithTimeout(ctx, link.Timeout)
	defer cancel()
	serverID, err = h.identify(ctx, conn)
	if refusal, ok := errors.AsType[*link.Refusal](err); ok {
		_ = conn.Send(ctx, link.Message{Refusal: refusal}) // The connection ends either way.
	}
	return serverID, err
}

func (h *Hub) identify(ctx context.Context, conn *link.Conn) (string, error) {
	challenge := link.Challenge{Version: link.Version, Nonce: rand.Text()}
	m, err := conn.Exchange(ctx, link.Message{Challenge: &challenge})
	if err != nil {
		return "", err
	}
	hello := m.Hello
	if hello == nil {
		return "", &link.Refusal{Code: link.RefusedInvalid, Message: "the first message must be a hello"}
	}
	if refusal := hello.Check(challenge); refusal != nil {
		return "", refusal
	}
	if enrolled, err := h.registry.update(ctx, hello); err != nil || enrolled {
		return hello.Server, err
	}

	const notEnrolled = "this game server is not enrolled; give it an enrolment token from the site"
	m, err = conn.Exchange(ctx, link.Message{Refusal: &link.Refusal{Code: link.RefusedNotEnrolled, Message: notEnrolled}})
	if err != nil || m.Enrol == nil {
		return "", errors.New(notEnrolled)
	}
	err = h.registry.enrol(ctx, hello, m.Enrol.Token, time.Now())
	if errors.Is(err, onetime.ErrInvalid) {
		return "", &link.Refusal{Code: link.RefusedEnrolment, Message: "the enrolment token is unknown, used or expired; get a new one from the site"}
	}
	return hello.Server, err
}

// Serve runs the link of a server that has passed [Hub.Handshake], until it fails or ctx ends.
// It replaces an older link of that server, which may be dead without anyone knowing yet.
func (h *Hub) Serve(ctx context.Context, serverID string, conn *link.Conn) {
	conn.Trust()
	err := conn.Send(ctx, link.Message{Welcome: &link.Welcome{
		Issuer: h.identity.Issuer, LoginURL: h.identity.LoginURL, Keys: h.identity.Signer.Keys(), Time: time.Now(),
	}})
	if err == nil {
		l := newLink(serverID, conn, h.identity.Signer)
		h.attach(l)
		err = l.receive(ctx, h.notify)
		h.detach(l)
	}
	if ctx.Err() == nil {
		h.log.Debug("a game server's link ended", "server", serverID, "error", err)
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
