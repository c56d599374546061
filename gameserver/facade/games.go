package facade

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"

	"dlmp/gameserver/games"
	"dlmp/gameserver/protocol"
)

// GamesChanged says that the definitions, or the types that can be played, are no longer what they were.
type GamesChanged struct{}

// Game is a definition that is on offer: its type is known, and its payload fits that type.
type Game struct {
	games.Definition
	Label  string // of its type
	Timed  bool
	Course string // a digest of type and payload
}

// Title is what players call the game.
func (g Game) Title() string { return cmp.Or(g.Name, g.Label) }

type gameType struct {
	games.Type
	owner string
}

// catalog is the types of game and the definitions on offer.
type catalog struct {
	types   []gameType
	stale   bool // the types have changed
	offered []Game
	message protocol.Games
	edition int // counts the changes of message
}

// DefineGameType adds a type of game, until its owner stops.
func (c *Core) DefineGameType(owner string, t games.Type) error {
	if err := checkName("type", t.Type); err != nil {
		return err
	}
	if other, taken := c.missions.typeNamed(t.Type); taken {
		return fmt.Errorf("%s has already defined the type %q", cmp.Or(other.owner, "the server"), t.Type)
	}
	if len(c.missions.types) >= protocol.MaxMissions {
		return fmt.Errorf("a server may have at most %d types of game", protocol.MaxMissions)
	}
	t.Label, t.Description = cmp.Or(protocol.Line(t.Label, maxLabel), t.Type), protocol.Line(t.Description, protocol.MaxLabel)
	c.missions.types, c.missions.stale = append(c.missions.types, gameType{t, owner}), true
	return nil
}

func (k *catalog) typeNamed(name string) (gameType, bool) {
	for _, t := range k.types {
		if t.Form.Type == name {
			return t, true
		}
	}
	return gameType{}, false
}

// GameForms describes the types of game that can be played now.
func (c *Core) GameForms() (forms []games.Form) {
	for _, t := range c.missions.types {
		forms = append(forms, t.Form)
	}
	return forms
}

// releaseGames takes away a stopped resource's types, and calls their sessions off.
func (c *Core) releaseGames(owner string) {
	for _, r := range slices.Clone(c.missions.rounds) {
		if r.owner == owner {
			r.Stop("The resource that runs it stopped.", c.now)
		}
	}
	before := len(c.missions.types)
	c.missions.types = slices.DeleteFunc(c.missions.types, func(t gameType) bool { return t.owner == owner })
	c.missions.stale = c.missions.stale || len(c.missions.types) < before
}

// Offered returns the games that can be joined, in the map's order. The slice is not to be changed.
func (c *Core) Offered() []Game {
	k := &c.missions.catalog
	definitions, version, hash := c.Games()
	if !k.stale && hash == k.message.Hash {
		return k.offered
	}
	message := protocol.Games{Version: version, Hash: hash}
	k.stale, k.offered = false, nil
	for _, d := range definitions {
		if t, known := k.typeNamed(d.Type); known {
			if _, err := t.Read(d.Payload); err != nil {
				c.options.Log.Warn("a game does not fit its type, and is not offered", "game", d.ID, "error", err)
				continue
			}
			payload, _ := json.Marshal(d.Payload) // it came from JSON
			sum := sha256.Sum256(append([]byte(d.Type), payload...))
			k.offered = append(k.offered, Game{d, t.Label, t.Timed, hex.EncodeToString(sum[:8])})
		}
	}
	for _, t := range k.types {
		message.Types = append(message.Types, t.Form.Type)
	}
	if hash != k.message.Hash || !slices.Equal(message.Types, k.message.Types) {
		if hash != "" || k.message.Hash != "" { // a map without games is not worth a message
			k.edition++
		}
		k.message = message
	}
	c.Post(GamesChanged{})
	return k.offered
}

// Game returns a game that is on offer.
func (c *Core) Game(id string) (Game, error) {
	var ids []string
	for _, g := range c.Offered() {
		if g.ID == id {
			return g, nil
		}
		ids = append(ids, g.ID)
	}
	return Game{}, unknown("game", protocol.Line(id, maxLabel), ids)
}
