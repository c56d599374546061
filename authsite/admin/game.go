package admin

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/audit"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
	"dlmp/authsite/token"
)

// Choice is the game server that a page is about, among all.
type Choice struct {
	// Status is the zero value, which is down, if no server has enrolled.
	servers.Status
	All []servers.Status
}

// Choose returns the server named by the field "server". A page that names none gets the first that is up.
// A POST must name one, since it would otherwise act on whichever that is by then.
func (p *Panel) Choose(c echo.Context) (Choice, error) {
	all, err := p.Hub.Statuses(c.Request().Context())
	if err != nil {
		return Choice{}, fmt.Errorf("list the game servers: %w", err)
	}
	id := pages.Field(c, "server")
	named := id != "" || c.Request().Method == http.MethodPost
	i := slices.IndexFunc(all, func(s servers.Status) bool { return s.ID == id || (!named && s.Up) })
	switch {
	case i < 0 && named:
		return Choice{}, servers.ErrUnknown
	case len(all) == 0:
		return Choice{}, nil
	}
	return Choice{Status: all[max(i, 0)], All: all}, nil
}

// ServerView draws what a page shows of one game server.
type ServerView func(echo.Context, Choice) templ.Component

// Drawing draws the server that each request chooses.
func (p *Panel) Drawing(view ServerView) Draw {
	return func(c echo.Context) (templ.Component, error) {
		server, err := p.Choose(c)
		if err != nil {
			return nil, err
		}
		return view(c, server), nil
	}
}

// ActOn does something on a game server, and records it as act before and its outcome after.
// The context that it gives outlasts the request.
func (p *Panel) ActOn(c echo.Context, to servers.Status, act audit.Act, do func(context.Context) error) (err error) {
	if !to.Up {
		return servers.ErrLinkDown
	}
	act.ServerID = to.ID
	unrecorded := audit.Around(c.Request().Context(), p.DB, Actor(c), act, time.Now(), func(ctx context.Context) audit.Outcome {
		switch err = do(ctx); {
		case err == nil:
			return audit.Done
		case errors.Is(err, servers.ErrNoAnswer): // It may still have run.
			return audit.Unknown
		}
		return audit.Failed
	})
	return cmp.Or(unrecorded, err)
}

// Command runs a console command on a game server in the visitor's name, and records it as act.
// The game server checks the visitor's permissions itself. Its refusal comes back as an error, beside the result.
func (p *Panel) Command(c echo.Context, to servers.Status, act audit.Act, name string, args ...string) (result link.Result, err error) {
	err = p.ActOn(c, to, act, func(ctx context.Context) error {
		result, err = answered(p.Hub.Run(ctx, to, command(c, name, args)))
		return err
	})
	return result, err
}

// Query asks a game server in the visitor's name, and decodes the answer's data into a pointer, which may be nil.
func (p *Panel) Query(c echo.Context, to servers.Status, into any, name string, args ...string) error {
	return p.query(c.Request().Context(), to, into, command(c, name, args))
}

// askTimeout keeps a game server that has stopped answering from holding up a page.
const askTimeout = 4 * time.Second

// Ask is [Panel.Query] for a page that shows every failure as a server out of reach. It reports whether there was an answer.
func (p *Panel) Ask(c echo.Context, to servers.Status, into any, name string, args ...string) bool {
	ctx, cancel := context.WithTimeout(c.Request().Context(), askTimeout)
	defer cancel()
	return to.Up && p.query(ctx, to, into, command(c, name, args)) == nil
}

func (p *Panel) query(ctx context.Context, to servers.Status, into any, query token.Command) error {
	result, err := answered(p.Hub.Ask(ctx, to, query))
	if err != nil || into == nil || result.Data == nil {
		return err
	}
	if err := json.Unmarshal(result.Data, into); err != nil {
		return fmt.Errorf("read a game server's answer to %s: %w", query.Command, err)
	}
	return nil
}

// Attach is [Panel.Query] with bytes that are too many for an argument, and with no data in its answer.
func (p *Panel) Attach(c echo.Context, to servers.Status, attachment []byte, name string, args ...string) error {
	_, err := answered(p.Hub.Attach(c.Request().Context(), to, command(c, name, args), attachment))
	return err
}

func command(c echo.Context, name string, args []string) token.Command {
	v := pages.VisitorOf(c)
	authority := v.Authority.InForce()
	return token.Command{Account: v.ID, Name: v.Name, Owner: authority.Owner, Permissions: authority.Permissions, Command: name, Args: args}
}

func answered(result link.Result, err error) (link.Result, error) {
	if err == nil && result.Error != "" {
		err = pages.Refuse(http.StatusConflict, "failed", "Command failed", "The game server answered: "+result.Error)
	}
	return result, err
}
