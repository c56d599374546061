package profile

import (
	"fmt"
	"net/http"

	"dlmp/authsite/accounts"
	"dlmp/authsite/pages"
	"dlmp/authsite/passkeys"
)

// translate gives the refusals of the credential rules their words, for every route of the site.
func translate(kit *pages.Kit, keys *passkeys.Service) {
	for _, t := range []struct {
		cause                error
		status               int
		code, field, message string
	}{
		{accounts.ErrWrongCode, http.StatusUnauthorized, "wrong_code", "code", "That code is wrong, or has been used."},
		{accounts.ErrTicketExpired, http.StatusUnauthorized, "login_expired", "", "The login took too long. Start again with your password."},
		{accounts.ErrRevokedMeanwhile, http.StatusUnauthorized, "login_expired", "", "The account changed while you were logging in. Log in again."},
		{accounts.ErrLastWayIn, http.StatusConflict, "last_way_in", "", "That is your last way to log in. Add another first."},
		{accounts.ErrLastOwner, http.StatusConflict, "last_owner", "", "The site must keep an owner. Make someone else an owner first."},
		{accounts.ErrTOTPIsOn, http.StatusConflict, "conflict", "", "An authenticator app is set up already. Turn it off first."},
		{accounts.ErrTOTPNeedsPassword, http.StatusConflict, "conflict", "", "An authenticator app is the second step after a password. Set a password first."},
		{accounts.ErrNoUseForCodes, http.StatusConflict, "conflict", "", "Recovery codes come with an authenticator app, or with an account that has only passkeys."},
		{accounts.ErrIdentityTaken, http.StatusConflict, "identity_taken", "", "That Steam account is linked to another account here."},
		{accounts.ErrOtherIdentity, http.StatusConflict, "identity_taken", "", "This account is linked to another Steam account. Unlink that first."},
		{passkeys.ErrOff, http.StatusConflict, "passkeys_off", "", keys.Off()},
		{passkeys.ErrRejected, http.StatusUnauthorized, "passkey_rejected", "", "The site could not verify that passkey. It must be unlocked with a PIN, a fingerprint or a face."},
		{passkeys.ErrExpired, http.StatusUnauthorized, "passkey_expired", "", "The passkey request has expired or was used. Try again."},
		{passkeys.ErrUnknown, http.StatusUnauthorized, "unknown_passkey", "", "That passkey is not known here. It may have been removed from its account."},
		{passkeys.ErrCloned, http.StatusUnauthorized, "passkey_rejected", "", "That passkey seems to have been copied, so it was refused. Log in another way and replace it."},
		{passkeys.ErrExists, http.StatusConflict, "conflict", "", "That passkey is registered already."},
		{passkeys.ErrTooMany, http.StatusConflict, "conflict", "", fmt.Sprintf("An account has at most %d passkeys. Remove one first.", passkeys.MaxPerAccount)},
	} {
		kit.Translate(t.cause, pages.Refuse(t.status, t.code, "Request refused", t.message).Beside(t.field))
	}
	kit.Translate(accounts.ErrBadReset, pages.Refuse(http.StatusGone, "link_used", "This link does not work",
		"It is incomplete, used, more than a day old, withdrawn, or replaced by a newer one. Ask an admin for another."))
}
