package token_test

import (
	"crypto/ed25519"
	"fmt"
	"log"
	"time"

	"dlmp/authsite/token"
)

func Example() {
	_, siteKey, _ := ed25519.GenerateKey(nil)
	serverKey, _, _ := ed25519.GenerateKey(nil)
	deviceKey, _, _ := ed25519.GenerateKey(nil)
	now := time.Now()

	// The site has checked a password, and vouches for the account to one session of one server.
	signer := token.NewSigner("https://example.com", siteKey)
	raw, err := signer.SignLogin(
		token.Login{Account: "k3v9", Name: "Ada", Nonce: "session-nonce", Device: deviceKey},
		token.ServerID(serverKey), now)
	if err != nil {
		log.Fatal(err)
	}

	// The game server knows the site's public keys, and the nonce and device of the session.
	verifier := token.NewVerifier(token.ServerID(serverKey))
	verifier.SetKeys("https://example.com", signer.Keys())
	login, err := verifier.VerifyLogin(raw, "session-nonce", deviceKey, now)
	fmt.Println(login.Name, err)

	_, err = verifier.VerifyLogin(raw, "session-nonce", deviceKey, now)
	fmt.Println(err)
	// Output:
	// Ada <nil>
	// the login was already used; log in again
}
