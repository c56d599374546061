package protocol

// VoiceInfo is the part of [ServerInfo] that a server with voice has.
type VoiceInfo struct {
	WebSocket string  `json:"websocket"` // a path
	Range     float64 `json:"range"`     // in metres, unless a resource sets a player's own
}
