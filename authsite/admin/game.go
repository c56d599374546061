package admin

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"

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

// Command runs a console command on a game server in the visitor's name, and records it as act.
// The game server checks the visitor's permissions itself. Its refusal comes back as an error, beside the result.
func (p *Panel) Command(c echo.Context, to servers.Status, act audit.Act, name string, args ...string) (result link.Result, err error) {
	if !to.Up {
		return link.Result{}, servers.ErrLinkDown
	}
	act.ServerID = to.ID
	unrecorded := audit.Around(c.Request().Context(), p.DB, Actor(c), act, time.Now(), func(ctx context.Context) audit.Outcome {
		result, err = answered(p.Hub.Run(ctx, to, command(c, name, args)))
		return OutcomeOf(err)
	})
	if unrecorded != nil {
		return result, unrecorded
	}
	return result, err
}

// Query asks a game server in the visitor's name, and decodes the answer's data into a pointer, which may be nil.
func (p *Panel) Query(c echo.Context, to servers.Status, into any, name string, args ...string) error {
	result, err := answered(p.Hub.Ask(c.Request().Context(), to, command(c, name, args)))
	if err != nil || into == nil || result.Data == nil {
		return err
	}
	if err := json.Unmarshal(result.Data, into); err != nil {
		return fmt.Errorf("read a game server's answer to %s: %w", name, err)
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

// OutcomeOf returns what the audit log records of a game server's answer. A command that got none may still have run.
func OutcomeOf(err error) audit.Outcome {
	switch {
	case err == nil:
		return audit.Done
	case errors.Is(err, servers.ErrNoAnswer):
		return audit.Unknown
	}
	return audit.Failed
}
