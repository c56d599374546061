package browsertest_test

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"dlmp/web/browsertest"
)

func TestAFrameOfAnotherSiteGetsNoCookies(t *testing.T) {
	server := httptest.NewTLSServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Content-Type", "text/html")
		if r.URL.Path == "/outer" {
			fmt.Fprintf(w, `<iframe src="%s/echo"></iframe>`, r.FormValue("of"))
			return
		}
		w.Header().Set("Set-Cookie", "seen=yes; Secure; SameSite=None")
		fmt.Fprintf(w, "<p>[%s]</p>", r.Header.Get("Cookie"))
	}))
	t.Cleanup(server.Close)
	b := browsertest.New(t)
	b.Goto(server.URL + "/echo")
	for parent, want := range map[string]string{server.URL: "[seen=yes]", strings.Replace(server.URL, "127.0.0.1", "localhost", 1): "[]"} {
		b.Goto(parent + "/outer?of=" + server.URL)
		if got := b.Frame("/echo").Text("p"); got != want {
			t.Errorf("under %s the frame sent %s, want %s", parent, got, want)
		}
	}
}
