package profile

import (
	"errors"
	"net/http"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/pages"
)

const resetTitle = "Choose a new password"

// showReset does not use the link up, so a chat program that previews it does no harm.
func (s *service) showReset(c echo.Context) error {
	r := newRequest(c)
	account, err := s.Accounts.CheckReset(r.ctx, r.field("token"), r.now)
	if err != nil {
		return err
	}
	return pages.Render(c, http.StatusOK, resetPage(s.view(c, resetTitle), account, r.field("token")))
}

func (s *service) submitReset(c echo.Context) error {
	r := newRequest(c)
	before, err := s.Accounts.CheckReset(r.ctx, r.field("token"), r.now)
	if err != nil {
		return err
	}
	account, err := s.Accounts.Reset(r.ctx, r.field("token"), r.field("password"), r.now)
	if errors.Is(err, accounts.ErrBadReset) {
		return err
	}
	if err != nil {
		v := s.view(c, resetTitle)
		v.problem = s.Explain(c, err)
		return v.problem.Send(c, resetPage(v, before, r.field("token")))
	}
	s.DB.Signal(r.ctx, database.Standings)
	s.Log.Info("a reset link was used", "account", account.ID, "name", account.Name, "address", pages.ClientAddress(c))
	if err := s.StartSession(c, account); err != nil {
		return err
	}
	return r.finish(homePath, "reset")
}
