package roles_test

import (
	"database/sql"
	"errors"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/link"
	"dlmp/authsite/roles"
	"dlmp/authsite/sitetest"
)

func TestMain(m *testing.M) { dbtest.Main(m) }

func TestResetLinksAndUnprovedSessionsEndWithTheAuthorityThatTheyRestedOn(t *testing.T) {
	db, ctx, now := dbtest.Open(t, dbtest.Source(t)), t.Context(), time.Now()
	people, store := accounts.NewStore(db), roles.NewStore(db)
	expect := func(what string, got, want error) {
		t.Helper()
		if !errors.Is(got, want) {
			t.Errorf("%s: got %v, want %v", what, got, want)
		}
	}
	member := func(name string) accounts.Account {
		return sitetest.Must(people.RegisterIdentity(ctx, accounts.Identity{Provider: accounts.Steam, Subject: name}, name, now))
	}
	role := roles.Role{ID: "moderator", Name: "Moderator", Permissions: []string{link.AccountsReset}}
	expect("the role", store.Save(ctx, audit.Shell, role, now), nil)
	ada := member("Ada")

	for _, c := range []struct {
		name string
		end  func(id string) error
		// again is what the admin's next request gets.
		again error
	}{
		{"dismissed", func(id string) error { return store.Take(ctx, audit.Shell, id, role.ID, now) }, roles.ErrOutranked},
		{"deleted", func(id string) error {
			return database.Transact(ctx, db, func(tx *sql.Tx) error { return accounts.Delete(ctx, tx, id, now) })
		}, accounts.ErrNoSession},
		{"reset", func(id string) error {
			var secret string
			sitetest.Must(0, database.Transact(ctx, db, func(tx *sql.Tx) (err error) {
				secret, err = accounts.IssueReset(ctx, tx, id, now)
				return err
			}))
			_, err := people.Reset(ctx, secret, sitetest.Password, now)
			return err
		}, accounts.ErrNoSession},
		{"weakened", func(string) error {
			return store.Save(ctx, audit.Shell, roles.Role{ID: role.ID, Name: role.Name, Permissions: []string{link.PlayersView}}, now)
		}, roles.ErrOutranked},
	} {
		admin := member(c.name)
		unproved := sitetest.Must(people.StartSession(ctx, admin, accounts.Source{}, false, now))
		_, session, _ := people.BySession(ctx, sitetest.Must(people.StartSession(ctx, admin, accounts.Source{}, true, now)), accounts.Source{}, now)
		expect("the promotion", store.Give(ctx, audit.Shell, admin.ID, role.ID, now), nil)
		_, _, err := people.BySession(ctx, unproved, accounts.Source{}, now)
		expect("an unproved session", err, accounts.ErrNoSession)
		_, err = people.StartSession(ctx, admin, accounts.Source{}, false, now)
		expect("one that was about to start", err, accounts.ErrRevokedMeanwhile)

		actor := audit.Actor{ID: admin.ID, Name: admin.Name}
		_, err = store.IssueReset(ctx, actor, session.ID, admin, now)
		expect("a link for an equal", err, roles.ErrOutranked)
		secret := sitetest.Must(store.IssueReset(ctx, actor, session.ID, ada, now))
		sitetest.Must(people.CheckReset(ctx, secret, now))
		expect(c.name, c.end(admin.ID), nil)
		_, err = people.CheckReset(ctx, secret, now)
		expect("the link of an admin who was "+c.name, err, accounts.ErrBadReset)
		_, err = store.IssueReset(ctx, actor, session.ID, ada, now)
		expect("a new link of an admin who was "+c.name, err, c.again)
	}
}
