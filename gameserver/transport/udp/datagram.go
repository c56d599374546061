// Package udp makes encrypted tunnels out of datagrams: the return-address cookie, the Noise handshake,
// the replay window and a client's change of address. It knows no messages and imports only kernel of ours.
// docs/udp.md describes the bytes.
//
// A tunnel delivers a payload at most once, and may lose or reorder it.
package udp

import "time"

// Channel says what a tunnel is for. Each tunnel has its own handshake, and so its own keys.
type Channel uint8

// The channels.
const (
	Game Channel = iota
	Voice
)

const (
	// MaxDatagram fits the smallest path that IPv6 allows.
	MaxDatagram = 1200
	// MaxPayload is the most that one [Tunnel.Write] takes.
	MaxPayload = MaxDatagram - minSealed

	// Silence closes a tunnel on which nothing authentic has arrived for so long.
	Silence = 10 * time.Second
)

// Every datagram starts with its type and the id of its tunnel.
const (
	typeOpen   = 1 // from the client: channel, cookie, first Noise message
	typeCookie = 2 // from the server: cookie
	typeOpened = 3 // from the server: second Noise message
	typeData   = 4 // counter, sealed payload; an empty one closes the tunnel
	typeMoved  = 5 // from the client: counter, sealed cookie
)

// tunnelID is random, and the client's choice. It finds a tunnel whatever the address, and proves nothing.
type tunnelID [8]byte

const (
	prefixSize = 1 + len(tunnelID{})
	tagSize    = 16
	noiseSize  = 32 + tagSize

	openCookieAt = prefixSize + 1
	openNoiseAt  = openCookieAt + cookieSize
	openSize     = openNoiseAt + noiseSize
	answerSize   = prefixSize + cookieSize // of typeCookie
	openedSize   = prefixSize + noiseSize

	headerSize = prefixSize + 8 // of a sealed datagram
	minSealed  = headerSize + tagSize
)

// No answer to an unproved address is larger than what caused it. These fail to compile otherwise.
const (
	_ = uint(minSealed - answerSize)
	_ = uint(openSize - openedSize)
)

func appendPrefix(buf []byte, kind byte, id tunnelID) []byte {
	return append(append(buf, kind), id[:]...)
}

func idOf(datagram []byte) tunnelID { return tunnelID(datagram[1:prefixSize]) }
