package pgtest

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
)

// cheapVerifier is a password as PostgreSQL stores it (RFC 5803), with one round of hashing.
// The usual 4,096 would be most of what a client spends on each connection, and the passwords here are random.
func cheapVerifier(password string) string {
	const salt, firstBlock = "pgtest", "\x00\x00\x00\x01"
	sign := func(key []byte, text string) []byte {
		mac := hmac.New(sha256.New, key)
		mac.Write([]byte(text))
		return mac.Sum(nil)
	}
	salted := sign([]byte(password), salt+firstBlock)
	stored := sha256.Sum256(sign(salted, "Client Key"))
	encode := base64.StdEncoding.EncodeToString
	return "SCRAM-SHA-256$1:" + encode([]byte(salt)) + "$" + encode(stored[:]) + ":" + encode(sign(salted, "Server Key"))
}
