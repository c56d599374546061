package udp

import (
	"crypto/hmac"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"hash"
	"net/netip"
	"time"
)

const (
	cookieSize = 4 + 16
	cookieLife = 10 * time.Second
)

// cookies proves that a sender receives at its address, with no memory of what was handed out.
// A cookie is the second at which it was made, and a MAC of that, the address and the tunnel's id.
// One goroutine may use it.
type cookies struct {
	mac     hash.Hash
	scratch [64]byte
}

func newCookies() *cookies {
	secret := make([]byte, sha256.Size)
	_, _ = rand.Read(secret)
	return &cookies{mac: hmac.New(sha256.New, secret)}
}

func (c *cookies) make(id tunnelID, from netip.AddrPort, second uint32) (cookie [cookieSize]byte) {
	address := from.Addr().As16()
	input := binary.LittleEndian.AppendUint32(c.scratch[:0], second)
	input = binary.LittleEndian.AppendUint16(append(input, address[:]...), from.Port())
	c.mac.Reset()
	c.mac.Write(append(input, id[:]...))
	binary.LittleEndian.PutUint32(cookie[:], second)
	copy(cookie[4:], c.mac.Sum(c.scratch[:0]))
	return cookie
}

func (c *cookies) valid(cookie []byte, id tunnelID, from netip.AddrPort, now time.Duration) bool {
	if len(cookie) != cookieSize {
		return false
	}
	second := binary.LittleEndian.Uint32(cookie)
	if age := now - time.Duration(second)*time.Second; age < 0 || age >= cookieLife {
		return false
	}
	want := c.make(id, from, second)
	return hmac.Equal(cookie, want[:])
}
