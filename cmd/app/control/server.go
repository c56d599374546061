// Package control is the private channel between a running server and the dlmp commands of its directory:
// HTTP over the socket in data/. Whoever can open that socket is the operator. Loopback alone confers nothing.
// Of Downlink it imports datadir and the console.
package control

import (
	"context"
	"encoding/json"
	"net/http"

	"dlmp/gameserver/console"
)

const maxRequest = 64 << 10

var operator = console.Caller{Name: "console", Owner: true}

// Game is the running game server.
type Game interface {
	Console(ctx context.Context, caller console.Caller, command string, words ...string) (console.Result, error)
	Complete(ctx context.Context, caller console.Caller, line string) ([]string, error)
}

// Endpoint is what bots on the server's machine need to reach its web port and log in.
type Endpoint struct {
	Origin      string // the public URL
	Address     string // host and port to dial
	UDP         string // the same for datagrams, or "" when UDP is off
	Certificate []byte // the leaf that the port shows, or nil without TLS
	BotSecret   []byte // from which this server's bots get their names and passwords
	Pass        string // to send as [PassHeader]

	// Where the site is and what to trust for it, when it runs in another process.
	Site, SiteCAFile string
}

type request struct {
	Command string
	Words   []string
}

type response struct {
	Text  string
	Data  json.RawMessage `json:",omitempty"`
	Error string
}

// Handler serves the socket.
func Handler(game Game, lease *Lease, current func() Endpoint) http.Handler {
	mux := http.NewServeMux()
	mux.Handle("POST /run", answer(func(ctx context.Context, r request) (console.Result, error) {
		return game.Console(ctx, operator, r.Command, r.Words...)
	}))
	mux.Handle("POST /complete", answer(func(ctx context.Context, r request) (console.Result, error) {
		lines, err := game.Complete(ctx, operator, r.Command)
		return console.Result{Data: lines}, err
	}))
	// The lease lasts as long as the request, so a command that is killed cannot leave the limits lifted.
	mux.HandleFunc("GET /lease", func(w http.ResponseWriter, r *http.Request) {
		lease.holders.Add(1)
		defer lease.holders.Add(-1)
		if r.URL.Query().Has("udp") {
			lease.udpHolders.Add(1)
			defer lease.udpHolders.Add(-1)
		}
		endpoint := current()
		endpoint.Pass = lease.pass
		_ = json.NewEncoder(w).Encode(endpoint) //nolint:gosec // the private socket is where the pass is handed out
		_ = http.NewResponseController(w).Flush()
		select {
		case <-r.Context().Done():
		case <-lease.closed:
		}
	})
	return mux
}

// NoGame serves the socket of a process that runs only the site.
func NoGame() http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		http.Error(w, "only the site runs in this directory; use a game server's", http.StatusNotFound)
	})
}

func answer(run func(context.Context, request) (console.Result, error)) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		var (
			asked  request
			result console.Result
			out    response
		)
		err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxRequest)).Decode(&asked)
		if err == nil {
			result, err = run(r.Context(), asked)
		}
		if err == nil && result.Data != nil {
			out.Data, err = json.Marshal(result.Data)
		}
		if out.Text = result.Text; err != nil {
			out = response{Error: err.Error()}
		}
		_ = json.NewEncoder(w).Encode(out)
	}
}
