package protocol

import "slices"

// Hello opens the handshake.
type Hello struct {
	Capabilities Capabilities
	Nonce        [32]byte
	Address      string // as dialled: lower-case "host:port"
	Resume       Token  // a session to take up again, or zero
}

func (m *Hello) code(c *coder) {
	c.u32((*uint32)(&m.Capabilities))
	c.fixed(m.Nonce[:])
	c.text(&m.Address, MaxAddress)
	c.fixed(m.Resume[:])
}

// Challenge proves the server's key. It comes before the client shows its device key,
// so that a server cannot learn a player's key for another server by posing as that one.
type Challenge struct {
	ServerKey [32]byte
	Nonce     [32]byte
	Signature [64]byte // of [ServerStatement]
}

func (m *Challenge) code(c *coder) {
	c.fixed(m.ServerKey[:])
	c.fixed(m.Nonce[:])
	c.fixed(m.Signature[:])
}

// Proof proves the key that the client keeps for this server.
type Proof struct {
	DeviceKey [32]byte
	Signature [64]byte // of [DeviceStatement]
}

func (m *Proof) code(c *coder) {
	c.fixed(m.DeviceKey[:])
	c.fixed(m.Signature[:])
}

// ServerStatement is what the server signs in the handshake.
func ServerStatement(h *Hello, c *Challenge) []byte { return statement("dlmp server v1\n", h, c) }

// DeviceStatement is what the client signs in the handshake.
func DeviceStatement(h *Hello, c *Challenge) []byte { return statement("dlmp device v1\n", h, c) }

func statement(purpose string, h *Hello, c *Challenge) []byte {
	return slices.Concat([]byte(purpose), c.ServerKey[:], h.Nonce[:], c.Nonce[:], []byte(h.Address))
}

// Welcome ends the handshake. The envelope around it carries the session's token, which after a resume is the one that [Hello] named.
type Welcome struct {
	Capabilities Capabilities
	StepRate     uint8 // steps a second
	Grace        uint8 // for how many seconds after a drop the session can be resumed
}

func (m *Welcome) code(c *coder) {
	c.u32((*uint32)(&m.Capabilities))
	c.u8(&m.StepRate)
	c.u8(&m.Grace)
}

// Cause says why a session ended. A client shows the reason of a cause that it does not know.
type Cause uint8

// The causes.
const (
	CauseQuit Cause = iota
	CauseRefused
	CauseKicked
	CauseBanned
	CauseTimeout
	CauseShutdown
	CauseFull
	CauseMalformed
	CauseFlooding
	CauseTooSlow
	CauseLost
	CauseReplaced // by a newer session of the same account
	CauseRevoked  // the site has withdrawn the login
	CauseRestart  // a shutdown after which the server comes back
	CauseFinished // the server's one match is over
)

func (c Cause) String() string {
	names := [...]string{"quit", "refused", "kicked", "banned", "timeout", "shutdown", "full", "malformed", "flooding", "too_slow", "lost", "replaced", "revoked", "restart", "finished"}
	if int(c) < len(names) {
		return names[c]
	}
	return "unknown"
}

// Disconnect is the last message of a session. It is also the error that reports that end.
type Disconnect struct { //nolint:errname // it is a message first
	Cause  Cause
	Reason string // for the player to read
}

func (m *Disconnect) code(c *coder) {
	c.u8((*uint8)(&m.Cause))
	c.text(&m.Reason, MaxText)
}

func (m *Disconnect) Error() string { return m.Cause.String() + ": " + m.Reason }

// Ping asks for a [Pong].
type Ping struct {
	Time uint32 // the sender's clock, in milliseconds
}

func (m *Ping) code(c *coder) { c.u32(&m.Time) }

// Pong gives the pinging side its round trip (its clock minus Echo) and the other side's clock.
type Pong struct {
	Echo uint32 // the ping's time plus the milliseconds that the answer was held
	Time uint32
}

func (m *Pong) code(c *coder) {
	c.u32(&m.Echo)
	c.u32(&m.Time)
}

// LoginRequest asks the client to fetch a login token from the site. With no nonce, it asks for a match's join authorisation.
type LoginRequest struct {
	URL   string
	Nonce string
}

func (m *LoginRequest) code(c *coder) {
	c.text(&m.URL, MaxURL)
	c.text(&m.Nonce, MaxName)
}

// Login hands the site's token to the server.
type Login struct {
	Token string
}

func (m *Login) code(c *coder) { c.text(&m.Token, MaxLoginToken) }

// Admitted ends PreAuth.
type Admitted struct {
	Player uint32
	Name   string
}

func (m *Admitted) code(c *coder) {
	c.varint(&m.Player)
	c.text(&m.Name, MaxName)
}
