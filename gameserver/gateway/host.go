package gateway

import (
	"fmt"
	"net/http"
	"net/url"

	"dlmp/views"
)

// hostPath is the page that a native client loads in its web view.
const hostPath = "/host"

// host never redirects, as play does: its embedder has shaken hands with this address, and talks to no other.
func (g gateway) host(w http.ResponseWriter, r *http.Request) {
	g.loginHeaders(w.Header())
	// A page that opens this one keeps no handle on it.
	w.Header().Set("Cross-Origin-Opener-Policy", "same-origin")
	_ = views.Host(g.Name).Render(r.Context(), w) // it fails only when the browser has gone
}

// loginHeaders sets the headers of a page that holds views and the site's login form.
func (g gateway) loginHeaders(h http.Header) {
	var frames []string
	login, _ := g.LoginURL()
	if site, err := url.Parse(login); err == nil && site.Host != "" {
		frames = append(frames, site.Scheme+"://"+site.Host)
		// The page may hand passkeys to the site's frame and to no other. It can hand on only what it has itself.
		h.Set("Permissions-Policy", fmt.Sprintf("publickey-credentials-get=(self %[1]q), publickey-credentials-create=(self %[1]q)", frames[0]))
	}
	HostHeaders(h, frames...)
}
