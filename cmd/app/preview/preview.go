// Package preview shows the views of resources in a browser, with no game server and no Lua.
// It uses the game's own loader, bridge and frames, with their messages, and imports nothing else of the game server.
package preview

import (
	"net"
	"net/http"
	"net/url"
	"slices"

	"dlmp/gameserver/gateway"
	"dlmp/gameserver/script/resource"
	"dlmp/views"
	"dlmp/web"
)

// Handler serves the preview's page, its socket and the files of views.
type Handler struct {
	library *library
	origins []*url.URL
	mux     *http.ServeMux
}

// New loads every resource of the catalog. The address is the loopback host and port on which the caller listens.
func New(catalog *resource.Catalog, address string) *Handler {
	_, port, _ := net.SplitHostPort(address)
	h := &Handler{library: newLibrary(catalog), mux: http.NewServeMux(), origins: []*url.URL{
		{Scheme: "http", Host: address}, {Scheme: "http", Host: net.JoinHostPort("localhost", port)},
	}}
	h.mux.HandleFunc("GET /{$}", page)
	h.mux.HandleFunc("GET /ws", h.socket)
	h.mux.Handle("GET "+web.Prefix, web.Handler())
	h.mux.HandleFunc("GET /views/{resource}/{view}/{file...}", func(w http.ResponseWriter, r *http.Request) {
		gateway.ServeView(w, r, h.library.view(r.PathValue("resource"), r.PathValue("view")), r.PathValue("file"), h.origins)
	})
	return h
}

// Reload reads a resource again and tells every open page. Only one goroutine may call it.
func (h *Handler) Reload(name string) { h.library.load(name) }

// ServeHTTP refuses any other host than its own, so that a site which points its name at loopback reads nothing.
func (h *Handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	if !slices.ContainsFunc(h.origins, func(origin *url.URL) bool { return origin.Host == r.Host || origin.Host == r.Host+":80" }) {
		http.Error(w, "The preview answers only at "+h.origins[0].String(), http.StatusMisdirectedRequest)
		return
	}
	h.mux.ServeHTTP(w, r)
}

func page(w http.ResponseWriter, r *http.Request) {
	gateway.HostHeaders(w.Header())
	_ = views.Preview().Render(r.Context(), w) // it fails only when the browser has gone
}
