package steam_test

import (
	"errors"
	"fmt"
	"net/http"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"dlmp/authsite/steam"
	"dlmp/authsite/steam/steamtest"
)

const ada = "76561197960287930"

func check(t *testing.T, c *steam.Client, text string) (steam.User, error) {
	ticket, _ := steam.ParseTicket(text)
	return c.Authenticate(t.Context(), ticket)
}

func TestATicketNamesItsUserAndNeverTheLender(t *testing.T) {
	s := steamtest.New(t)
	for _, want := range []steam.User{{ID: ada}, {ID: ada, PublisherBanned: true}} {
		if got, err := check(t, steam.New(s.Options), s.Issue(steamtest.Grant{User: want, Lender: "76561197960287931"})); got != want || err != nil {
			t.Errorf("got %+v, %v; want %+v", got, err, want)
		}
	}
}

func TestATicketThatSteamRefusesIsBad(t *testing.T) {
	s, user := steamtest.New(t), steam.User{ID: ada}
	for want, ticket := range map[string]string{
		"malformed":        "0badc0de",
		"cancelled":        s.Issue(steamtest.Grant{User: user, Cancelled: true}),
		"another app":      s.Issue(steamtest.Grant{User: user, AppID: "440"}),
		"another identity": s.Issue(steamtest.Grant{User: user, Identity: "another service"}),
	} {
		if _, err := check(t, steam.New(s.Options), ticket); !errors.Is(err, steam.ErrBadTicket) || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", want, err)
		}
	}
	for _, text := range []string{"", "abc", "zz", strings.Repeat("ab", steam.MaxTicketSize+1)} {
		if _, ok := steam.ParseTicket(text); ok {
			t.Errorf("%.20q passes for a ticket", text)
		}
	}
}

func TestAnOutageIsNeverABadTicketAndNeverShowsTheKey(t *testing.T) {
	s := steamtest.New(t)
	body := func(text string) http.HandlerFunc {
		return func(w http.ResponseWriter, r *http.Request) {
			fmt.Fprint(w, strings.ReplaceAll(text, "QUERY", r.URL.RawQuery))
		}
	}
	expect := func(name string, o steam.Options) steam.UnavailableError {
		_, err := check(t, steam.New(o), s.Ticket(ada))
		outage, ok := errors.AsType[*steam.UnavailableError](err)
		if !ok || outage.RetryAfter <= 0 || strings.Contains(err.Error(), o.Key) {
			t.Fatalf("%s: %v", name, err)
		}
		return *outage
	}
	for name, fault := range map[string]http.HandlerFunc{
		"400": steamtest.Page(400), "429": steamtest.Page(429), "500": steamtest.Page(500), "503": steamtest.Page(503),
		"HTML with 200": steamtest.Page(200),
		"no body":       body(""),
		"no verdict":    body(`{"response":{}}`),
		"no id":         body(`{"response":{"params":{"result":"OK"}}}`),
		"not OK":        body(`{"response":{"params":{"result":"Failure","steamid":"` + ada + `"}}}`),
		"unknown error": body(`{"response":{"error":{"errorcode":2,"errordesc":"Failed: QUERY"}}}`),
		"endless":       body(strings.Repeat(" ", 1<<20)),
		"hung up":       func(http.ResponseWriter, *http.Request) { panic(http.ErrAbortHandler) },
		"redirect": func(w http.ResponseWriter, r *http.Request) {
			s.Fail(nil)
			http.Redirect(w, r, r.URL.String(), http.StatusFound)
		},
	} {
		s.Fail(fault)
		expect(name, s.Options)
	}

	s.Fail(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Retry-After", "90")
		w.WriteHeader(http.StatusTooManyRequests)
	})
	if wait := expect("429 with a time", s.Options).RetryAfter; wait != 90*time.Second {
		t.Errorf("retry after %v", wait)
	}

	impatient, mistaken := s.Options, s.Options
	impatient.Timeout, mistaken.Key = 20*time.Millisecond, "a mistaken key"
	s.Fail(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() })
	expect("silence", impatient)
	s.Fail(nil)
	if cause := expect("our own key", mistaken).Cause; !strings.Contains(cause, "steam.api_key") {
		t.Errorf("the operator is told %q", cause)
	}
}

func TestCallsAreCappedAndTheOverflowIsTurnedAway(t *testing.T) {
	s := steamtest.New(t)
	s.Options.Timeout = time.Minute
	var running atomic.Int32
	full, release := make(chan struct{}), make(chan struct{})
	s.Fail(func(w http.ResponseWriter, _ *http.Request) {
		if running.Add(1) == steam.MaxCalls {
			close(full)
		}
		<-release
		fmt.Fprint(w, `{"response":{"params":{"result":"OK","steamid":"`+ada+`"}}}`)
	})
	c, results := steam.New(s.Options), make(chan error)
	for range steam.MaxCalls + steam.MaxWaiting + 1 {
		go func() {
			_, err := check(t, c, "ab")
			results <- err
		}()
	}
	<-full
	if err := <-results; err == nil || !strings.Contains(err.Error(), "too many") || running.Load() != steam.MaxCalls {
		t.Errorf("got %v with %d calls running", err, running.Load())
	}
	close(release)
	for range steam.MaxCalls + steam.MaxWaiting {
		if err := <-results; err != nil {
			t.Error(err)
		}
	}
}
