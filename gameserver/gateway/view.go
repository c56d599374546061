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
//
// No policy keeps a top-level document from navigating itself, so a file that is opened directly is refused.
// For a browser that does not say how it asks, every answer also carries the sandbox in its policy.
func ServeView(w http.ResponseWriter, r *http.Request, view *resource.View, name string, origins []*url.URL) {
	if view == nil || view.Files[name] == nil {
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
	own := strings.Join(sources, " ")
	scripts := own
	if view.Frame.Static { // frameworks put scripts in index.html, and no player's text is ever rendered into that
		scripts += " 'unsafe-inline'"
	}
	h := w.Header()
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("X-DNS-Prefetch-Control", "off")
	h.Set("Content-Security-Policy", "sandbox allow-scripts allow-forms; default-src 'none'; script-src "+scripts+
		"; style-src "+own+" 'unsafe-inline'; img-src "+own+" data: blob:; font-src "+own+" data:; media-src "+own+" data: blob:"+
		"; connect-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'")
	h.Add("Vary", "Sec-Fetch-Dest")
	if r.Header.Get("Sec-Fetch-Dest") == "document" {
		http.Error(w, "A view shows only in the game, or in dlmp preview.", http.StatusForbidden)
		return
	}
	view.Files[name].ServeHTTP(w, r)
}
