package accounts_test

import (
	"errors"
	"net/netip"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/accounts"
)

func waitOf(_ accounts.Account, err error) time.Duration {
	if throttled, ok := errors.AsType[*accounts.ThrottledError](err); ok {
		return throttled.Wait
	}
	return 0
}

func TestStrangersShareOneAllowanceAndCannotLockTheOwnerOut(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	home := accounts.Source{Address: netip.MustParseAddr("2001:db8::1"), Browser: "cookie"}
	must(f.StartSession(ctx, f.ada(), home, true, start))
	must(f.RecordDevice(ctx, f.ada(), device(1), true, start))

	// Recovery codes spend the same allowance as passwords, and cost no hash.
	for _, name := range []string{"Ada", "Nobody"} {
		f.is(accounts.ErrWrongCredentials)(f.LogIn(ctx, accounts.Credentials{Name: name, Password: "a guess"}, "", stranger, start))
		looked := race(20, accounts.ErrWrongCode, func(i int) error {
			return errorOf(f.Recover(ctx, strings.ToUpper(name), "a guess", accounts.Source{Address: netip.AddrFrom4([4]byte{198, 51, 100, byte(i)})}, start))
		})
		wait := waitOf(f.LogIn(ctx, accounts.Credentials{Name: name, Password: ada.Password}, "", stranger, start.Add(time.Second)))
		if looked != 9 || wait != 89*time.Second {
			t.Errorf("%s: %d more guesses were looked at, and the wait is %s", name, looked, wait)
		}
	}

	neighbour := accounts.Source{Address: netip.MustParseAddr("2001:db8::2")}
	if looked := race(12, accounts.ErrWrongCode, func(int) error { return errorOf(f.Recover(ctx, "Ada", "a guess", neighbour, start)) }); looked != 10 {
		t.Errorf("%d guesses from a known network were looked at", looked)
	}
	f.is(nil)(f.LogIn(ctx, ada, "", home, start))
	f.is(nil)(f.LogIn(ctx, ada, "", device(1), start))
	f.is(nil)(f.Remembered(ctx, device(1), start))
	// One attempt has come back, and a right password does not spend it.
	for range 2 {
		f.is(nil)(f.LogIn(ctx, ada, "", stranger, start.Add(90*time.Second)))
	}
}

func TestGuessesAtUnknownNamesAreBoundedAndExpire(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	f.is(accounts.ErrWrongCode)(f.Recover(ctx, "Ada", "a guess", stranger, start))
	must(f.db.ExecContext(ctx, `
		WITH RECURSIVE n (i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n WHERE i < 10050)
		INSERT INTO guesses (name_key, secret, place, full_at) SELECT 'name ' || i, 'password', '', CAST($1 AS BIGINT) + i FROM n`,
		start.Add(10*time.Minute).UnixMilli()))
	f.is(accounts.ErrWrongCode)(f.Recover(ctx, "Nobody", "a guess", stranger, start))
	if unknown, known := f.count("guesses WHERE account_id IS NULL"), f.count("guesses WHERE name_key = 'ada'"); unknown != 10_000 || known != 1 {
		t.Errorf("%d rows for unknown names, %d for Ada", unknown, known)
	}
	f.is(accounts.ErrWrongCode)(f.Recover(ctx, "Nobody", "a guess", stranger, start.Add(time.Hour)))
	if rows := f.count("guesses"); rows != 1 {
		t.Errorf("%d rows after an hour", rows)
	}
}

