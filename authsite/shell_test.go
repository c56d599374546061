package authsite_test

import (
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"dlmp/authsite"
	"dlmp/authsite/settings"
	"dlmp/authsite/sitetest"
)

func TestTheShellGetsALockedOutOwnerBackIn(t *testing.T) {
	s, ctx := sitetest.New(t), t.Context()
	shell := sitetest.Must(authsite.OpenShell(ctx, s.Options.Database))
	defer shell.Close()
	token := func(r authsite.Recovery) string { return sitetest.Must(url.Parse(r.Path)).Query().Get("token") }
	refuses := func(name, want string) {
		t.Helper()
		if _, err := shell.Recover(ctx, name); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", name, err, want)
		}
	}

	s.Client().Post("/setup", sitetest.Account("Owner", "token", token(sitetest.Must(shell.Recover(ctx, ""))))).Expect(http.StatusSeeOther)
	s.Member("Ada")
	refuses("Ada", "Ada is not an owner")
	refuses("Nobody", "no account named")
	sitetest.Must(shell.Promote(ctx, "ada"))
	refuses("", "name one of Ada, Owner")

	// The owner has lost the password and the authenticator, is banned, and needs a second factor.
	id := s.AccountID("Owner")
	sitetest.Must(s.DB().Exec(`UPDATE accounts SET password_hash = NULL, totp_secret = 'JBSWY3DPEHPK3PXP' WHERE id = $1`, id))
	sitetest.Must(s.DB().Exec(`INSERT INTO bans (id, account_id, account_name, address_range, reason, actor_name, created_at, words)
		VALUES ('B1', $1, 'Owner', '', 'coup', 'Ada', 0, '')`, id))
	sitetest.Must(0, settings.StaffSecondFactor.Set(ctx, s.DB(), true))
	r := sitetest.Must(shell.Recover(ctx, "owner"))
	if r.Name != "Owner" || r.BansLifted != 1 || !r.NeedsSecondFactor {
		t.Errorf("got %+v", r)
	}
	reset := url.Values{"token": {token(r)}, "password": {sitetest.Password}}
	owner := s.Client()
	owner.Post("/reset", reset).Expect(http.StatusSeeOther)
	if again := s.Client().Post("/reset", reset); again.StatusCode < http.StatusBadRequest {
		t.Error("the link worked twice")
	}
	owner.Get("/admin/staff").Expect(http.StatusForbidden, "Add a second factor")
	s.EnableTOTP("Owner")
	owner.Get("/admin/staff").Expect(http.StatusOK)

	sitetest.Must(shell.RotateKeys(ctx))
	if _, err := shell.RotateKeys(ctx); err == nil {
		t.Error("a second key was added while the first waits")
	}
	want := []string{"(shell)|owner.setup|||done", "(shell)|owner.add|Ada||done", "(shell)|ban.lift|Owner|B1|done", "(shell)|owner.recover|Owner||done", "(shell)|keys.rotate|||done"}
	if got := slices.DeleteFunc(s.Audited(), func(e string) bool { return !strings.HasPrefix(e, "(shell)") }); !slices.Equal(got, want) {
		t.Errorf("the audit log has %q", got)
	}
}
