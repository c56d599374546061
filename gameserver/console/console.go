// Package console runs operators' commands against the facade. It knows no socket: the terminal, `dlmp console`
// and the admin panel are thin callers. One [Command] gives parsing, help, completion and the permission check.
//
// A [Console] belongs to the step's goroutine. It imports facade and what lies beneath that, and nothing of script.
package console

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"dlmp/gameserver/facade"
	"dlmp/gameserver/spelling"
)

// Caller is who gives a command.
type Caller struct {
	Name        string
	Account     string // empty for the operator
	Owner       bool   // holds every permission
	Permissions []string
}

// May reports whether the caller holds a permission. Everyone holds the empty one.
func (c Caller) May(permission string) bool {
	return c.Owner || permission == "" || slices.Contains(c.Permissions, permission)
}

// Command describes a command.
type Command struct {
	Name       string
	Summary    string
	Args       []Arg
	Permission string
	Run        func(Call)
}

// Usage returns the command as it is typed, such as "kick PLAYER [REASON...]".
func (c Command) Usage() string {
	words := []string{c.Name}
	for _, arg := range c.Args {
		words = append(words, arg.usage())
	}
	return strings.Join(words, " ")
}

// Console is a table of commands.
type Console struct {
	core     *facade.Core
	commands map[string]Command
}

// New returns a console with the commands about players and the world.
func New(core *facade.Core) *Console {
	c := &Console{core: core, commands: map[string]Command{}}
	for _, command := range slices.Concat(c.builtIn(), c.lifeCommands(), c.vehicleCommands(), c.skyCommands(), c.gameCommands(), c.voiceCommands()) {
		c.commands[command.Name] = command
	}
	return c
}

// Add registers a command.
func (c *Console) Add(command Command) error {
	if _, taken := c.commands[command.Name]; taken {
		return fmt.Errorf("there is already a console command %q", command.Name)
	}
	if err := CheckArgs(command.Args); err != nil {
		return err
	}
	c.commands[command.Name] = command
	return nil
}

// Remove takes a command away.
func (c *Console) Remove(name string) { delete(c.commands, name) }

// PermissionOf returns what a command needs.
func (c *Console) PermissionOf(name string) string { return c.commands[name].Permission }

// RunLine runs a command as a person typed it.
func (c *Console) RunLine(caller Caller, line string, reply Reply) {
	name, rest, _ := strings.Cut(strings.TrimSpace(line), " ")
	words, err := Split(rest, c.commands[strings.ToLower(name)].Args)
	if err != nil {
		reply(Result{}, err)
		return
	}
	c.Run(caller, name, words, reply)
}

// Run runs a command whose arguments are already split.
func (c *Console) Run(caller Caller, name string, words []string, reply Reply) {
	command, err := c.find(caller, name)
	if err != nil {
		reply(Result{}, err)
		return
	}
	args, err := Parse(c.core, command.Args, words)
	if err != nil {
		reply(Result{}, fmt.Errorf("%w; usage: %s", err, command.Usage()))
		return
	}
	command.Run(Call{Caller: caller, Args: args, Reply: reply})
}

func (c *Console) find(caller Caller, name string) (Command, error) {
	command, ok := c.commands[strings.ToLower(name)]
	switch {
	case name == "":
		return Command{}, errors.New("give a command; help lists them")
	case !ok:
		return Command{}, fmt.Errorf("unknown command %q%s; help lists them", name, spelling.Suggest(name, c.names(caller)))
	case !caller.May(command.Permission):
		return Command{}, fmt.Errorf("%s needs the permission %s", command.Name, command.Permission)
	}
	return command, nil
}

func (c *Console) names(caller Caller) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(c.commands)), func(name string) bool {
		return !caller.May(c.commands[name].Permission)
	})
}

// Complete returns the whole lines that a half-typed one may become.
func (c *Console) Complete(caller Caller, line string) []string {
	cut := strings.LastIndexByte(line, ' ') + 1
	head, partial := line[:cut], strings.ToLower(strings.TrimPrefix(line[cut:], `"`))
	choices := c.names(caller)
	if name, rest, found := strings.Cut(strings.TrimLeft(head, " "), " "); found {
		command, err := c.find(caller, name)
		before, _ := Split(rest, nil)
		if err != nil || len(before) >= len(command.Args) {
			return nil
		}
		choices = command.Args[len(before)].choices(c.core)
	}
	var lines []string
	for _, choice := range choices {
		if strings.HasPrefix(strings.ToLower(choice), partial) {
			lines = append(lines, head+quote(choice)+" ")
		}
	}
	return lines
}
