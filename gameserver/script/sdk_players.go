package script

import (
	"cmp"
	"slices"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

var muteType = binding.Record("dlmp.Mute", "Why a player may not speak, and until when.",
	binding.Field{Name: "reason", Type: binding.String},
	binding.Field{Name: "ends_at", Type: binding.Number, Optional: true, Doc: "Seconds since 1970, by the site's clock. Nil for a mute with no end."})

// fact describes a function that reads one thing about a player.
func fact(name, doc string, result fields, read func(facade.Player) any) function {
	return function{Name: name, Doc: doc, Params: fields{playerParam}, Results: result, Run: func(r *instance, a args) (any, error) {
		p, err := r.host.core.Player(player(a))
		return read(p), err
	}}
}

func playersModule() module {
	return module{
		Name: "players", Doc: "Players who have been admitted.",
		Functions: slices.Concat(identityFunctions(), bodyFacts(), lifeFunctions(), placeFunctions()),
	}
}

// identityFunctions are those about who is online and what they may do.
func identityFunctions() []function {
	return []function{{
		Name: "all", Doc: "Returns who is online, in the order of their ids.", Results: returns("players", binding.List(playerType)),
		Run: func(r *instance, _ args) (any, error) { return r.host.core.Online(), nil },
	}, {
		Name: "is_online", Doc: "Says whether a player is still here. Ask after any wait.", Params: fields{playerParam}, Results: returns("online", binding.Boolean),
		Run: func(r *instance, a args) (any, error) { return r.host.core.IsOnline(player(a)), nil },
	}, {
		Name: "find", Doc: "Returns the player with an id, or with a whole name in any case.", Params: fields{textParam}, Results: maybe("player", playerType), Cost: 2000,
		Run: func(r *instance, a args) (any, error) {
			id, err := r.host.core.Find(text(a, 0))
			return orNil(id, err == nil), nil
		},
	}, {
		Name: "by_account", Doc: "Returns the player who is online with an account.",
		Params: fields{{Name: "account", Type: binding.String}}, Results: maybe("player", playerType),
		Run: func(r *instance, a args) (any, error) { return orNil(r.host.core.ByAccount(text(a, 0))), nil },
	},
		fact("name", "Returns the name, which is text of the player's choosing.", returns("name", binding.String), func(p facade.Player) any { return p.Name }),
		fact("account", "Returns the account's permanent id. This is what to store.", returns("account", binding.String), func(p facade.Player) any { return p.Account }),
		fact("ping", "Returns the round trip in milliseconds.", returns("ping", integerType), func(p facade.Player) any { return p.Ping.Milliseconds() }),
		fact("is_bot", "Says whether the account calls itself a bot.", returns("bot", binding.Boolean), func(p facade.Player) any { return p.Bot }),
		fact("is_guest", "Says whether the account's only credential is a device.", returns("guest", binding.Boolean), func(p facade.Player) any { return p.Guest }),
		fact("is_owner", "Says whether the account is an owner of the site.", returns("owner", binding.Boolean), func(p facade.Player) any { return p.Owner }),
		fact("permissions", "Returns the permissions that the player's roles give, sorted. To check one use `may`, which also knows owners.",
			returns("permissions", binding.List(binding.String)), func(p facade.Player) any { return p.Permissions }),
		fact("is_muted", "Says whether staff have muted the player. The core refuses their chat and voice; ask before you show others any other text of theirs.",
			returns("muted", binding.Boolean), func(p facade.Player) any { return p.Mute != nil }),
		fact("mute_info", "Returns the player's mute, or nil.", maybe("mute", muteType), muteInfo),
		{
			Name: "may", Doc: "Says whether the player holds a permission. An owner holds them all.",
			Params: fields{playerParam, {Name: "permission", Type: binding.String}}, Results: returns("allowed", binding.Boolean),
			Run: func(r *instance, a args) (any, error) {
				p, err := r.host.core.Player(player(a))
				return p.May(text(a, 1)), err
			},
		}, {
			Name: "outranks", Doc: "Says whether the player may act against another, by the admin panel's rule: " +
				"an owner outranks everyone, and anyone else must hold all of the other's permissions, and more. " +
				"Permissions that the other cannot use for want of a second factor count too.",
			Params: fields{playerParam, {Name: "other", Type: playerType}}, Results: returns("outranks", binding.Boolean),
			Run: func(r *instance, a args) (any, error) {
				p, err := r.host.core.Player(player(a))
				other, otherErr := r.host.core.Player(binding.Get[world.PlayerID](a, 1))
				return p.Outranks(other.Standing), cmp.Or(err, otherErr)
			},
		}, {
			Name: "kick", Doc: "Disconnects the player, who is shown the reason.", Params: fields{playerParam, {Name: "reason", Type: binding.String, Optional: true}},
			Run: func(r *instance, a args) (any, error) { return nil, r.host.core.Kick(player(a), text(a, 1)) },
		}}
}

func muteInfo(p facade.Player) any {
	if p.Mute == nil {
		return nil
	}
	return map[string]any{"reason": p.Mute.Reason, "ends_at": orNil(float64(p.Mute.Until.UnixMilli())/1000, !p.Mute.Until.IsZero())}
}
