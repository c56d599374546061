package profile_test

import (
	"strings"
	"testing"
	"time"

	"dlmp/authsite/accounts"
	"dlmp/authsite/sitetest"
)

func TestSecuringAnAccountInABrowser(t *testing.T) {
	b := sitetest.Browser(t)
	s := newSite(t)
	s.Member("Ada Lovelace")
	s.play("Ada Lovelace", 1)
	key := b.AddAuthenticator()
	s.LogIn(b, "Ada Lovelace", "/account")
	look := func(name string) {
		b.Wait("document.readyState === 'complete'")
		sitetest.Look(t, b, "account-"+name)
	}

	s.AgeProofs()
	b.Click("a[href='/account/passkeys']")
	b.WaitText("h1", "Confirm that it is you")
	b.Wait("document.readyState === 'complete'")
	b.Fill("[name=password]", "not the one\n")
	b.WaitText(".error", "Wrong password.")
	b.Fill("[name=password]", sitetest.Password+"\n")
	b.WaitText(".empty", "No passkeys yet")
	b.Wait("document.readyState === 'complete'")
	b.Fill("#field-label", "Laptop\n")
	b.WaitText(".items", "Laptop")
	b.Wait("document.readyState === 'complete'")
	b.Click("[data-passkey] button")
	b.WaitText(".notice.danger", "has a passkey for the account already")
	if key.Passkeys() != 1 {
		t.Errorf("the authenticator holds %d passkeys", key.Passkeys())
	}
	b.Click("summary")
	look("passkeys")

	// The proof grows old while the page is open, and the key outlasts the way round.
	b.Goto(s.origin() + "/account/totp")
	secret := strings.ReplaceAll(b.Text("#totp-key"), " ", "")
	b.Fill("[name=code]", "12345\n")
	b.WaitText(".error", "not the code for this key")
	look("totp")
	s.AgeProofs()
	b.Fill("[name=code]", "12345\n")
	b.WaitText("h1", "Confirm that it is you")
	look("confirm")
	b.Click("[data-passkey] button")
	b.WaitText("h1", "Authenticator app")
	b.Wait("document.readyState === 'complete'")
	b.Fill("[name=code]", sitetest.TOTPCode(secret, time.Now())+"\n")
	b.WaitText("h1", "Save your recovery codes")
	look("codes")
	shown := strings.Fields(b.Text("#recovery-codes"))
	b.Eval(`navigator.clipboard.writeText = async (text) => { window.copied = text };
		HTMLAnchorElement.prototype.click = () => {}; URL.createObjectURL = (blob) => blob.text().then((text) => { window.saved = text })`, nil)
	b.Click("[data-copy]")
	b.Click("[data-download]")
	b.Wait("copied.split('\\n').length === 10 && saved.startsWith('Recovery codes of Ada') && saved.includes(copied)")
	if _, err := s.store.LogIn(t.Context(), accounts.Credentials{Name: "Ada Lovelace", Password: sitetest.Password}, shown[9], accounts.Source{}, time.Now()); err != nil {
		t.Errorf("a code from the page does not log in: %v", err)
	}

	s.play("Ada Lovelace", 2)
	s.linkSteam("Ada Lovelace")
	reset := s.resetLink("Ada Lovelace")
	for name, path := range map[string]string{
		"home": "/account", "devices": "/account/devices", "password": "/account/password", "data": "/account/data", "reset": accounts.ResetPath(reset),
	} {
		b.Goto(s.origin() + path)
		look(name)
	}

	// A link that ends while its form is open leaves no form.
	b.Goto(s.origin() + accounts.ResetPath(reset))
	s.resetLink("Ada Lovelace")
	b.Fill("[name=password]", "a better one\n")
	b.WaitText("h1", "This link does not work")
	sitetest.ExpectOnlyRefusals(t, b)
}
