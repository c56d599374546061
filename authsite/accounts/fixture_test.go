package accounts_test

import (
	"bytes"
	"database/sql"
	"errors"
	"net/netip"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pquerna/otp/totp"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
)

var (
	ada      = accounts.Credentials{Name: "Ada", Password: "long enough"}
	stranger = accounts.Source{Address: netip.MustParseAddr("203.0.113.9")}
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// fixture is a store with Ada's account, and a session of hers.
type fixture struct {
	*accounts.Store
	t           *testing.T
	db          *database.DB
	id, session string
}

func newFixture(t *testing.T) fixture {
	f := fixture{t: t, db: dbtest.Open(t, dbtest.Source(t))}
	f.Store = accounts.NewStore(f.db)
	account := must(f.Register(t.Context(), ada, false, start))
	must(f.StartSession(t.Context(), account, accounts.Source{}, true, start))
	f.id, f.session = account.ID, must(f.Sessions(t.Context(), account.ID, start))[0].ID
	return f
}

func (f fixture) ada() accounts.Account { return must(f.ByID(f.t.Context(), f.id)) }

func (f fixture) enableTOTP() (code func(time.Time) string, recoveryCodes []string) {
	secret := must(f.DraftTOTP(f.t.Context(), f.session))
	code = func(at time.Time) string { return must(totp.GenerateCode(secret, at)) }
	return code, must(f.EnableTOTP(f.t.Context(), f.id, f.session, code(start), start))
}

// ticket takes the first step of Ada's login.
func (f fixture) ticket(now time.Time) string {
	f.t.Helper()
	_, err := f.LogIn(f.t.Context(), ada, "", stranger, now)
	required, ok := errors.AsType[*accounts.CodeRequiredError](err)
	if !ok {
		f.t.Fatalf("the first step gave %v", err)
	}
	return required.Ticket
}

func (f fixture) transact(work func(*sql.Tx) error) error {
	return database.Transact(f.t.Context(), f.db, work)
}

func (f fixture) count(table string) int {
	return must(database.All(f.t.Context(), f.db, database.One[int], `SELECT COUNT(*) FROM `+table))[0]
}

// is checks the error that ends a call's results.
func (f fixture) is(want error) func(...any) {
	return func(results ...any) {
		f.t.Helper()
		if got, _ := results[len(results)-1].(error); !errors.Is(got, want) {
			f.t.Errorf("got %v, want %v", got, want)
		}
	}
}

func device(n byte) accounts.Source {
	return accounts.Source{ServerID: "harbour", Device: bytes.Repeat([]byte{n}, 32)}
}

// race makes n attempts at once, and counts those that end in want.
func race(n int, want error, attempt func(int) error) int {
	var (
		running sync.WaitGroup
		count   atomic.Int32
	)
	for i := range n {
		running.Go(func() {
			if errors.Is(attempt(i), want) {
				count.Add(1)
			}
		})
	}
	running.Wait()
	return int(count.Load())
}

func errorOf[T any](_ T, err error) error { return err }
