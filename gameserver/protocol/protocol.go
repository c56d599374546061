// Package protocol is the whole wire contract: the packet envelope, the messages, their limits and their codec.
// It does no I/O and imports nothing of ours. docs/protocol.md and docs/messages.md describe the same bytes.
//
// A released revision never changes. A new message is added behind a [Capabilities] bit.
package protocol

// Revision is the newest revision, which clients built from this source speak.
const Revision = 1

// OldestRevision is the oldest revision that a server accepts.
const OldestRevision = 1

// Capabilities is a set of optional features. A client offers its set, and the server answers with those that both have.
type Capabilities uint32

// CapabilityVoice adds [VoiceRequest], [VoiceTicket] and [VoiceState].
const CapabilityVoice Capabilities = 1 << 0

// CapabilityRanked adds [Ranked].
const CapabilityRanked Capabilities = 1 << 1

// Supported is every capability that this source has.
const Supported = CapabilityVoice | CapabilityRanked

// Size limits in bytes, and counts. Both the encoder and the decoder hold to them.
const (
	MaxClientPacket  = 32 << 10
	MaxServerPacket  = 1 << 20
	MaxClientMessage = 20 << 10
	MaxServerMessage = 272 << 10

	MaxAddress     = 300
	MaxName        = 160 // of a player, action, context, view or field
	MaxLabel       = 256
	MaxText        = 1024 // of a chat line, command, notice or reason
	MaxURL         = 2048
	MaxLoginToken  = 8 << 10
	MaxActionID    = 64
	MaxViewFields  = 16 << 10
	MaxViewContent = 256 << 10

	MaxSnapshotPlayers = 8192
	MaxActions         = 512
	MaxContexts        = 16
	MaxFieldErrors     = 64
	MaxWeapons         = 256
	MaxPellets         = 16
	MaxTracers         = 64
	MaxModels          = 256
	MaxSeats           = 16
)

// MaxCoordinate bounds each coordinate of a position, in metres.
const MaxCoordinate = 1 << 17

// Side is one end of a connection.
type Side uint8

// The two ends.
const (
	Client Side = 1 << iota
	Server
)

// Other returns the opposite end.
func (s Side) Other() Side { return s ^ (Client | Server) }

// MaxMessage is the size of the largest message that this side may send.
func (s Side) MaxMessage() int {
	if s == Client {
		return MaxClientMessage
	}
	return MaxServerMessage
}

// MaxPacket is the size of the largest packet that this side may send.
func (s Side) MaxPacket() int {
	if s == Client {
		return MaxClientPacket
	}
	return MaxServerPacket
}
