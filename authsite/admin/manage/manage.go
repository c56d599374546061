// Package manage is the panel's section on the site itself: its switches, its game servers and its signing keys.
// Of ours it imports admin and what is beneath that.
package manage

import (
	"database/sql"
	"fmt"
	"net/http"
	"time"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/admin"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/keyring"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/servers"
	"dlmp/authsite/settings"
)

const path = "/admin/settings"

var (
	errOwnSecondFactor = pages.Refuse(http.StatusConflict, "second_factor_required", "Add a second factor",
		"Add a second factor to your own account first, or this would lock you out.")
	errOwnServer = pages.Refuse(http.StatusConflict, "own_server", "Cannot remove",
		"This game server runs in the site's own process, so it cannot be removed.")
)

type section struct {
	*admin.Panel
	registry  *servers.Registry
	keys      *keyring.Ring
	ownServer string
}

// Mount adds the section. OwnServer is the id of the game server in this process, or empty.
func Mount(p *admin.Panel, registry *servers.Registry, keys *keyring.Ring, ownServer string) {
	s := section{p, registry, keys, ownServer}
	p.Translate(keyring.ErrRotating, pages.Refuse(http.StatusConflict, "rotating", "Already rotating", "A new key is already waiting for its turn."))
	p.Section("Settings", path, link.SiteManage, s.show)
	p.Post(path+"/guests", link.SiteManage, s.setGuests)
	p.Post(path+"/second-factor", admin.Owners, s.setSecondFactor)
	p.Post(path+"/servers/invite", link.SiteManage, s.invite)
	p.Post(path+"/servers/remove", link.SiteManage, s.remove)
	p.Post(path+"/keys/rotate", link.SiteManage, s.rotate)
}

type overview struct {
	guests, secondFactor bool
	// unprotected counts the staff who have no second factor.
	unprotected int
	servers     []servers.Status
	keys        []keyring.Key
	now         time.Time
}

func (s section) show(c echo.Context) (err error) {
	ctx := c.Request().Context()
	o := overview{keys: s.keys.Keys(), now: time.Now()}
	if o.guests, err = settings.Guests.On(ctx, s.DB); err != nil {
		return err
	}
	if o.secondFactor, err = settings.StaffSecondFactor.On(ctx, s.DB); err != nil {
		return err
	}
	if o.servers, err = s.Hub.Statuses(ctx); err != nil {
		return err
	}
	staff, err := s.Roles.Staff(ctx)
	if err != nil {
		return err
	}
	for _, member := range staff {
		if !member.SecondFactor {
			o.unprotected++
		}
	}
	layout := s.Layout(c, "Settings")
	layout.Styles = append(layout.Styles, "staff")
	return pages.Render(c, http.StatusOK, s.page(c, layout, o))
}

func (s section) setGuests(c echo.Context) error { return s.set(c, settings.Guests) }

func (s section) setSecondFactor(c echo.Context) error {
	if !pages.VisitorOf(c).SecondFactor {
		return errOwnSecondFactor
	}
	if err := s.RequireRecentProof(c); err != nil {
		return err
	}
	return s.set(c, settings.StaffSecondFactor)
}

func (s section) set(c echo.Context, setting settings.Switch) error {
	ctx, state := c.Request().Context(), pages.Field(c, "state")
	if state != "on" && state != "off" {
		return pages.Invalid("state", "The state must be on or off.")
	}
	err := database.Transact(ctx, s.DB, func(tx *sql.Tx) error {
		if err := setting.Set(ctx, tx, state == "on"); err != nil {
			return err
		}
		return audit.Record(ctx, tx, admin.Actor(c), audit.Act{Action: "setting", TargetName: string(setting), Detail: state}, time.Now())
	})
	if err != nil {
		return err
	}
	return admin.Done(c, "Turned "+state+".", path)
}

func (s section) invite(c echo.Context) error {
	secret, err := s.registry.InviteServer(c.Request().Context(), admin.Actor(c), time.Now())
	if err != nil {
		return err
	}
	return admin.Reveal(c, "Put this in the new server's server.toml and run dlmp game there. The token works once, within a day.",
		fmt.Sprintf("[site]\nurl = %q\nenrolment_token = %q", s.Origin, secret))
}

func (s section) remove(c echo.Context) error {
	server, err := s.Choose(c)
	if err != nil {
		return err
	}
	if server.ID == s.ownServer {
		return errOwnServer
	}
	if err := s.registry.Remove(c.Request().Context(), admin.Actor(c), server.Server, time.Now()); err != nil {
		return err
	}
	return admin.Done(c, "Removed "+admin.Isolate(server.Title())+".", path)
}

func (s section) rotate(c echo.Context) error {
	ctx, now := c.Request().Context(), time.Now()
	if _, err := keyring.Rotate(ctx, s.DB, admin.Actor(c), now); err != nil {
		return err
	}
	if err := s.keys.Refresh(ctx, now); err != nil {
		return err
	}
	return admin.Done(c, "The new key is published, and starts to sign shortly.", path)
}
