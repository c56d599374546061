package web

import (
	"net/http"
	"strings"
)

// Sandbox sets the headers that wall in a view's file, which may load only from sources, given as a policy names them.
// It reports whether the file may be sent, and has answered the request if not.
//
// No policy keeps a top-level document from navigating itself, so a file that is opened directly is refused.
// For a browser that does not say how it asks, every answer also carries the sandbox in its policy.
func Sandbox(w http.ResponseWriter, r *http.Request, sources []string, bundle bool) bool {
	own := strings.Join(sources, " ")
	scripts := own
	if bundle { // frameworks put scripts in index.html, and no player's text is ever rendered into that
		scripts += " 'unsafe-inline'"
	}
	h := w.Header()
	h.Set("Referrer-Policy", "no-referrer")
	h.Set("X-DNS-Prefetch-Control", "off")
	h.Set("Content-Security-Policy", "sandbox allow-scripts allow-forms; default-src 'none'; script-src "+scripts+
		"; style-src "+own+" 'unsafe-inline'; img-src "+own+" data: blob:; font-src "+own+" data:; media-src "+own+" data: blob:"+
		"; connect-src 'none'; form-action 'none'; base-uri 'none'; frame-ancestors 'self'")
	// No directive of a policy stops WebRTC in Chromium. This header does from version 152, in frames that the view makes too.
	h.Set("Connection-Allowlist", "(response-origin);webrtc=block")
	h.Add("Vary", "Sec-Fetch-Dest")
	if r.Header.Get("Sec-Fetch-Dest") == "document" {
		http.Error(w, "A view shows only in the game, the admin panel or dlmp preview.", http.StatusForbidden)
		return false
	}
	return true
}
