// Package steamtest stands in for Steam's Web API on a loopback port. Only tests import it.
package steamtest

import (
	"cmp"
	"crypto/rand"
	"encoding/hex"
	"fmt"
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync"
	"testing"

	"dlmp/authsite/steam"
)

// Grant is what a ticket was issued for. An empty AppID or Identity means that of [Server.Options].
type Grant struct {
	steam.User
	// Lender owns the game, if the user only borrows it.
	Lender, AppID, Identity string
	Cancelled, VACBanned    bool
}

// Server answers AuthenticateUserTicket. Like Steam, it accepts a ticket any number of times.
type Server struct {
	// Options reach this server.
	Options steam.Options

	mu      sync.Mutex
	tickets map[string]Grant
	fault   http.HandlerFunc
}

// New starts a server, until the test ends.
func New(t testing.TB) *Server {
	s := &Server{tickets: map[string]Grant{}}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.Options = steam.Options{URL: server.URL, Key: rand.Text(), AppID: 480, Identity: "dlmp"}
	return s
}

// Ticket returns a good ticket of this user, in hexadecimal.
func (s *Server) Ticket(steamID string) string { return s.Issue(Grant{User: steam.User{ID: steamID}}) }

// Issue returns a ticket in hexadecimal.
func (s *Server) Issue(g Grant) string {
	s.mu.Lock()
	defer s.mu.Unlock()
	ticket := hex.EncodeToString([]byte(rand.Text()))
	s.tickets[ticket] = g
	return ticket
}

// Fail has fault answer every request, or nothing if it is nil.
func (s *Server) Fail(fault http.HandlerFunc) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.fault = fault
}

// Page returns a fault that answers with a status in HTML, as Steam's front servers do.
func Page(status int) http.HandlerFunc {
	return func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/html; charset=UTF-8")
		w.WriteHeader(status)
		fmt.Fprintf(w, "<html><body><h1>%s</h1></body></html>", http.StatusText(status))
	}
}

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	query := r.URL.Query()
	ticket := strings.ToLower(query.Get("ticket"))
	for strings.HasSuffix(ticket, "00") { // some clients send their whole buffer
		ticket = ticket[:len(ticket)-2]
	}
	s.mu.Lock()
	grant, issued := s.tickets[ticket]
	fault := s.fault
	s.mu.Unlock()

	switch {
	case fault != nil:
		fault(w, r)
	case r.URL.Path != steam.Path:
		Page(http.StatusNotFound)(w, r)
	case r.Method != http.MethodGet:
		Page(http.StatusMethodNotAllowed)(w, r)
	case query.Get("key") == "" || !query.Has("appid") || !query.Has("ticket"):
		Page(http.StatusBadRequest)(w, r)
	case query.Get("key") != s.Options.Key:
		Page(http.StatusForbidden)(w, r)
	case !issued:
		refuse(w, 3, "Invalid parameter")
	case grant.Cancelled:
		refuse(w, 101, "Invalid ticket")
	case query.Get("appid") != cmp.Or(grant.AppID, strconv.Itoa(int(s.Options.AppID))):
		refuse(w, 102, "Ticket for other app")
	case query.Has("identity") && query.Get("identity") != cmp.Or(grant.Identity, s.Options.Identity):
		refuse(w, 105, "Identity parameter did not match")
	default:
		answer(w, `"params":{"result":"OK","steamid":%q,"ownersteamid":%q,"vacbanned":%t,"publisherbanned":%t}`,
			grant.ID, cmp.Or(grant.Lender, grant.ID), grant.VACBanned, grant.PublisherBanned)
	}
}

func refuse(w http.ResponseWriter, code int, description string) {
	answer(w, `"error":{"errorcode":%d,"errordesc":%q}`, code, description)
}

func answer(w http.ResponseWriter, format string, args ...any) {
	w.Header().Set("Content-Type", "application/json; charset=UTF-8")
	fmt.Fprintf(w, `{"response":{`+format+`}}`, args...)
}
