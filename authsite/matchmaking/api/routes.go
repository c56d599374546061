package api

import (
	"context"
	_ "embed"
	"encoding/json"
	"errors"
	"io"
	"math"
	"net/http"
	"net/netip"
	"net/url"
	"path"
	"strconv"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/matchmaking"
	"dlmp/authsite/throttle"
)

//go:embed openapi.yaml
var description []byte

// route is one operation of openapi.yaml. No two have the same path.
type route struct {
	operation, method, path string
	// answer returns what to send as JSON, or nil if it has answered by itself.
	answer func(*call) (any, error)
}

func (a *API) routes() []route {
	const get, post = http.MethodGet, http.MethodPost
	all := []route{
		{"health", get, "/health", a.health},
		{"describe", get, "/openapi.yaml", describe},
		{"playlists", get, "/playlists", a.playlists},
		{"regions", get, "/regions", a.regions},
		{"leaderboard", get, "/playlists/{playlist}/leaderboard", a.leaderboard},
		{"openSession", post, "/sessions", a.openSession},
		{"endSession", http.MethodDelete, "/sessions/current", a.endSession},
		{"socket", get, "/socket", a.serveSocket},
		{"state", get, "/state", a.asPlayer(a.state)},
		{"ratings", get, "/ratings", a.asPlayer(a.ratings)},
		{"history", get, "/history", a.asPlayer(a.history)},
		{"queue", post, "/tickets", a.asPlayerBy(a.findInGroup, a.queue)},
		{"cancel", http.MethodDelete, "/tickets/{ticket}", a.asPlayer(a.cancel)},
		{"accept", post, "/matches/{match}/accept", a.watched(a.asPlayer(a.answer(matchmaking.Accepted)))},
		{"decline", post, "/matches/{match}/decline", a.asPlayer(a.answer(matchmaking.Declined))},
		{"join", post, "/matches/{match}/join", a.asPlayer(a.join)},
	}
	for name, answer := range map[link.MatchCall]serverCall{
		link.CallManifest: a.manifest, link.CallRegistration: a.register, link.CallHeartbeat: a.heartbeat, link.CallResult: a.report,
	} {
		all = append(all, route{string(name), post, "/matches/{match}/" + string(name), a.asServer(answer)})
	}
	return all
}

func (a *API) newMux() *http.ServeMux {
	mux := http.NewServeMux()
	for _, r := range a.routes() {
		mux.HandleFunc(Prefix+r.path, func(w http.ResponseWriter, request *http.Request) { a.serve(w, request, r) })
	}
	mux.HandleFunc("/", a.notFound)
	return mux
}

// ServeHTTP answers one request. No cookie counts here, so pages of any origin may call.
func (a *API) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	h := w.Header()
	h.Set("Access-Control-Allow-Origin", "*")
	h.Set("Access-Control-Expose-Headers", "Retry-After")
	h.Set("Cache-Control", "no-store")
	h.Set("X-Content-Type-Options", "nosniff")
	switch {
	case r.Method == http.MethodOptions:
		h.Set("Access-Control-Allow-Methods", "GET, POST, DELETE")
		h.Set("Access-Control-Allow-Headers", "Authorization, Content-Type, Idempotency-Key")
		h.Set("Access-Control-Max-Age", "7200")
		w.WriteHeader(http.StatusNoContent)
	case path.Clean("/"+r.URL.Path) != r.URL.Path: // which the mux would redirect, in HTML
		a.notFound(w, r)
	default:
		a.mux.ServeHTTP(w, r)
	}
}

func (a *API) notFound(w http.ResponseWriter, _ *http.Request) {
	a.meters.answered("none", errNotFound.status)
	errNotFound.send(w)
}

// call is one request.
type call struct {
	w http.ResponseWriter
	r *http.Request
	// ctx bounds the work, which starts at now.
	ctx     context.Context
	now     time.Time
	address netip.Addr
	body    []byte
	query   url.Values
	// refund gives the address its charge back.
	refund func()
	// status is that of success.
	status int
}

func (a *API) serve(w http.ResponseWriter, r *http.Request, to route) {
	c := &call{w: w, r: r, address: throttle.Address(r.RemoteAddr), status: http.StatusOK}
	err := a.receive(c, to)
	var cancel context.CancelFunc
	c.ctx, cancel = a.bounded(r.Context())
	defer cancel()
	var answer any
	started := time.Now()
	if c.now = a.o.Now(); err == nil {
		answer, err = to.answer(c)
	}
	if err != nil {
		refused := a.explain(c.ctx, err)
		a.meters.answered(to.operation, refused.status)
		refused.send(w)
		return
	}
	a.meters.answered(to.operation, c.status)
	if answer != nil {
		a.meters.seconds.WithLabelValues(to.operation).Observe(time.Since(started).Seconds())
		send(w, c.status, answer)
	}
}

// receive takes in all that the client sends, before any work is done for it.
func (a *API) receive(c *call, to route) (err error) {
	if c.r.Method != to.method && (c.r.Method != http.MethodHead || to.method != http.MethodGet) {
		c.w.Header().Set("Allow", to.method)
		return errWrongMethod
	}
	if c.refund, err = a.rates.chargeAddress(c.address, a.o.Now()); err != nil {
		return err
	}
	if to.operation != "health" { // which a client may time, with a query that defeats caches
		if c.query, err = readQuery(c.r.URL.RawQuery, to.operation == "leaderboard" || to.operation == "history"); err != nil {
			return err
		}
	}
	if c.r.ContentLength == 0 {
		return nil
	}
	control := http.NewResponseController(c.w)
	_ = control.SetReadDeadline(time.Now().Add(a.pace.patience)) // A server that has no deadlines has its own limits.
	c.body, err = io.ReadAll(http.MaxBytesReader(c.w, c.r.Body, MaxBody))
	if _, large := errors.AsType[*http.MaxBytesError](err); large {
		return errTooLarge
	} else if err != nil {
		return errTimeout
	}
	_ = control.SetReadDeadline(time.Time{})
	if to.method != http.MethodPost {
		return decode(c.body, &struct{}{})
	}
	return nil
}

func readQuery(raw string, paged bool) (url.Values, error) {
	query, err := url.ParseQuery(raw)
	if err != nil {
		return nil, malformed("The query is malformed.")
	}
	for name := range query {
		if name != "page" || !paged {
			return nil, unknownField(name)
		}
	}
	return query, nil
}

// identified moves the request's charge from its address to an account or a match server.
func (a *API) identified(c *call, caller string) error {
	err := a.rates.chargeCaller(caller, c.now)
	if err == nil {
		c.refund()
	}
	return err
}

func (r refusal) send(w http.ResponseWriter) {
	if r.wait > 0 {
		w.Header().Set("Retry-After", strconv.Itoa(int(math.Ceil(r.wait.Seconds()))))
	}
	if r.status == http.StatusUnauthorized {
		w.Header().Set("WWW-Authenticate", "Bearer")
	}
	send(w, r.status, r.Refusal)
}

func send(w http.ResponseWriter, status int, answer any) {
	w.Header().Set("Content-Type", "application/json")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(answer) // Only a client that has gone makes it fail.
}

func describe(c *call) (any, error) {
	c.w.Header().Set("Content-Type", "application/yaml")
	_, _ = c.w.Write(description)
	return nil, nil
}
