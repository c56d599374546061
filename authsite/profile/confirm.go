package profile

import (
	"cmp"
	"errors"
	"net/http"
	"strings"

	"github.com/a-h/templ"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
)

func (r request) next() string { return cmp.Or(pages.Next(r), homePath) }

func (s *service) drawConfirm(r request, v view) (templ.Component, error) {
	return confirmPage(v, r.next(), v.HasPasskey && s.passkeys.Off() == ""), nil
}

var errWrongPassword = pages.Refuse(http.StatusUnauthorized, "wrong_credentials", "Not confirmed", "Wrong password.").Beside("password")

// confirmSecret asks for what a login would, and shares its allowances.
func (s *service) confirmSecret(r request) (err error) {
	switch v, code := r.visitor, r.field("code"); {
	case !v.HasPassword:
		_, err = s.Accounts.Recover(r.ctx, v.Name, code, s.Source(r), r.now)
	case v.HasTOTP && strings.TrimSpace(code) == "":
		err = accounts.ErrNoCode
	default:
		_, err = s.Accounts.LogIn(r.ctx, accounts.Credentials{Name: v.Name, Password: r.field("password")}, code, s.Source(r), r.now)
	}
	if errors.Is(err, accounts.ErrWrongCredentials) {
		return errWrongPassword
	}
	if err != nil {
		return err
	}
	return s.confirmed(r)
}

func (s *service) beginConfirmPasskey(r request) error {
	options, err := s.passkeys.BeginProof(r.ctx, r.ceremony(), r.visitor.ID, r.now)
	if err != nil {
		return err
	}
	return r.JSON(http.StatusOK, options)
}

func (s *service) confirmPasskey(r request) error {
	account, err := s.passkeys.FinishLogin(r.ctx, r.ceremony(), r.field("credential"), r.now)
	if err != nil {
		return err
	}
	if account.ID != r.visitor.ID {
		return passkeys.ErrUnknown
	}
	return s.confirmed(r)
}

func (s *service) confirmed(r request) error {
	if err := s.Accounts.NoteProof(r.ctx, r.visitor.Browser.ID, r.now); err != nil {
		return err
	}
	return r.goTo(r.next())
}
