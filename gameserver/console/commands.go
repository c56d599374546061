package console

import (
	"cmp"
	"fmt"
	"time"

	"dlmp/authsite/link"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/world"
)

func (c *Console) builtIn() []Command {
	return []Command{{
		Name: "help", Summary: "List the commands, or explain one.",
		Args: []Arg{{Name: "command", Kind: Word, Optional: true, Choices: func() []string { return c.names(Caller{Owner: true}) }}},
		Run:  c.help,
	}, {
		Name: "status", Summary: "Show the server's name, players and uptime.", Permission: link.PlayersView,
		Run: func(call Call) {
			s := c.core.Server()
			text := fmt.Sprintf("%s: %d of %d players, up %v", s.Name, s.Players, s.MaxPlayers, c.core.Now().Truncate(time.Second))
			call.Reply(Result{Text: text, Data: map[string]any{
				"name": s.Name, "players": s.Players, "max_players": s.MaxPlayers, "uptime_seconds": int64(c.core.Now().Seconds()),
			}}, nil)
		},
	}, {
		Name: "players", Summary: "List the players who are online.", Permission: link.PlayersView,
		Run: c.players,
	}, {
		Name: "say", Summary: "Announce something to every player.", Permission: link.ServerAnnounce,
		Args: []Arg{{Name: "message", Kind: Text}},
		Run: func(call Call) {
			c.core.TellAll(protocol.ToneAnnouncement, Value[string](call, 0))
			call.Done("Announced to %d online.", c.core.Server().Players)
		},
	}, {
		Name: "kick", Summary: "Disconnect a player, who is shown the reason.", Permission: link.PlayersKick,
		Args: []Arg{{Name: "player", Kind: Player}, {Name: "reason", Kind: Text, Optional: true}},
		Run: func(call Call) {
			id := Value[world.PlayerID](call, 0)
			p, _ := c.core.Player(id) // parsing found it online
			if err := call.Caller.checkOutranks(p); err != nil {
				call.Fail(err)
				return
			}
			if err := c.core.Kick(id, Value[string](call, 1)); err != nil {
				call.Fail(err)
				return
			}
			call.Done("Kicked %s.", p.Name)
		},
	}}
}

func (c *Console) help(call Call) {
	names := c.names(call.Caller)
	if name := Value[string](call, 0); name != "" {
		command, err := c.find(call.Caller, name)
		if err != nil {
			call.Fail(err)
			return
		}
		names = []string{command.Name}
	}
	var (
		rows [][]any
		data []map[string]string
	)
	for _, name := range names {
		command := c.commands[name]
		rows = append(rows, []any{command.Usage(), command.Summary})
		data = append(data, map[string]string{"name": name, "usage": command.Usage(), "summary": command.Summary, "permission": command.Permission})
	}
	call.Reply(Result{Text: Table(rows), Data: data}, nil)
}

type playerRow struct {
	ID       world.PlayerID `json:"id"`
	Name     string         `json:"name"`
	Account  string         `json:"account"`
	Address  string         `json:"address"`
	Bot      bool           `json:"bot"`
	PingMS   int64          `json:"ping_ms"`
	Carrier  string         `json:"carrier"`
	Spawned  bool           `json:"spawned"`
	Scope    world.Scope    `json:"scope"`
	Position *world.Vec     `json:"position"`
	Alive    bool           `json:"alive"`
	Health   int            `json:"health"`
	Armour   int            `json:"armour"`
	Frozen   bool           `json:"frozen"`
	Weapon   string         `json:"weapon"`
	Vehicle  world.EntityID `json:"vehicle"` // 0 on foot
	Seat     int            `json:"seat"`    // 1 drives, and 0 is on foot
}

func (c *Console) players(call Call) {
	rows, data := [][]any{{"ID", "NAME", "PING", "CARRIER", "ADDRESS", "SCOPE", "POSITION", "LIFE", "SEAT"}}, []playerRow{}
	for _, id := range c.core.Online() {
		p, _ := c.core.Player(id)
		if !call.Caller.May(link.PlayersAddresses) {
			p.Address = ""
		}
		row := playerRow{
			ID: id, Name: p.Name, Account: p.Account, Address: p.Address, Bot: p.Bot, PingMS: p.Ping.Milliseconds(), Carrier: p.Carrier, Spawned: p.Spawned, Scope: p.Scope,
			Alive: p.Alive, Health: p.Health, Armour: p.Armour, Frozen: p.Frozen, Weapon: p.Weapon, Vehicle: p.Vehicle,
		}
		where, seat := "not spawned", "-"
		if p.Spawned {
			row.Position = &p.Pose.Position
			where = fmt.Sprintf("%.1f", p.Pose.Position)
		}
		if v, err := c.core.Vehicle(p.Vehicle); err == nil {
			row.Seat = p.Seat + 1
			seat = fmt.Sprintf("%d of %s %d", row.Seat, v.Model.Name, v.ID)
		}
		rows = append(rows, []any{id, p.Name, fmt.Sprintf("%d ms", row.PingMS), cmp.Or(p.Carrier, "-"), cmp.Or(p.Address, "hidden"), p.Scope, where, lifeOf(p), seat})
		data = append(data, row)
	}
	call.list(rows, data, "Nobody is online.")
}

func lifeOf(p facade.Player) string {
	switch {
	case !p.Spawned:
		return "-"
	case !p.Alive:
		return "dead"
	}
	life := fmt.Sprintf("%d health", p.Health)
	if p.Armour > 0 {
		life += fmt.Sprintf(", %d armour", p.Armour)
	}
	if p.Frozen {
		life += ", frozen"
	}
	return life
}
