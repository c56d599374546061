package sitetest

import (
	"crypto/ecdsa"
	"crypto/elliptic"
)

// Passkey is what an [Authenticator] holds, in a form that a file can keep.
type Passkey struct {
	Key, ID    []byte
	UserHandle string
	Count      uint32
}

// Passkey returns the one that Create has made.
func (a *Authenticator) Passkey() Passkey {
	return Passkey{Must(a.key.Bytes()), a.id, a.userHandle, a.count}
}

// At returns an authenticator that holds the passkey, on a page of an origin.
func (p Passkey) At(origin string) *Authenticator {
	key := Must(ecdsa.ParseRawPrivateKey(elliptic.P256(), p.Key))
	return &Authenticator{Origin: origin, key: key, id: p.ID, userHandle: p.UserHandle, count: p.Count}
}