func TestATOTPCodeWorksOnceAndWithinOneStep(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	code, recoveryCodes := f.enableTOTP()
	f.is(accounts.ErrWrongCode)(f.LogIn(ctx, ada, code(start), stranger, start))

	now := start.Add(time.Hour)
	ticket := f.ticket(now)
	for _, off := range []time.Duration{-time.Minute, time.Minute} {
		f.is(accounts.ErrWrongCode)(f.FinishLogin(ctx, ticket, code(now.Add(off)), stranger, now))
	}
	f.is(accounts.ErrTicketExpired)(f.FinishLogin(ctx, ticket, code(now), stranger, now.Add(5*time.Minute)))
	early := code(now.Add(-30 * time.Second))
	f.is(nil)(f.FinishLogin(ctx, ticket, early[:3]+" "+early[3:], stranger, now))
	f.is(accounts.ErrTicketExpired)(f.FinishLogin(ctx, ticket, code(now), stranger, now))

	now = now.Add(time.Hour)
	tickets := []string{f.ticket(now), f.ticket(now)}
	late := code(now.Add(30 * time.Second))
	if won := race(2, nil, func(i int) error { return errorOf(f.FinishLogin(ctx, tickets[i], late, stranger, now)) }); won != 1 {
		t.Errorf("one code logged in %d times", won)
	}

	now = now.Add(time.Hour)
	ticket = f.ticket(now)
	looked := race(12, accounts.ErrWrongCode, func(int) error { return errorOf(f.FinishLogin(ctx, ticket, late, stranger, now)) })
	if wait := waitOf(f.FinishLogin(ctx, ticket, code(now), stranger, now)); looked != 5 || wait != 10*time.Minute {
		t.Errorf("%d codes were looked at, and the wait is %s", looked, wait)
	}

	// More places bring no more than the account's allowance, and a recovery code works without that.
	for n := range byte(5) {
		must(f.RecordDevice(ctx, f.ada(), device(n), false, now))
	}
	looked += race(20, accounts.ErrWrongCode, func(i int) error { return errorOf(f.FinishLogin(ctx, ticket, late, device(byte(i%4)), now)) })
	if wait := waitOf(f.FinishLogin(ctx, ticket, code(now), device(4), now)); looked != 15 || wait != 5*time.Minute {
		t.Errorf("%d codes from all places were looked at, and the wait is %s", looked, wait)
	}
	f.is(nil)(f.FinishLogin(ctx, ticket, recoveryCodes[0], device(4), now))
}

func TestARecoveryCodeStandsInForTheSecondStepOnce(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	must(f.RecordDevice(ctx, f.ada(), device(1), true, start))
	other := must(f.StartSession(ctx, f.ada(), stranger, true, start))
	home := accounts.Source{Address: netip.MustParseAddr("2001:db8::1"), Browser: "cookie"}
	must(f.StartSession(ctx, f.ada(), accounts.Source{Browser: "another cookie"}, true, start))
	_, session, _ := f.BySession(ctx, must(f.StartSession(ctx, f.ada(), home, true, start)), home, start)
	f.session = session.ID
	_, codes := f.enableTOTP()
	if places := must(f.KnownPlaces(ctx, f.id)); len(places) != 2 || places[0].Name != "2001:db8::/64" || places[1].Kind != "browser" {
		t.Errorf("the places left are %v", places)
	}
	f.is(accounts.ErrUnknown)(f.Remembered(ctx, device(1), start))
	f.is(accounts.ErrNoSession)(f.BySession(ctx, other, stranger, start))

	f.is(accounts.ErrWrongCode)(f.Recover(ctx, "Ada", codes[0], stranger, start))
	f.is(accounts.ErrWrongCredentials)(f.LogIn(ctx, accounts.Credentials{Name: "Ada", Password: "a guess"}, codes[0], stranger, start))
	sloppy := " " + strings.NewReplacer("-", " – ", "o", "0", "i", "1").Replace(strings.ToLower(codes[0]))
	tickets := []string{f.ticket(start), f.ticket(start)}
	won := race(2, nil, func(i int) error { return errorOf(f.FinishLogin(ctx, tickets[i], sloppy, stranger, start)) })
	if left := must(f.RecoveryCodesLeft(ctx, f.id)); won != 1 || left != 9 {
		t.Errorf("one code logged in %d times, and %d are left", won, left)
	}
}

func TestALoginUnderWayDoesNotOutliveAChangeOfPassword(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	_, codes := f.enableTOTP()
	proved, ticket := must(f.LogIn(ctx, ada, codes[0], stranger, start)), f.ticket(start)
	f.is(nil)(f.SetPassword(ctx, f.id, f.session, "a better one", start))
	f.is(accounts.ErrRevokedMeanwhile)(f.StartSession(ctx, proved, stranger, true, start))
	f.is(accounts.ErrRevokedMeanwhile)(f.RecordDevice(ctx, proved, device(1), true, start))
	f.is(accounts.ErrRevokedMeanwhile)(f.LinkIdentity(ctx, proved, accounts.Identity{Provider: accounts.Steam, Subject: "1"}, start))
	f.is(accounts.ErrTicketExpired)(f.FinishLogin(ctx, ticket, codes[1], stranger, start))
}
