// Package staff is the panel's section on roles and who holds them. The rules are in package roles.
// Of ours it imports admin and what is beneath that.
package staff

import (
	"errors"
	"net/http"
	"slices"
	"strings"
	"time"
	"unicode"

	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/admin"
	"dlmp/authsite/link"
	"dlmp/authsite/pages"
	"dlmp/authsite/roles"
)

const path = "/admin/staff"

type section struct{ *admin.Panel }

// Mount adds the section.
func Mount(p *admin.Panel) {
	s := section{p}
	p.Translate(roles.ErrUnknown, pages.Refuse(http.StatusNotFound, "unknown_role", "No such role", "That role has been deleted. Reload the page."))
	p.Translate(roles.ErrLastOwner, pages.Refuse(http.StatusConflict, "last_owner", "The last owner",
		"The site must keep an owner. Make someone else an owner first."))
	p.Translate(roles.ErrNotOwner, pages.Refuse(http.StatusForbidden, "forbidden", "Owners only", "Only an owner can make and remove owners."))
	p.Translate(roles.ErrGuest, pages.Invalid("name", "That is a guest. They can be staff once they have a password or a passkey."))
	p.Translate(roles.ErrUnchanged, pages.Refuse(http.StatusConflict, "unchanged", "Nothing to do", "That is so already.").Beside("name"))

	p.Section("Staff", path, link.StaffManage, s.show)
	p.Post(path+"/give", link.StaffManage, s.give)
	p.Post(path+"/take", link.StaffManage, s.take)
	p.Post(path+"/roles/save", link.StaffManage, s.saveRole)
	p.Post(path+"/roles/delete", link.StaffManage, s.deleteRole)
	p.Post(path+"/owners/add", admin.Owners, s.addOwner)
	p.Post(path+"/owners/remove", admin.Owners, s.removeOwner)
}

func (s section) show(c echo.Context) error {
	staff, err := s.Roles.Staff(c.Request().Context())
	if err != nil {
		return err
	}
	all, err := s.Roles.Roles(c.Request().Context())
	if err != nil {
		return err
	}
	asked, err := s.askedByResources(c)
	if err != nil {
		return err
	}
	layout := s.Layout(c, "Staff")
	layout.Styles = append(layout.Styles, "staff")
	return pages.Render(c, http.StatusOK, page(c, layout, staff, all, offer{s.Permissions, asked}))
}

func done(c echo.Context, err error, message string) error {
	if lacks, ok := errors.AsType[*roles.LacksError](err); ok {
		return pages.Refuse(http.StatusForbidden, "forbidden", "Not allowed",
			"You cannot give or take what you lack: "+strings.Join(lacks.Permissions, ", ")+".").Beside("permissions")
	}
	if err != nil {
		return err
	}
	return admin.Done(c, message, path)
}

func (s section) named(c echo.Context) (accounts.Account, error) {
	account, err := s.Accounts.ByName(c.Request().Context(), pages.Field(c, "name"))
	if errors.Is(err, accounts.ErrUnknown) {
		return account, pages.Invalid("name", "No account has that name. They must register first.")
	}
	return account, err
}

func (s section) give(c echo.Context) error {
	account, err := s.named(c)
	if err == nil {
		err = s.Roles.Give(c.Request().Context(), admin.Actor(c), account.ID, pages.Field(c, "role"), time.Now())
	}
	return done(c, err, admin.Isolate(account.Name)+" has the role now.")
}

func (s section) take(c echo.Context) error {
	err := s.Roles.Take(c.Request().Context(), admin.Actor(c), pages.Field(c, "account"), pages.Field(c, "role"), time.Now())
	return done(c, err, "The role was taken away.")
}

func (s section) saveRole(c echo.Context) error {
	typed := strings.FieldsFunc(pages.Field(c, "permissions"), func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
	role := roles.Role{
		ID: pages.Field(c, "role"), Name: pages.Field(c, "name"),
		Permissions: slices.Concat(c.Request().PostForm["permission"], typed),
	}
	message := "The role was saved."
	if own := (offer{own: s.Permissions}).unlisted(slices.Compact(slices.Sorted(slices.Values(typed)))); len(own) > 0 {
		message += " Check the spelling of what only a resource can know: " + strings.Join(own, ", ") + "."
	}
	return done(c, s.Roles.Save(c.Request().Context(), admin.Actor(c), role, time.Now()), message)
}

func (s section) deleteRole(c echo.Context) error {
	return done(c, s.Roles.Delete(c.Request().Context(), admin.Actor(c), pages.Field(c, "role"), time.Now()), "The role was deleted.")
}

func (s section) addOwner(c echo.Context) error {
	account, err := s.named(c)
	if err == nil {
		err = s.setOwner(c, account.ID, true)
	}
	return done(c, err, admin.Isolate(account.Name)+" is an owner now.")
}

func (s section) removeOwner(c echo.Context) error {
	return done(c, s.setOwner(c, pages.Field(c, "account"), false), "That account is no longer an owner.")
}

func (s section) setOwner(c echo.Context, accountID string, owner bool) error {
	if err := s.RequireRecentProof(c); err != nil {
		return err
	}
	return s.Roles.SetOwner(c.Request().Context(), admin.Actor(c), accountID, owner, time.Now())
}
