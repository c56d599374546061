package passkeys_test

import (
	"errors"
	"strings"
	"sync"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/database"
	"dlmp/authsite/database/dbtest"
	"dlmp/authsite/passkeys"
	"dlmp/authsite/sitetest"
)

const origin = "https://play.example.org"

var (
	now    = time.Unix(1_800_000_000, 0)
	onSite = passkeys.Ceremony{}
	inGame = passkeys.Ceremony{TopOrigins: []string{"https://game.example.net"}, Binding: "a game session"}
)

// fixture is a site at which Ada has registered with a passkey, inside the game.
type fixture struct {
	*passkeys.Service
	passkeys.Created
	db  *database.DB
	key *sitetest.Authenticator
}

func newFixture(t *testing.T) fixture {
	f := fixture{db: dbtest.Open(t, dbtest.Source(t)), key: &sitetest.Authenticator{Origin: origin, TopOrigin: inGame.TopOrigins[0]}}
	f.Service = passkeys.New(f.db, origin, "Harbour Town")
	answer := f.key.Create(sitetest.Must(f.BeginRegistration(t.Context(), inGame, " Ada ", now)))
	f.Created = sitetest.Must(passkeys.New(f.db, origin, "Another process").FinishRegistration(t.Context(), inGame, answer, "Laptop", now))
	return f
}

// session starts one for an account, and returns its id.
func (f fixture) session(t *testing.T, account accounts.Account) string {
	store := accounts.NewStore(f.db)
	sitetest.Must(store.StartSession(t.Context(), account, accounts.Source{}, true, now))
	return sitetest.Must(store.Sessions(t.Context(), account.ID, now))[0].ID
}

func expect(t *testing.T, what string, got, want error) {
	t.Helper()
	if !errors.Is(got, want) {
		t.Errorf("%s: got %v, want %v", what, got, want)
	}
}

func errorOf[T any](_ T, err error) error { return err }

func TestALoginNeedsAFreshVerifiedAnswerFromTheRightPage(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	type attempt struct {
		key      sitetest.Authenticator
		ceremony passkeys.Ceremony
		at       time.Time
	}
	for name, c := range map[string]struct {
		change func(*attempt)
		want   error
	}{
		"no PIN":            {func(a *attempt) { a.key.Unverified = true }, passkeys.ErrRejected},
		"another port":      {func(a *attempt) { a.key.Origin += ":444" }, passkeys.ErrRejected},
		"another frame":     {func(a *attempt) { a.key.TopOrigin = "https://other.example" }, passkeys.ErrRejected},
		"no frame allowed":  {func(a *attempt) { a.ceremony.TopOrigins = nil }, passkeys.ErrRejected},
		"another session":   {func(a *attempt) { a.ceremony.Binding = "another" }, passkeys.ErrExpired},
		"too late":          {func(a *attempt) { a.at = now.Add(passkeys.ChallengeLifetime) }, passkeys.ErrExpired},
		"an unknown key":    {func(a *attempt) { a.key.Create(`{"challenge":"AA"}`) }, passkeys.ErrUnknown},
		"nothing different": {func(*attempt) {}, nil},
	} {
		a := attempt{*f.key, inGame, now}
		c.change(&a)
		expect(t, name, errorOf(f.FinishLogin(ctx, a.ceremony, a.key.Get(sitetest.Must(f.BeginLogin(ctx, inGame, now))), a.at)), c.want)
	}
	expect(t, "a counter used before", errorOf(f.FinishLogin(ctx, inGame, f.key.Get(sitetest.Must(f.BeginLogin(ctx, inGame, now))), now)), passkeys.ErrCloned)
	expect(t, "a creation's challenge", errorOf(f.FinishLogin(ctx, inGame, f.key.Get(sitetest.Must(f.BeginRegistration(ctx, inGame, "Bob", now))), now)), passkeys.ErrExpired)
	for _, answer := range []string{"", "null", "{}", `{"id":"AA","type":"public-key","response":{}}`} {
		expect(t, answer, errorOf(f.FinishLogin(ctx, inGame, answer, now)), passkeys.ErrRejected)
		expect(t, answer, errorOf(f.FinishRegistration(ctx, inGame, answer, "Laptop", now)), passkeys.ErrRejected)
	}
	stored := sitetest.Must(database.All(ctx, f.db, database.One[string], `SELECT purpose FROM one_time_tokens`))
	if used := sitetest.Must(f.List(ctx, f.Account.ID))[0].LastUsedAt; len(stored) != 2 || !used.Equal(now) {
		t.Errorf("two good answers stored %v, and the last use is %v", stored, used)
	}
}

