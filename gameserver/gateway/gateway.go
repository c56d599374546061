// Package gateway is the game server's HTTP side: the client's page, the server's description, maps and the files of views.
// It never touches the step; what it serves comes from a [Shelf].
//
// Of ours it imports protocol, transport, script/resource, token, views and web.
package gateway

import (
	"crypto/ed25519"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"dlmp/authsite/token"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/transport"
	"dlmp/views"
	"dlmp/web"
)

const socketPath = "/ws"

// Paths are the patterns to route here, for a server that shares its port with the site.
var Paths = []string{"/play", hostPath, protocol.ServerInfoPath, socketPath, protocol.VoicePath, "/maps/", "/views/"}

// Shelf holds what the running resources offer. Its methods return nil for what is not there.
type Shelf interface {
	View(resource, view string) *resource.View
	Map(hash string) *web.File
}

// Options configure the handler.
type Options struct {
	Name, MOTD string
	Match      string // the id of a match server's match
	MaxPlayers int
	Players    func() int
	Running    func() bool // the first resources have started, and the server has not begun to stop.
	Key        ed25519.PrivateKey
	Origins    []*url.URL // the first is where a request for any other host is sent
	LoginURL   func() (url string, up bool)
	Shelf      Shelf
	Socket     http.Handler

	Voice       *protocol.VoiceInfo // nil without voice
	VoiceSocket http.Handler
	UDP         string // the host and port to offer, if any
}

type gateway struct{ Options }

// New returns the handler of [Paths] and of the assets.
func New(o Options) http.Handler {
	g := gateway{o}
	mux := http.NewServeMux()
	mux.HandleFunc("GET /play", g.play)
	mux.HandleFunc("GET "+hostPath, g.host)
	mux.HandleFunc("GET "+protocol.ServerInfoPath, g.describe)
	mux.HandleFunc("GET /maps/{file}", g.level)
	mux.HandleFunc("GET /views/{resource}/{view}/{file...}", g.view)
	mux.Handle("GET "+socketPath, o.Socket)
	mux.Handle("GET "+web.Prefix, web.Handler())
	mux.Handle("GET "+protocol.VoicePath, o.VoiceSocket)
	return mux
}

// known reports whether the request came by one of the server's own addresses.
// Behind a proxy the scheme cannot be seen, so a host with no port stands for either default.
func (g gateway) known(r *http.Request) bool {
	return slices.ContainsFunc(g.Origins, func(origin *url.URL) bool {
		return transport.Address(origin) == transport.Address(&url.URL{Scheme: origin.Scheme, Host: r.Host})
	})
}

func (g gateway) play(w http.ResponseWriter, r *http.Request) {
	// The handshake and the login form work only from the server's own origins. A proxy may hide the host that
	// the browser asked for, so the mark in the query keeps this from looping.
	if !g.known(r) && !r.URL.Query().Has("moved") {
		http.Redirect(w, r, g.Origins[0].String()+"/play?moved", http.StatusFound)
		return
	}
	g.loginHeaders(w.Header())
	// No frame can be given the microphone or the camera.
	w.Header().Set("Permissions-Policy", strings.TrimSuffix("microphone=(self), camera=(), "+w.Header().Get("Permissions-Policy"), ", "))
	_ = views.Play(g.Name).Render(r.Context(), w) // it fails only when the browser has gone
}

// HostHeaders sets the headers of a page that holds views. It may frame its own origin and the given ones.
func HostHeaders(h http.Header, frames ...string) {
	h.Set("Content-Type", "text/html; charset=utf-8")
	h.Set("Cache-Control", "no-cache")
	h.Set("X-Content-Type-Options", "nosniff")
	h.Set("Referrer-Policy", "no-referrer")
	// frame-src also keeps a view from carrying data away by navigating its own frame.
	h.Set("Content-Security-Policy", "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; font-src 'self'; "+
		"connect-src 'self'; frame-src "+strings.Join(append([]string{"'self'"}, frames...), " ")+"; frame-ancestors 'none'; form-action 'none'; base-uri 'none'")
}

func (g gateway) describe(w http.ResponseWriter, _ *http.Request) {
	h := w.Header()
	h.Set("Content-Type", "application/json")
	h.Set("Cache-Control", "no-cache")
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("X-Content-Type-Options", "nosniff")
	key, _ := g.Key.Public().(ed25519.PublicKey)
	queue, linked := g.LoginURL()
	if g.Match == "" {
		queue = ""
	}
	_ = json.NewEncoder(w).Encode(protocol.ServerInfo{
		Name: g.Name, MOTD: g.MOTD, Match: g.Match, Queue: queue, Key: token.ServerID(key), WebSocket: socketPath, UDP: g.UDP, Voice: g.Voice, Players: g.Players(), MaxPlayers: g.MaxPlayers,
		Protocol: protocol.Revisions{Oldest: protocol.OldestRevision, Newest: protocol.Revision}, Ready: linked && g.Running(),
	})
}

func (g gateway) level(w http.ResponseWriter, r *http.Request) {
	hash, isJSON := strings.CutSuffix(r.PathValue("file"), ".json")
	if file := g.Shelf.Map(hash); isJSON && file != nil {
		file.ServeHTTP(w, r)
	} else {
		http.NotFound(w, r)
	}
}
