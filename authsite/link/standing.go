package link

import (
	"crypto/sha256"
	"encoding/base64"
	"fmt"
	"slices"

	"dlmp/authsite/token"
)

// Standing is what the site says of a player who may stay. A login token gives the first, and a [Ruling] each later one.
type Standing struct {
	Owner bool `json:"owner,omitempty"`
	Guest bool `json:"guest,omitempty"`
	// Permissions is sorted.
	Permissions []string `json:"permissions,omitempty"`
	// Withheld is the rank of staff who may not use it now. It counts only when they are the target of an act.
	Withheld *token.Rank `json:"withheld,omitempty"`
	Mute     *token.Mute `json:"mute,omitempty"`
	// Warnings are those that the player has yet to acknowledge, oldest first.
	Warnings []Warning `json:"warnings,omitempty"`
}

// Digest is short, and the same for two standings only if they say the same. That of the zero value is empty.
func (s Standing) Digest() string {
	if !s.Owner && !s.Guest && len(s.Permissions) == 0 && s.Withheld == nil && s.Mute == nil && len(s.Warnings) == 0 {
		return ""
	}
	text := fmt.Appendf(nil, "%t %t %q", s.Owner, s.Guest, s.Permissions)
	if s.Withheld != nil {
		text = fmt.Appendf(text, " withheld %t %q", s.Withheld.Owner, s.Withheld.Permissions)
	}
	if s.Mute != nil {
		text = fmt.Appendf(text, " mute %q %d", s.Mute.Reason, s.Mute.Until.UnixMilli())
	}
	for _, w := range s.Warnings {
		text = fmt.Appendf(text, " %d", w.ID)
	}
	sum := sha256.Sum256(text)
	return base64.RawURLEncoding.EncodeToString(sum[:12])
}

// Warning is a message from staff that the player must acknowledge.
type Warning struct {
	ID   int64  `json:"id"`
	Text string `json:"text"`
}

// Receipt says that a [Warning] has been sent to the player's client.
type Receipt struct {
	Warning      int64 `json:"warning"`
	Acknowledged bool  `json:"acknowledged,omitempty"`
}

// Ruling corrects one line of a [Roster]. The site repeats it for as long as rosters disagree, so one that is lost does no harm.
type Ruling struct {
	Player uint32 `json:"player"`
	// End, if set, removes the player. Otherwise Standing replaces the player's.
	End      *End     `json:"end,omitempty"`
	Standing Standing `json:"standing"`
}

// End says why a player may not stay.
type End struct {
	Cause string `json:"cause"`
	// Reason is shown to the player.
	Reason string `json:"reason"`
}

// The causes of an [End]. A game server takes one that it does not know for [EndRefused].
const (
	EndBanned   = "banned"
	EndRefused  = "refused"
	EndRevoked  = "revoked"
	EndReplaced = "replaced"
)

// Outranks reports whether the holder of s may act against the holder of other, by the rule of the site:
// an owner outranks everyone, and anyone else must hold all that the other has been given, and more.
func (s Standing) Outranks(other Standing) bool {
	if given := other.Withheld; given != nil {
		other.Owner, other.Permissions = given.Owner, given.Permissions
	}
	lacks := func(p string) bool { return !slices.Contains(s.Permissions, p) }
	return s.Owner || (!other.Owner && len(s.Permissions) > len(other.Permissions) && !slices.ContainsFunc(other.Permissions, lacks))
}