func TestAnAnswerWorksOnceUnderARaceEvenWithoutACounter(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	key := &sitetest.Authenticator{Origin: origin, Synced: true}
	sitetest.Must(f.FinishAdding(ctx, onSite, f.Account.ID, f.session(t, f.Account), key.Create(sitetest.Must(f.BeginAdding(ctx, onSite, f.Account, now))), "Phone", now))
	for range 2 {
		answer, winners := key.Get(sitetest.Must(f.BeginLogin(ctx, onSite, now))), make(chan accounts.Account, 8)
		var running sync.WaitGroup
		for range cap(winners) {
			running.Go(func() {
				if account, err := f.FinishLogin(ctx, onSite, answer, now); err == nil {
					winners <- account
				}
			})
		}
		running.Wait()
		if won := len(winners); won != 1 || <-winners != f.Account {
			t.Errorf("one answer logged in %d times, or to another account", won)
		}
	}
}

func TestAnAccountWithOnlyPasskeysHasASecondFactorAndRecoveryCodes(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	store := accounts.NewStore(f.db)
	if got := sitetest.Must(store.Recover(ctx, "ada", f.RecoveryCodes[0], accounts.Source{}, now)); got != f.Account || !got.SecondFactor || got.Name != "Ada" {
		t.Errorf("a recovery code logs in to %+v", got)
	}
	expect(t, "a used code", errorOf(store.Recover(ctx, "ada", f.RecoveryCodes[0], accounts.Source{}, now)), accounts.ErrWrongCode)
	if sitetest.Must(store.LinkIdentity(ctx, f.Account, accounts.Identity{Provider: accounts.Steam, Subject: "1"}, now)).SecondFactor {
		t.Error("Steam alone logs in, and that counts as two factors")
	}
	expect(t, "a passkey beside Steam", f.Remove(ctx, f.Account.ID, f.session(t, f.Account), sitetest.Must(f.List(ctx, f.Account.ID))[0].ID), nil)
	expect(t, "a code without a passkey", errorOf(store.Recover(ctx, "ada", f.RecoveryCodes[1], accounts.Source{}, now)), accounts.ErrWrongCode)
}

func TestACreationThatIsRefusedLeavesNothing(t *testing.T) {
	f, ctx := newFixture(t), t.Context()
	key := &sitetest.Authenticator{Origin: origin}
	begin := func(name string) string {
		return key.Create(sitetest.Must(f.BeginRegistration(ctx, onSite, name, now)))
	}
	expect(t, "a taken name", errorOf(f.BeginRegistration(ctx, onSite, "ADA", now)), accounts.ErrNameTaken)
	first, second := begin("Bob"), begin("BOB")
	bob := sitetest.Must(f.FinishRegistration(ctx, onSite, first, "Laptop", now)).Account
	expect(t, "the same answer", errorOf(f.FinishRegistration(ctx, onSite, first, "Laptop", now)), passkeys.ErrExpired)
	expect(t, "a name taken meanwhile", errorOf(f.FinishRegistration(ctx, onSite, second, "Laptop", now)), accounts.ErrNameTaken)
	key.Unverified = true
	expect(t, "no PIN", errorOf(f.FinishRegistration(ctx, onSite, begin("Eve"), "Laptop", now)), passkeys.ErrRejected)
	key.Unverified = false

	session := f.session(t, bob)
	var answers []string
	for range passkeys.MaxPerAccount {
		answers = append(answers, key.Create(sitetest.Must(f.BeginAdding(ctx, onSite, bob, now))))
	}
	expect(t, "another account", errorOf(f.FinishAdding(ctx, onSite, f.Account.ID, f.session(t, f.Account), answers[0], "Key", now)), passkeys.ErrExpired)
	for _, answer := range answers[1:] {
		sitetest.Must(f.FinishAdding(ctx, onSite, bob.ID, session, answer, "Key", now))
	}
	expect(t, "one too many", errorOf(f.FinishAdding(ctx, onSite, bob.ID, session, answers[0], "Key", now)), passkeys.ErrTooMany)
	if stored := sitetest.Must(database.All(ctx, f.db, database.One[string], `SELECT id FROM passkeys`)); len(stored) != 1+passkeys.MaxPerAccount {
		t.Errorf("%d passkeys are stored", len(stored))
	}
}

func TestAnAddressThatCannotHavePasskeysSaysWhy(t *testing.T) {
	for address, want := range map[string]string{
		"https://192.168.1.5:8443": "bare IP (192.168.1.5)", "https://[2001:db8::1]": "bare IP", "https://desktop:8443": "desktop is not one",
		"http://play.example.org": "HTTPS", "http://localhost:8080": "", "https://desktop.local": "", origin: "",
	} {
		if got := passkeys.New(nil, address, "").Off(); !strings.Contains(got, want) || (got == "") != (want == "") {
			t.Errorf("%s: %q", address, got)
		}
	}
}
