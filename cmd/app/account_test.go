package app_test

import (
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"testing"

	"dlmp/authsite/sitetest"
)

func TestTheAccountPagesEndAGameInProgress(t *testing.T) {
	s := startServer(t, nil)
	for name, path := range map[string]string{"Ada": "/account/devices/revoke", "Bob": "/account/password", "Cy": "/account/data/delete"} {
		player := s.Join(name)
		s.HTTP.Jar = must(cookiejar.New(nil))
		post := func(path string, form url.Values) {
			response := must(s.HTTP.PostForm(s.URL+path, sitetest.With(form, "name", name, "password", password)))
			defer response.Body.Close()
			if response.StatusCode != http.StatusOK {
				t.Fatalf("%s: %s", path, response.Status)
			}
		}
		post("/login", nil)
		post(path, sitetest.HiddenFields(s.get("/account/devices")))
		select {
		case <-player.Done():
			wantDisconnect(t, player.Err(), "revoked", "")
		case <-patience(t).Done():
			t.Errorf("the game goes on after %s", path)
		}
	}
}
