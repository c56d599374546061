// Package token signs and verifies the JWTs with which a Downlink site vouches for a player's login,
// an admin's command, and a ranked match's manifest and players.
//
// The site holds a [Signer]. A game server holds a [Verifier], which knows public keys only, so a game
// server cannot make a token that another would accept. Every token is signed with EdDSA (Ed25519), names
// its key (kid), its site (iss) and one game server (aud), lasts for [Lifetime] and is accepted once (jti).
// The typ header tells the kinds apart, so none passes as another.
//
// The package never reads the clock: callers hand in the time. It imports nothing else of Downlink.
package token

import (
	"crypto/ed25519"
	"encoding/base64"
	"time"

	"github.com/golang-jwt/jwt/v5"
)

// Lifetime is how long a token is accepted after it was signed.
const Lifetime = 60 * time.Second

// The values of the typ header (RFC 8725, section 3.11).
const (
	loginType   = "dlmp-login+jwt"
	commandType = "dlmp-command+jwt"
)

// encoding is strict so that each binary value has one spelling.
var encoding = base64.RawURLEncoding.Strict()

// Login says that an account logged in from one device, for one session of one game server.
type Login struct {
	// Account is the account's permanent, opaque id. Store this, not the name.
	Account string
	// Name is the name to show. It is text chosen by the player and may contain markup characters.
	Name string
	// Owner is true for an owner of the site, who holds every permission.
	Owner bool
	// Bot is a tag that the account gave itself. It carries no authority.
	Bot bool
	// Guest is true for an account whose only credential is this device.
	Guest bool
	// Permissions lists what the account has been granted.
	Permissions []string
	// Withheld is nil unless the account is staff who may not use what they were given. Owner and Permissions are then empty.
	Withheld *Rank
	// Mute is nil unless the account is muted.
	Mute *Mute
	// Grant names the site's record of this account on this device. When the site revokes that, the session ends.
	Grant string
	// Nonce is the value that the game server chose for the session.
	Nonce string
	// Device is the key that signed the [DeviceStatement].
	Device ed25519.PublicKey
}

// Rank is what an account has been given. It protects the account from lesser staff, and permits nothing.
type Rank struct {
	Owner       bool     `json:"owner,omitempty"`
	Permissions []string `json:"permissions,omitempty"`
}

// Mute says that an account may not speak to other players.
type Mute struct {
	// Reason is shown to the player.
	Reason string `json:"reason"`
	// Until is by the site's clock. Zero means until the mute is lifted.
	Until time.Time `json:"until,omitzero"`
}

// Command says that an admin asks one game server to run one command.
type Command struct {
	// Account and Name identify the admin.
	Account, Name string
	// Owner is true for an owner of the site, who holds every permission.
	Owner bool
	// Permissions lists what the admin has been granted.
	Permissions []string
	// Command names what to do, such as "kick".
	Command string
	// Args are the command's arguments, already split: they need no quoting.
	Args []string
}

// claims is the payload of every kind of token.
type claims struct {
	jwt.RegisteredClaims
	Name        string   `json:"name"`
	Owner       bool     `json:"owner,omitempty"`
	Permissions []string `json:"permissions,omitempty"`

	Bot      bool   `json:"bot,omitempty"`
	Guest    bool   `json:"guest,omitempty"`
	Withheld *Rank  `json:"withheld,omitempty"`
	Mute     *Mute  `json:"mute,omitempty"`
	Grant    string `json:"grant,omitempty"`
	Nonce    string `json:"nonce,omitempty"`
	Device   string `json:"device,omitempty"`

	Command string   `json:"command,omitempty"`
	Args    []string `json:"args,omitempty"`

	Manifest *Manifest `json:"manifest,omitempty"`
	Join     *Join     `json:"join,omitempty"`
}

// ServerID returns the id of the game server that holds key: the key in base64url without padding.
// It is the audience of that server's tokens.
func ServerID(key ed25519.PublicKey) string {
	return encoding.EncodeToString(key)
}
