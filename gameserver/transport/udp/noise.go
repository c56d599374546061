package udp

import (
	"crypto/cipher"
	"crypto/ed25519"
	"crypto/sha512"
	"encoding/binary"
	"fmt"
	"io"
	"math"

	"filippo.io/edwards25519"
	"github.com/flynn/noise"
	"golang.org/x/crypto/chacha20poly1305"
)

// The handshake is Noise_NK_25519_ChaChaPoly_SHA256: the client knows the server's key, and stays anonymous.
var suite = noise.NewCipherSuite(noise.DH25519, noise.CipherChaChaPoly, noise.HashSHA256)

// montgomery gives the X25519 form of a server's key, so that one key is all that a client must know or pin.
func montgomery(key ed25519.PublicKey) ([]byte, error) {
	point, err := new(edwards25519.Point).SetBytes(key)
	if err != nil {
		return nil, fmt.Errorf("the server's key is not an Ed25519 key: %w", err)
	}
	return point.BytesMontgomery(), nil
}

func staticKey(key ed25519.PrivateKey) noise.DHKey {
	digest := sha512.Sum512(key.Seed())                                // Ed25519's own scalar, which X25519 clamps the same way
	public, _ := montgomery(ed25519.PublicKey(key[ed25519.SeedSize:])) // a private key holds a valid one
	return noise.DHKey{Private: digest[:32], Public: public}
}

// handshake starts one side's half. The client's static key has only its public part.
func handshake(id tunnelID, channel Channel, static noise.DHKey, random io.Reader) *noise.HandshakeState {
	config := noise.Config{
		CipherSuite: suite, Pattern: noise.HandshakeNK, Random: random,
		Prologue: append(append([]byte("dlmp udp v1\n"), id[:]...), byte(channel)),
	}
	if config.Initiator = static.Private == nil; config.Initiator {
		config.PeerStatic = static.Public
	} else {
		config.StaticKeypair = static
	}
	state, _ := noise.NewHandshakeState(config) // only a pre-shared key can be wrong
	return state
}

// direction is the key of one way through a tunnel. It runs Noise's cipher itself,
// because the library's allocates a nonce for each datagram, a forged one too.
type direction struct {
	aead  cipher.AEAD
	nonce [chacha20poly1305.NonceSize]byte
}

func newDirection(state *noise.CipherState) direction {
	key := state.UnsafeKey()
	aead, _ := chacha20poly1305.New(key[:]) // the key has the right size
	return direction{aead: aead}
}

// sealer is the sending direction.
type sealer struct {
	direction
	counter uint64
}

func (s *sealer) seal(buf []byte, kind byte, id tunnelID, payload []byte) []byte {
	buf = binary.LittleEndian.AppendUint64(appendPrefix(buf[:0], kind, id), s.counter)
	binary.LittleEndian.PutUint64(s.nonce[4:], s.counter)
	s.counter++
	return s.aead.Seal(buf, s.nonce[:], payload, buf[:headerSize])
}

// opener is the receiving direction.
type opener struct {
	direction
	replays replays
}

// open decrypts in place a datagram that is whole, authentic and new.
func (o *opener) open(datagram []byte) (payload []byte, counter uint64, ok bool) {
	if len(datagram) < minSealed || len(datagram) > MaxDatagram {
		return nil, 0, false
	}
	counter = binary.LittleEndian.Uint64(datagram[prefixSize:])
	if counter == math.MaxUint64 || !o.replays.fresh(counter) { // Noise reserves the last nonce
		return nil, 0, false
	}
	binary.LittleEndian.PutUint64(o.nonce[4:], counter)
	sealed := datagram[headerSize:]
	payload, err := o.aead.Open(sealed[:0], o.nonce[:], sealed, datagram[:headerSize])
	if err != nil {
		return nil, 0, false
	}
	o.replays.mark(counter)
	return payload, counter, true
}
