package protocol

// Limits of voice, in bytes and counts.
const (
	MaxVoiceChannels = 16  // that one player is in
	MaxTalkKeys      = 16  // actions that talk
	MaxVoiceFrame    = 400 // of Opus
	MaxVoicePacket   = 600
)

// VoicePath is where a server takes the WebSocket of a voice connection.
const VoicePath = "/voice"

// VoiceRequest asks for a [VoiceTicket].
type VoiceRequest struct{}

func (*VoiceRequest) code(*coder) {}

// VoiceTicket lets its holder open one voice connection as the player. It voids the ticket before it.
type VoiceTicket struct {
	Ticket Token
	Valid  uint32 // for this many milliseconds
	Path   string // of the WebSocket
}

func (m *VoiceTicket) code(c *coder) {
	c.fixed(m.Ticket[:])
	c.varint(&m.Valid)
	c.text(&m.Path, MaxName)
}

// Silence says why a player may not speak. A client treats one that it does not know as [SilencedByGame].
type Silence uint8

// The reasons for silence.
const (
	NotSilenced Silence = iota
	SilencedByStaff
	SilencedByGame
)

// VoiceState replaces all that a player knows of its own voice. The first one says that the server has voice.
type VoiceState struct {
	Silence  Silence
	Reason   string  // for the player to read; may be empty
	Range    float32 // how far the player's voice carries, in metres
	Channels []VoiceChannel
	Talk     uint32 // the channel that the player talks on, or 0
	Keys     []TalkKey
}

func (m *VoiceState) code(c *coder) {
	c.u8((*uint8)(&m.Silence))
	c.text(&m.Reason, MaxText)
	c.coordinate(&m.Range)
	list(c, &m.Channels, MaxVoiceChannels, (*VoiceChannel).code)
	c.varint(&m.Talk)
	list(c, &m.Keys, MaxTalkKeys, (*TalkKey).code)
}

// VoiceChannel is a group whose members hear one another wherever they are.
type VoiceChannel struct {
	ID    uint32 // never 0, and never reused in a run
	Label string
}

func (v *VoiceChannel) code(c *coder) {
	c.varint(&v.ID)
	c.text(&v.Label, MaxLabel)
}

// TalkKey names an action during which the client sends what its microphone hears.
type TalkKey struct {
	Action    string
	OnChannel bool // to the channel that the player talks on, and not to those nearby
}

func (k *TalkKey) code(c *coder) {
	c.text(&k.Action, MaxName)
	c.flag(&k.OnChannel)
}
