package luatest

import (
	"cmp"
	"fmt"
	"math"
	"slices"
	"strings"

	"dlmp/authsite/token"
	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/spelling"
	"dlmp/gameserver/world"
)

var (
	playerType  = binding.Whole[world.PlayerID](1, math.MaxUint32)
	playerParam = binding.Field{Name: "player", Type: playerType}

	accountType = binding.Record("dlmp.test.Account", "Who a scripted player or admin logs in as.",
		binding.Field{Name: "account", Type: binding.String, Optional: true, Doc: "`account-NAME` unless given."},
		binding.Field{Name: "owner", Type: binding.Boolean, Optional: true},
		binding.Field{Name: "permissions", Type: binding.List(binding.String), Optional: true},
		binding.Field{Name: "guest", Type: binding.Boolean, Optional: true},
		binding.Field{Name: "muted", Type: binding.String, Optional: true, Doc: "The reason of a mute with no end."})
)

// ofActor adapts a function whose first argument is a scripted player.
func ofActor(run func(*runner, *gameserver.Actor, args) (any, error)) func(*runner, args) (any, error) {
	return func(r *runner, a args) (any, error) {
		actor, err := r.actor(a, 0)
		if err != nil {
			return nil, err
		}
		return run(r, actor, a)
	}
}

func (r *runner) actor(a args, i int) (*gameserver.Actor, error) {
	if actor := r.actors[binding.Get[world.PlayerID](a, i)]; actor != nil {
		return actor, nil
	}
	return nil, fmt.Errorf("no player %v has joined in this case", a[i])
}

// qualified gives a name without a dot to the resource under test.
func (r *runner) qualified(name string) string {
	if strings.Contains(name, ".") {
		return name
	}
	return r.options.Resource + "." + name
}

func takeLines(actor *gameserver.Actor) string {
	lines := strings.Join(actor.Lines, "\n")
	actor.Lines = nil
	return lines
}

func playerFunctions() []function {
	lines := fields{{Name: "lines", Type: binding.String}}
	key := func(name, doc string, edges ...bool) function {
		return function{
			Name: name, Doc: doc, Params: fields{playerParam, {Name: "action", Type: binding.String, Doc: "Another resource's is `resource.action`."}},
			Run: ofActor(func(r *runner, actor *gameserver.Actor, a args) (any, error) {
				name := r.qualified(text(a, 1))
				if !slices.Contains(actor.Actions, name) {
					return nil, fmt.Errorf("there is no action %s%s", name, spelling.Suggest(name, actor.Actions))
				}
				for _, pressed := range edges {
					actor.Do(&protocol.Action{Name: name, Pressed: pressed})
				}
				return nil, nil
			}),
		}
	}
	return []function{{
		Name: "join", Doc: "Connects a player, logs it in and asks for a spawn. If the server refuses it, that is an error.",
		Params:  fields{{Name: "name", Type: binding.String}, {Name: "as", Type: accountType, Optional: true}},
		Results: fields{playerParam, {Name: "account", Type: binding.String}},
		Run:     (*runner).join,
	}, {
		Name: "quit", Doc: "Has a player leave.", Params: fields{playerParam},
		Run: ofActor(func(r *runner, actor *gameserver.Actor, _ args) (any, error) {
			actor.Quit()
			r.game.Settle()
			return nil, nil
		}),
	}, {
		Name: "say", Doc: "Has a player type a chat line or, with a slash, a command. Returns what the player then reads, as `read` does.",
		Params: fields{playerParam, {Name: "text", Type: binding.String}}, Results: lines,
		Run: ofActor(func(_ *runner, actor *gameserver.Actor, a args) (any, error) {
			actor.Lines = nil
			if line, isCommand := strings.CutPrefix(text(a, 1), "/"); isCommand {
				actor.Do(&protocol.Command{Line: line})
			} else {
				actor.Do(&protocol.Chat{Text: line})
			}
			return takeLines(actor), nil
		}),
	}, {
		Name: "read", Doc: "Returns the server messages and chat (as `name: text`) that a player has got since it last read or said anything, a line each.",
		Params: fields{playerParam}, Results: lines,
		Run: ofActor(func(_ *runner, actor *gameserver.Actor, _ args) (any, error) { return takeLines(actor), nil }),
	},
		key("press", "Has a player press and release the key of an action.", true, false),
		key("hold", "Has a player hold down the key of an action.", true),
		key("release", "Has a player let go of the key of an action.", false),
	}
}

func loginOf(name string, as args) token.Login {
	login := token.Login{Name: name, Account: "account-" + name}
	if as != nil {
		login.Account, login.Owner = cmp.Or(text(as, 0), login.Account), binding.Get[bool](as, 1)
		if login.Guest = binding.Get[bool](as, 3); as[4] != nil {
			login.Mute = &token.Mute{Reason: text(as, 4)}
		}
		permissions := binding.Get[[]any](as, 2)
		for i := range permissions {
			login.Permissions = append(login.Permissions, text(permissions, i))
		}
	}
	return login
}

func (r *runner) join(a args) (any, error) {
	login := loginOf(text(a, 0), binding.Get[args](a, 1))
	actor := r.game.Join(login)
	if actor.Ended != nil && !actor.Admitted {
		return nil, fmt.Errorf("the server refused %s: %s", login.Name, actor.Ended.Reason)
	}
	r.actors[actor.ID] = actor
	return binding.Values{actor.ID, login.Account}, nil
}
