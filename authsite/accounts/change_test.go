package accounts_test

import (
	"database/sql"
	"slices"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
)

func TestAResetLinkWorksOnceAndForADay(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	issue := func() (secret string) {
		f.is(nil)(f.transact(func(tx *sql.Tx) (err error) {
			secret, err = accounts.IssueReset(ctx, tx, f.id, start)
			return err
		}))
		return secret
	}
	outdated := issue()
	f.is(nil)(f.SetPassword(ctx, f.id, f.session, "remembered after all", start))
	f.is(accounts.ErrBadReset)(f.CheckReset(ctx, outdated, start))

	race(10, nil, func(int) error { return errorOf(f.Recover(ctx, "Ada", "a guess", stranger, start)) })
	secret := issue()
	f.is(accounts.ErrBadReset)(f.Reset(ctx, secret, ada.Password, start.Add(accounts.ResetLifetime)))
	if won := race(3, nil, func(int) error { return errorOf(f.Reset(ctx, secret, ada.Password, start)) }); won != 1 {
		t.Errorf("the link worked %d times", won)
	}
	f.is(nil)(f.LogIn(ctx, ada, "", stranger, start))
	f.is(accounts.ErrNoSession)(f.SetPassword(ctx, f.id, f.session, "from an ended session", start))
}

func TestDeletionsAreNumberedAndLeaveAnOwner(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	remove := func(id string, now time.Time) error {
		return f.transact(func(tx *sql.Tx) error { return accounts.Delete(ctx, tx, id, now) })
	}
	var owners []string
	for n := range byte(2) {
		owners = append(owners, must(f.RegisterGuest(ctx, device(n), "", start)).ID)
	}
	must(f.db.ExecContext(ctx, `UPDATE accounts SET owner = TRUE WHERE id <> $1`, f.id))
	if refused := race(2, accounts.ErrLastOwner, func(i int) error { return remove(owners[i], start) }); refused != 1 {
		t.Errorf("%d of two owners were kept", refused)
	}

	f.enableTOTP()
	f.ticket(start)
	must(f.RecordDevice(ctx, f.ada(), device(1), true, start))
	f.is(nil)(remove(f.id, start.Add(-time.Hour)))
	f.is(accounts.ErrUnknown)(remove(f.id, start))
	for _, table := range []string{"sessions", "devices", "recovery_codes", "known_places", "guesses", "one_time_tokens"} {
		if rows := f.count(table); rows > 0 {
			t.Errorf("%d rows are left in %s", rows, table)
		}
	}
	got := must(database.All(ctx, f.db, database.One[int64], `SELECT sequence FROM deleted_accounts ORDER BY sequence`))
	if !slices.Equal(got, []int64{start.UnixMilli(), start.UnixMilli() + 1}) {
		t.Errorf("the sequence is %v", got)
	}
}

func TestASessionLastsAnHourUntilACredentialIsShown(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	secret, later := must(f.StartSession(ctx, f.ada(), stranger, false, start)), start.Add(time.Hour)
	f.is(accounts.ErrNoSession)(f.BySession(ctx, secret, stranger, later))
	_, session, _ := f.BySession(ctx, secret, stranger, start)
	f.is(nil)(f.NoteProof(ctx, session.ID, start))
	f.is(nil)(f.BySession(ctx, secret, stranger, later))
}
