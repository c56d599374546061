package accounts_test

import (
	"errors"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/onetime"
)

var start = time.Unix(1_800_000_000, 0)

func newStore(t *testing.T) *accounts.Store {
	return accounts.NewStore(dbtest.Open(t, dbtest.Source(t)))
}

func TestSessionsEndByAgeAndByNumber(t *testing.T) {
	store := newStore(t)
	account, err := store.Register(t.Context(), accounts.Credentials{Name: "Ada", Password: "long enough"}, false, start)
	if err != nil {
		t.Fatal(err)
	}
	secrets := make([]string, accounts.MaxSessions+1)
	for i := range secrets {
		if secrets[i], err = store.StartSession(t.Context(), account, accounts.Source{}, true, start.Add(time.Duration(i)*time.Second)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct {
		session int
		age     time.Duration
		want    error
	}{{0, time.Hour, accounts.ErrNoSession}, {1, accounts.SessionLifetime, nil}, {1, accounts.SessionLifetime + time.Second, accounts.ErrNoSession}} {
		if got, _, err := store.BySession(t.Context(), secrets[c.session], accounts.Source{}, start.Add(c.age)); !errors.Is(err, c.want) || (err == nil && got != account) {
			t.Errorf("%+v: got %+v, %v", c, got, err)
		}
	}
}

func TestTheSetupSecretExpires(t *testing.T) {
	store := newStore(t)
	secret, err := store.IssueSetup(t.Context(), start)
	if err != nil {
		t.Fatal(err)
	}
	_, err = store.CreateOwner(t.Context(), secret, accounts.Credentials{Name: "Ada", Password: "long enough"}, start.AddDate(0, 0, 8))
	if !errors.Is(err, onetime.ErrInvalid) {
		t.Errorf("got %v", err)
	}
}
