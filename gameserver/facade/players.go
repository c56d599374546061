package facade

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

// Player is a copy of what the server knows of an admitted player.
type Player struct {
	ID      world.PlayerID
	Name    string
	Account string
	Address string
	Bot     bool
	link.Standing
	JoinedAt   time.Duration
	Ping       time.Duration
	Carrier    string // "ws" or "udp"; "reconnecting" while the session waits for its client; "" with no network
	Spawned    bool
	WantsSpawn bool
	Scope      world.Scope
	Pose       world.Pose

	Alive, Frozen  bool
	Health, Armour int
	Group          world.Group
	Color          protocol.Color
	Weapon         string         // the name of the one in its hands, or ""
	Vehicle        world.EntityID // or 0
	Seat           int            // 0 drives
}

// May reports whether the player holds a permission. An owner holds them all.
func (p Player) May(permission string) bool {
	return p.Owner || slices.Contains(p.Permissions, permission)
}

// Player describes an admitted player. That still works while the event of its leaving is handled.
func (c *Core) Player(id world.PlayerID) (Player, error) {
	s, err := c.player(id)
	if err != nil {
		return Player{}, err
	}
	body := s.body
	p := Player{
		ID: id, Name: s.login.Name, Account: s.login.Account, Address: s.address,
		Bot: s.login.Bot, Standing: s.standing.Standing,
		JoinedAt: s.joinedAt, Ping: s.roundTrip, Carrier: s.carrier(),
		Spawned: body.Spawned(), WantsSpawn: s.wantsSpawn, Scope: body.Scope, Pose: body.Pose,
		Alive: body.Alive(), Frozen: body.Frozen, Health: body.Health, Armour: body.Armour, Group: body.Group, Color: body.Color,
	}
	if body.Equipped != nil {
		p.Weapon = body.Equipped.Name
	}
	if body.Vehicle != nil {
		p.Vehicle, p.Seat = body.Vehicle.ID, body.Seat
	}
	return p, nil
}

// carrier asks a peer that has a network how it is connected now.
func (s *session) carrier() string {
	if peer, ok := s.peer.(interface{ Carrier() string }); ok {
		return cmp.Or(peer.Carrier(), link.Reconnecting)
	}
	return ""
}

// IsOnline reports whether id is an admitted player who has not left.
func (c *Core) IsOnline(id world.PlayerID) bool {
	s := c.sessions[id]
	return s != nil && s.phase == playing
}

// Online returns the players who are online, in the order of their ids.
func (c *Core) Online() []world.PlayerID {
	ids := make([]world.PlayerID, 0, len(c.byAccount))
	for _, p := range c.world.Players() {
		if c.IsOnline(p.ID) {
			ids = append(ids, p.ID)
		}
	}
	return ids
}

// ByAccount returns the player who is online with an account.
func (c *Core) ByAccount(account string) (world.PlayerID, bool) {
	if s := c.byAccount[account]; s != nil {
		return s.id, true
	}
	return 0, false
}

// Find returns the player whom a person means by an id or a whole name, in any case.
// Digits always mean an id, so that nobody can draw another's kick by choosing a name.
func (c *Core) Find(text string) (world.PlayerID, error) {
	if n, err := strconv.ParseUint(text, 10, 32); err == nil {
		if id := world.PlayerID(n); c.IsOnline(id) {
			return id, nil
		}
		return 0, fmt.Errorf("no player with the id %d is online", n)
	}
	fold := func(s string) string { return cases.Fold().String(norm.NFKC.String(s)) }
	wanted := fold(text)
	for _, p := range c.world.Players() {
		if fold(p.Name) == wanted && c.IsOnline(p.ID) {
			return p.ID, nil
		}
	}
	return 0, fmt.Errorf("no player named %q is online", text)
}

// Kick removes an admitted player, who is shown the reason.
func (c *Core) Kick(id world.PlayerID, reason string) error {
	if strings.TrimSpace(reason) == "" {
		reason = "No reason was given."
	}
	_, err := c.player(id)
	if err == nil {
		c.Remove(id, protocol.Disconnect{Cause: protocol.CauseKicked, Reason: reason})
	}
	return err
}
