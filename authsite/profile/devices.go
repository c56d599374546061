package profile

import (
	"slices"

	"github.com/a-h/templ"

	"dlmp/authsite/accounts"
)

// logins returns the devices that are not revoked, and the sessions with the visitor's first.
func (s *service) logins(r request) ([]accounts.Device, []accounts.Session, error) {
	devices, err := s.Accounts.Devices(r.ctx, r.visitor.ID, r.now)
	if err != nil {
		return nil, nil, err
	}
	devices = slices.DeleteFunc(devices, func(d accounts.Device) bool { return !d.RevokedAt.IsZero() })
	sessions, err := s.Accounts.Sessions(r.ctx, r.visitor.ID, r.now)
	others := slices.DeleteFunc(sessions, func(session accounts.Session) bool { return session.ID == r.visitor.Browser.ID })
	return devices, append([]accounts.Session{r.visitor.Browser}, others...), err
}

func (s *service) drawDevices(r request, v view) (templ.Component, error) {
	devices, sessions, err := s.logins(r)
	return devicesPage(v, devices, sessions), err
}

func (s *service) revokeDevice(r request) error {
	if err := s.Accounts.RevokeDevice(r.ctx, r.visitor.ID, r.field("id"), r.now); err != nil {
		return err
	}
	return r.finish(devicesPath, "device-revoked")
}

func (s *service) endSession(r request) error {
	if err := s.Accounts.EndSession(r.ctx, r.visitor.ID, r.field("id")); err != nil {
		return err
	}
	return r.finish(devicesPath, "session-ended")
}

func (s *service) logOutElsewhere(r request) error {
	if err := s.Accounts.LogOutElsewhere(r.ctx, r.visitor.ID, r.visitor.Browser.ID, r.now); err != nil {
		return err
	}
	return r.finish(devicesPath, "all-revoked")
}
