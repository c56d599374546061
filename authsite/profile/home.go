package profile

import (
	"errors"

	"github.com/a-h/templ"

	"dlmp/authsite/accounts"
)

// summary is what the first page says about the others.
type summary struct {
	passkeys, codesLeft, devices, sessions int
	passkeysOff, steamID                   string
}

// fewCodes is how many recovery codes may be left before the page urges new ones.
const fewCodes = 3

func (s *service) drawHome(r request, v view) (templ.Component, error) {
	keys, keysErr := s.passkeys.List(r.ctx, v.ID)
	left, codesErr := s.Accounts.RecoveryCodesLeft(r.ctx, v.ID)
	steamID, steamErr := s.steamID(r)
	devices, sessions, loginsErr := s.logins(r)
	return homePage(v, summary{
		passkeys: len(keys), codesLeft: left, devices: len(devices), sessions: len(sessions), passkeysOff: s.passkeys.Off(), steamID: steamID,
	}), errors.Join(keysErr, codesErr, steamErr, loginsErr)
}

func (s *service) steamID(r request) (string, error) {
	identities, err := s.Accounts.Identities(r.ctx, r.visitor.ID)
	for _, identity := range identities {
		if identity.Provider == accounts.Steam {
			return identity.Subject, nil
		}
	}
	return "", err
}

func choose(condition bool, yes, no string) string {
	if condition {
		return yes
	}
	return no
}
