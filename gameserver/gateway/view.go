package gateway

import (
	"net/http"
	"net/url"
	"strings"

	"dlmp/gameserver/script/resource"
	"dlmp/web"
)

func (g gateway) view(w http.ResponseWriter, r *http.Request) {
	ServeView(w, r, g.Shelf.View(r.PathValue("resource"), r.PathValue("view")), r.PathValue("file"), g.Origins)
}

// ServeView answers for one of a view's declared files, or "" for its document. The view may be nil.
func ServeView(w http.ResponseWriter, r *http.Request, view *resource.View, name string, origins []*url.URL) {
	if view == nil || view.File(name) == nil {
		http.NotFound(w, r)
		return
	}
	// A view may load the shared assets and its own files, and nothing else, not even from this server.
	var sources []string
	for _, origin := range origins {
		base := origin.Scheme + "://" + origin.Host
		if !strings.HasPrefix(origin.Host, "[") {
			sources = append(sources, base+web.Prefix, base+"/views/"+view.Resource+"/"+view.Name+"/")
		}
	}
	if strings.HasPrefix(r.Host, "[") { // a policy cannot name an IPv6 address
		sources = append(sources, "'self'")
	}
	if web.Sandbox(w, r, sources, view.Frame.Static) {
		view.File(name).ServeHTTP(w, r)
	}
}
