package browsertest

import "github.com/chromedp/cdproto/webauthn"

// Authenticator is a virtual one, built into the device, that keeps passkeys and answers without a prompt.
type Authenticator struct {
	tab *Browser
	id  webauthn.AuthenticatorID
}

// AddAuthenticator gives the tab and all its frames an authenticator, which lasts across navigations.
// With one present, Chromium no longer refuses passkeys on a page whose certificate it does not trust.
func (b *Browser) AddAuthenticator() *Authenticator {
	b.t.Helper()
	send(b, webauthn.Enable, webauthn.EnableParams{})
	added := send(b, webauthn.AddVirtualAuthenticator, webauthn.AddVirtualAuthenticatorParams{Options: &webauthn.VirtualAuthenticatorOptions{
		Protocol: webauthn.AuthenticatorProtocolCtap2, Transport: webauthn.AuthenticatorTransportInternal,
		HasResidentKey: true, HasUserVerification: true, IsUserVerified: true, AutomaticPresenceSimulation: true,
	}})
	return &Authenticator{b, added.AuthenticatorID}
}

// Passkeys counts those that the authenticator holds.
func (a *Authenticator) Passkeys() int {
	a.tab.t.Helper()
	return len(send(a.tab, webauthn.GetCredentials, webauthn.GetCredentialsParams{AuthenticatorID: a.id}).Credentials)
}

// SetVerified says whether the person gets the PIN or fingerprint right from now on.
func (a *Authenticator) SetVerified(verified bool) {
	a.tab.t.Helper()
	send(a.tab, webauthn.SetUserVerified, webauthn.SetUserVerifiedParams{AuthenticatorID: a.id, IsUserVerified: verified})
}
