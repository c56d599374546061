package app

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/alecthomas/kong"
)

// example is a command line after "dlmp", and what it does.
type example struct{ line, does string }

// examples end the help of each command. A group of commands shows the first of each member's.
var examples = map[string][]example{
	"": {
		{"serve --dir myserver", "Make a server and run it. Open the links that it prints."},
		{"bots --dir myserver --scenario fight", "From a second terminal, give it some opponents."},
		{"help backup", "Explain one command."},
	},
	"serve": {
		{"serve --dir myserver", "Make the server if it is new, and run it at https://localhost:8443."},
		{"serve --lan", "Run this directory's server for friends on the same network."},
		{"serve --dev", "Put each saved file of a resource into the game at once."},
	},
	"game": {
		{"game --dir arena", "Run a game server whose server.toml has site.url and site.enrolment_token."},
		{"game --agones", "In a Pod of an Agones fleet, host one ranked match."},
	},
	"site":              {{"site --dir site", `Run accounts and the admin panel. "dlmp admin enrol" lets a game server join.`}},
	"match all":         {{"match all --local", "Run ranked play on this machine, with no Kubernetes."}, {"match all", "Run the four roles, and take servers from Agones."}},
	"match api":         {{"match api --dir ranked", "Serve matchmaking.api_url on web.listen."}},
	"match matcher":     {{"match matcher --dir ranked", "Match the tickets of every playlist."}},
	"match allocator":   {{"match allocator --dir ranked", "Allocate in each region that has a kubernetes_url."}},
	"match maintenance": {{"match maintenance --dir ranked", "Rate finished matches, and end overdue ones."}},
	"admin owners":      {{"admin owners --json", "List the owners and their kinds of credential, as JSON."}},
	"admin recover":     {{"admin recover", "Get the only owner back in."}, {"admin recover Ada", "Get one of several back in."}},
	"admin promote":     {{"admin promote Ada", "Make Ada, who has registered, an owner."}},
	"admin ban":         {{"admin ban Ada Wall hacks --duration 7d", "Ban Ada and her devices for a week."}, {"admin ban Ada Spam --address", "Ban her for good, and her last address too."}},
	"admin unban":       {{"admin unban Ada", "Lift all of Ada's bans."}, {"admin unban B7KD-2XQM", "Lift one ban, which may be of a range."}},
	"admin enrol":       {{"admin enrol --dir site", "Print the lines for a new game server's server.toml."}},
	"admin rotate-keys": {{"admin rotate-keys", "Publish a new key, which signs two minutes later."}},
	"backup":            {{"backup nightly.tar.gz --dir myserver", "Back the server up while people play."}},
	"restore": {
		{"restore nightly.tar.gz --verify", "Check a backup, and change nothing."},
		{"restore nightly.tar.gz --dir new", "Make the same server in an empty directory."},
		{"restore nightly.tar.gz --replace", "Put it in place of this directory's stopped server."},
	},
	"check": {{"check --dir myserver", "Name each fault with its file and line."}, {"check --json", "The same for a script. It exits with 1 if there is a fault."}},
	"console": {
		{"console", "Open a prompt, where Tab completes."},
		{"console help", "List the running server's commands."},
		{"console kick Ada Please be kind", "Run one of them."},
		{"console --json players", "List who is online, as a JSON array."},
	},
	"bots": {
		{"bots --scenario fight --count 3 --duration 30m", "Get opponents for the deathmatch."},
		{"bots --scenario crowd --count 100 --transport udp --json", "Measure the traffic of a crowd."},
	},
	"new": {
		{"new guestbook", "Write resources/guestbook."},
		{"new chat --from chat", "Replace the bundled chat with a copy that you can change."},
	},
	"test": {
		{"test guestbook", "Run resources/guestbook/tests/*_test.lua."},
		{"test shop --only buy", `Run those cases of the bundled shop that have "buy" in their names.`},
	},
	"preview": {{"preview shop", "Print a link that shows the shop's views."}, {"preview --listen 127.0.0.1:8090", "Show every resource's, at a fixed port."}},
	"lua":     {{"lua try.lua", "Run the file and its timers, and show what it prints."}},
	"stubs":   {{"stubs", "After an upgrade, bring resources/.sdk/dlmp.lua up to date."}},
	"import": {
		{"import race.map -o race.json --road", "Convert an MTA race, and lay a road to drive it on."},
		{"import run.json -o town.json", "Make a map of a run.json's games."},
	},
	"export": {{"export town.json -o run.json", "Write the map's games, and keep the rest of run.json."}},
}

// commandName is the words that choose a command, such as "admin recover", or "" for dlmp itself.
func commandName(node *kong.Node) string {
	if node == nil || node.Parent == nil {
		return ""
	}
	return strings.TrimSpace(commandName(node.Parent) + " " + node.Name)
}

func examplesOf(node *kong.Node) []example {
	if own := examples[commandName(node)]; own != nil || node == nil {
		return own
	}
	var firsts []example
	for _, member := range node.Children {
		firsts = append(firsts, examplesOf(member)[0])
	}
	return firsts
}

func printHelp(options kong.HelpOptions, parsed *kong.Context) error {
	if err := kong.DefaultHelpPrinter(options, parsed); err != nil {
		return err
	}
	text := []byte("\nExamples:\n")
	for _, e := range examplesOf(parsed.Selected()) {
		text = fmt.Appendf(text, "  dlmp %s\n      %s\n", e.line, e.does)
	}
	_, err := parsed.Stdout.Write(text)
	return err
}

// helpFor returns the command line that explains a wrong use.
func helpFor(err error) string {
	if wrong, ok := errors.AsType[*kong.ParseError](err); ok && wrong.Context != nil {
		return strings.TrimSpace("dlmp help " + commandName(wrong.Context.Selected()))
	}
	return "dlmp help"
}

// withWordsAsFlags turns "help" or "version" in the command's place into the flag.
func withWordsAsFlags(args []string) []string {
	for i := 0; i < len(args); i++ {
		switch {
		case args[i] == "help", args[i] == "version":
			return slices.Concat(args[:i], []string{"--" + args[i]}, args[i+1:])
		case args[i] == "--dir":
			i++
		case !strings.HasPrefix(args[i], "-"):
			return args
		}
	}
	return args
}
