package script

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"unicode/utf8"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/console"
	"dlmp/gameserver/facade"
	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/script/sandbox"
	"dlmp/gameserver/spelling"
)

// command is one that players type. It shares its description and parsing with the console's.
type command struct {
	console.Command
	owner   *instance
	handler *lua.LFunction
}

var (
	commandName = regexp.MustCompile(`^[\p{Ll}\p{Lo}\p{M}\p{N}_-]+$`) // a count here would copy the class, which took 1.5 MiB

	argType = binding.Record("dlmp.Argument", "An argument of a command.", nameParam,
		binding.Field{Name: "type", Optional: true, Doc: "`word` unless given. `text` takes the rest of the line; `player` takes an id or a name.",
			Type: binding.OneOf(string(console.Word), string(console.Text), string(console.Integer), string(console.Number), string(console.Player))},
		binding.Field{Name: "optional", Type: binding.Boolean, Optional: true})
	commandType = binding.Record("dlmp.Command", "Describes a command. Its parsing, usage line and permission check follow from this.",
		binding.Field{Name: "help", Type: binding.String, Doc: "What it does, in a line."},
		binding.Field{Name: "args", Type: binding.List(argType), Optional: true},
		binding.Field{Name: "permission", Type: binding.String, Optional: true})
)

func commandParams(handler string) fields {
	return fields{nameParam, {Name: "description", Type: commandType}, {Name: "handler", Type: binding.Callback(handler)}}
}

// describe reads the arguments (name, description, handler).
func (r *instance) describe(a args) (console.Command, error) {
	description := binding.Get[args](a, 1)
	c := console.Command{Name: text(a, 0), Summary: protocol.Line(text(description, 0), protocol.MaxLabel), Permission: text(description, 2)}
	if !commandName.MatchString(c.Name) || utf8.RuneCountInString(c.Name) > 40 {
		return c, errors.New("a command's name is up to 40 lower-case letters, digits, _ and -, with no slash")
	}
	for _, item := range binding.Get[[]any](description, 1) {
		arg, _ := item.(args)
		c.Args = append(c.Args, console.Arg{Name: text(arg, 0), Kind: cmp.Or(console.Kind(text(arg, 1)), console.Word), Optional: binding.Get[bool](arg, 2)})
	}
	return c, cmp.Or(console.CheckArgs(c.Args), r.keep(callback(a, 2)))
}

func commandsModule() module {
	listed := binding.Record("dlmp.CommandInfo", "A command as `dlmp.commands.list` gives it.", nameParam,
		binding.Field{Name: "usage", Type: binding.String}, binding.Field{Name: "help", Type: binding.String})
	return module{Name: "commands", Doc: "Commands that players type after a slash.", Functions: []function{{
		Name: "add", Doc: "Adds a command. The handler gets the player and then each argument; a string that it returns is sent as the answer.",
		Params: commandParams("fun(player: dlmp.Player, ...: any): string?"),
		Run: func(r *instance, a args) (any, error) {
			c, err := r.describe(a)
			if err != nil {
				return nil, err
			}
			if other := r.host.commands[c.Name]; other != nil {
				return nil, fmt.Errorf("%s already has the command /%s", other.owner.name, c.Name)
			}
			r.host.commands[c.Name] = &command{c, r, callback(a, 2)}
			return nil, nil
		},
	}, {
		Name: "list", Doc: "Returns the commands of all resources that a player may use, by name.", Cost: 200,
		Params: fields{playerParam}, Results: returns("commands", binding.List(listed)),
		Run: func(r *instance, a args) (any, error) {
			p, err := r.host.core.Player(player(a))
			var list []any
			for _, name := range r.host.commandsFor(p) {
				c := r.host.commands[name]
				list = append(list, map[string]any{"name": name, "usage": "/" + c.Usage(), "help": c.Summary})
			}
			return list, err
		},
	}}}
}

func (c *command) allows(p facade.Player) bool { return c.Permission == "" || p.May(c.Permission) }

func (h *Host) commandsFor(p facade.Player) []string {
	return slices.DeleteFunc(sortedKeys(h.commands), func(name string) bool { return !h.commands[name].allows(p) })
}

func (h *Host) runCommand(e facade.CommandGiven) {
	p, err := h.core.Player(e.Player)
	if err != nil {
		return
	}
	// The player may have left by the time that there is an answer.
	refuse := func(format string, args ...any) {
		_ = h.core.Tell(p.ID, protocol.ToneError, fmt.Sprintf(format, args...))
	}
	c := h.commands[e.Name]
	if c == nil || c.owner.phase != running {
		refuse("There is no command /%s%s.", e.Name, spelling.Suggest(e.Name, h.commandsFor(p)))
		return
	}
	if !c.allows(p) {
		refuse("You may not use /%s.", c.Name)
		return
	}
	words, err := console.Split(e.Rest, c.Args)
	var values []any
	if err == nil {
		values, err = console.Parse(h.core, c.Args, words)
	}
	if err != nil {
		refuse("/%s: %v. Usage: /%s", c.Name, err, c.Usage())
		return
	}
	c.owner.run(c.handler, func(results []lua.LValue, err error) {
		if err != nil {
			refuse("%s", excuse(err, "/"+c.Name+" went wrong on the server."))
		} else if answer := firstString(results); answer != "" {
			_ = h.core.Tell(p.ID, protocol.ToneInfo, answer)
		}
	}, append([]any{p.ID}, values...)...)
}

func firstString(results []lua.LValue) string {
	if len(results) > 0 && results[0].Type() == lua.LTString {
		return results[0].String()
	}
	return ""
}

func consoleModule() module {
	return module{Name: "console", Doc: "The operator's console.", Functions: []function{{
		Name: "add", Doc: "Adds a console command. The handler gets each argument. It returns the text to show and, if it likes, data for `--json`; " +
			"or nil and a problem. The permission is `console.NAME` unless given.",
		Params: commandParams("fun(...: any): string?, any"),
		Run: func(r *instance, a args) (any, error) {
			c, err := r.describe(a)
			if err != nil {
				return nil, err
			}
			c.Permission = cmp.Or(c.Permission, "console."+c.Name)
			c.Run = func(call console.Call) {
				if r.phase != running {
					call.Fail(fmt.Errorf("%s is %v", r.name, r.phase))
					return
				}
				r.run(callback(a, 2), func(results []lua.LValue, err error) { call.Reply(r.consoleResult(results, err)) }, call.Args...)
			}
			if err := r.host.console.Add(c); err != nil {
				return nil, err
			}
			r.consoleCommands = append(r.consoleCommands, c.Name)
			return nil, nil
		},
	}}}
}

func (r *instance) consoleResult(results []lua.LValue, err error) (console.Result, error) {
	result := console.Result{Text: firstString(results)}
	if errors.Is(err, sandbox.ErrCancelled) {
		return result, fmt.Errorf("%s was stopped or overran before it answered; see the log", r.name)
	}
	if len(results) < 2 {
		return result, err
	}
	if results[0] == lua.LNil && results[1] != lua.LNil {
		return result, errors.New(results[1].String())
	}
	result.Data, err = r.vm.Data(results[1])
	return result, err
}
