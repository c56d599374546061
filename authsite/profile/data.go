package profile

import (
	"database/sql"
	"errors"
	"fmt"
	"net/http"
	"time"

	"github.com/a-h/templ"
	"github.com/labstack/echo/v4"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
)

func (*service) drawData(_ request, v view) (templ.Component, error) { return dataPage(v), nil }

func (s *service) deleteAccount(r request) error {
	v := r.visitor
	if name, err := accounts.CleanName(r.field("name")); err != nil || accounts.NameKey(name) != accounts.NameKey(v.Name) {
		return pages.Invalid("name", "That is not this account's name.")
	}
	err := database.Transact(r.ctx, s.DB, func(tx *sql.Tx) error {
		if _, err := accounts.RequireSession(r.ctx, tx, v.ID, v.Browser.ID); err != nil {
			return err
		}
		return accounts.Delete(r.ctx, tx, v.ID, r.now)
	})
	if err != nil {
		return err
	}
	s.Log.Info("an account was deleted by its holder", "account", v.ID)
	if err := s.EndSession(r); err != nil {
		return err
	}
	return r.goTo(deletedPath)
}

func (s *service) showDeleted(c echo.Context) error {
	if pages.VisitorOf(c) != nil {
		return c.Redirect(http.StatusSeeOther, homePath)
	}
	return pages.Render(c, http.StatusOK, deletedPage(s.view(c, "Account deleted")))
}

// object is a part of the export. Its members' names are a contract: see docs/accounts.md.
type object = map[string]any

func (s *service) export(c echo.Context) error {
	if err := s.checkProof(c, sensitive); err != nil {
		return err
	}
	r := newRequest(c)
	all, err := s.ownExport(r)
	if err != nil {
		return fmt.Errorf("export an account: %w", err)
	}
	for name, part := range s.Exports {
		if all[name], err = part(r.ctx, r.visitor.ID); err != nil {
			return fmt.Errorf("export an account's %s: %w", name, err)
		}
	}
	c.Response().Header().Set("Content-Disposition", `attachment; filename="account-`+r.now.UTC().Format(time.DateOnly)+`.json"`)
	return c.JSONPretty(http.StatusOK, all, "  ")
}

func (s *service) ownExport(r request) (object, error) {
	v := r.visitor
	left, codesErr := s.Accounts.RecoveryCodesLeft(r.ctx, v.ID)
	keys, keysErr := s.passkeys.List(r.ctx, v.ID)
	identities, identitiesErr := s.Accounts.Identities(r.ctx, v.ID)
	devices, devicesErr := s.Accounts.Devices(r.ctx, v.ID, r.now)
	sessions, sessionsErr := s.Accounts.Sessions(r.ctx, v.ID, r.now)
	places, placesErr := s.Accounts.KnownPlaces(r.ctx, v.ID)
	return object{
		"site": s.Origin, "exported_at": stamp(r.now),
		"account": object{
			"id": v.ID, "name": v.Name, "created_at": stamp(v.CreatedAt), "guest": v.Guest, "bot": v.Bot,
			"owner": v.Owner, "permissions": append([]string{}, v.Authority.Permissions...),
			"has_password": v.HasPassword, "has_totp": v.HasTOTP, "recovery_codes_left": left,
		},
		"passkeys": objects(keys, func(k passkeys.Passkey) object {
			return object{"id": k.ID, "name": k.Name, "synced": k.Synced, "created_at": stamp(k.CreatedAt), "last_used_at": stamp(k.LastUsedAt)}
		}),
		"identities": objects(identities, func(i accounts.LinkedIdentity) object {
			return object{"provider": i.Provider, "subject": i.Subject, "created_at": stamp(i.CreatedAt)}
		}),
		"devices": objects(devices, func(d accounts.Device) object {
			return object{
				"server_id": d.ServerID, "server_name": d.ServerName, "key": d.Key, "label": d.Label, "remembered": d.Remembered,
				"address": d.LastAddress, "created_at": stamp(d.CreatedAt), "last_seen_at": stamp(d.LastSeenAt), "revoked_at": stamp(d.RevokedAt),
			}
		}),
		"sessions": objects(sessions, func(b accounts.Session) object {
			return object{"label": b.Label, "address": b.Address, "created_at": stamp(b.CreatedAt), "last_seen_at": stamp(b.LastSeenAt)}
		}),
		"known_places": objects(places, func(p accounts.Place) object {
			return object{"kind": p.Kind, "place": p.Name, "last_seen_at": stamp(p.LastSeenAt)}
		}),
	}, errors.Join(codesErr, keysErr, identitiesErr, devicesErr, sessionsErr, placesErr)
}

// objects never returns nil, so an empty list is [] in JSON.
func objects[T any](items []T, convert func(T) object) []object {
	all := make([]object, len(items))
	for i, item := range items {
		all[i] = convert(item)
	}
	return all
}

// stamp returns null for the zero time.
func stamp(t time.Time) any {
	if t.IsZero() {
		return nil
	}
	return t.UTC().Format(time.RFC3339)
}
