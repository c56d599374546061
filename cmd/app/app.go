// Package app is the dlmp command. Authors who compile their own views in build a binary around it:
//
//	func main() {
//		app.Main(app.Options{Components: views.Components{"arena.Board": views.Typed(arena.Board)}})
//	}
//
// It wires the game server and the site together. The packages beneath it may change between releases.
package app

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"os/signal"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"github.com/alecthomas/kong"

	"dlmp/authsite/database"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/script/resource"
	"dlmp/resources"
	"dlmp/views"
)

// Options extend the command. The zero value is dlmp as it ships.
type Options struct {
	// Components are compiled views that manifests may name, beside the bundled ones.
	Components views.Components

	bundled fs.FS // stands in for the embedded resources, for tests of an upgrade
}

// Process is what a command sees of its surroundings. Args leaves out the program's name.
type Process struct {
	Args, Environ  []string
	Stdin          io.Reader // nil is empty
	Stdout, Stderr io.Writer

	releaseSignals func()
}

// Main runs the process's command line and exits. An interrupt ends the command gracefully, and a second one at once.
func Main(o Options) {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	context.AfterFunc(ctx, stop)
	os.Exit(Run(ctx, o, Process{Args: os.Args[1:], Environ: os.Environ(), Stdin: os.Stdin, Stdout: os.Stdout, Stderr: os.Stderr, releaseSignals: stop}))
}

type commandLine struct {
	Dir     string      `default:"." placeholder:"DIR" help:"The server's directory, which holds server.toml, resources/ and data/."`
	JSON    bool        `help:"Print one JSON value on standard output."`
	Version versionFlag `help:"Print the version."`

	Serve   serveCommand   `cmd:"" help:"Run the game server and its site. Fills an empty directory with a working server."`
	Game    gameCommand    `cmd:"" help:"Run only the game server, linked to the site that site.url names."`
	Site    siteCommand    `cmd:"" help:"Run only the site, for one game server or several."`
	Match   matchCommand   `cmd:"" help:"Run a role of ranked matchmaking: api, matcher, allocator, maintenance or all."`
	Admin   adminCommand   `cmd:"" help:"Look after the site from the shell, whether or not it is running."`
	Backup  backupCommand  `cmd:"" help:"Write one archive of the configuration, resources, keys and databases, whether or not the server is running."`
	Restore restoreCommand `cmd:"" help:"Check a backup, and put it in place of a stopped server or into an empty directory."`
	Check   checkCommand   `cmd:"" help:"Validate the configuration, manifests, scripts, templates and maps. Starts no server, and changes nothing."`
	Console consoleCommand `cmd:"" help:"Give the running server a command or, with none, open its console."`
	Bots    botsCommand    `cmd:"" help:"Play the running server with real clients, and report what they saw."`

	New     newCommand     `cmd:"" group:"Writing resources" help:"Write a working resource, with a view, a migration and a test."`
	Test    testCommand    `cmd:"" group:"Writing resources" help:"Run a resource's Lua tests against the real core."`
	Preview previewCommand `cmd:"" group:"Writing resources" help:"Show views in a browser with sample state, and no game server."`
	Lua     luaCommand     `cmd:"" group:"Writing resources" help:"Run one Lua file in the resource sandbox."`
	Stubs   stubsCommand   `cmd:"" group:"Writing resources" help:"Write this version's SDK definitions for the Lua language server."`

	Import importCommand `cmd:"" group:"Converting maps" help:"Make a map from an MTA race map or a run.json."`
	Export exportCommand `cmd:"" group:"Converting maps" help:"Write a map's games to a run.json."`
}

// invocation is one run of a command.
type invocation struct {
	Options
	Process
	dir     string
	json    bool
	printed bool // the one JSON value
}

// exit is how kong's help and version leave [Run].
type exit int

// Run runs a command line until it is done or ctx ends, and returns its exit code: 0, 1 for a failure, or 2 for a wrong use.
func Run(ctx context.Context, o Options, p Process) (code int) {
	defer func() {
		switch r := recover().(type) {
		case nil:
		case exit:
			code = int(r)
		default:
			panic(r)
		}
	}()
	if len(p.Args) == 0 {
		p.Args = []string{"--help"}
	}
	if p.Stdin == nil {
		p.Stdin = strings.NewReader("")
	}
	in := &invocation{Options: o, Process: p, json: slices.Contains(p.Args, "--json")}
	var line commandLine
	parsed, err := in.parser(ctx, &line).Parse(withConsoleWordsLast(withWordsAsFlags(p.Args)))
	if err != nil {
		in.fail(fmt.Errorf("%w (see %s)", err, helpFor(err)))
		return 2
	}
	in.dir, in.json = line.Dir, line.JSON
	if err := parsed.Run(); err != nil {
		if errors.Is(err, datadir.ErrNoServer) {
			err = fmt.Errorf("%w; %s", err, in.startAdvice())
		}
		if datadir.IsFull(err) || database.IsFull(err) {
			err = fmt.Errorf("%w; the disk is full, so make room and try again", err)
		}
		in.fail(err)
		return 1
	}
	return 0
}

func (in *invocation) parser(ctx context.Context, into *commandLine) *kong.Kong {
	return kong.Must(into, kong.Name("dlmp"), kong.Description("Downlink: a multiplayer game server that you extend with Lua and HTML."),
		kong.Writers(in.Stdout, in.Stderr), kong.Exit(func(code int) { panic(exit(code)) }),
		kong.Help(printHelp), kong.ConfigureHelp(kong.HelpOptions{Compact: true}), kong.Bind(in), kong.BindTo(ctx, (*context.Context)(nil)))
}

func (in *invocation) fail(err error) {
	if in.json && !in.printed {
		in.print("", map[string]string{"error": err.Error()})
	}
	fmt.Fprintln(in.Stderr, "dlmp:", err)
}

// print writes a command's result: the text, or with --json the data.
func (in *invocation) print(text string, data any) {
	if in.json {
		in.printed = true
		encoder := json.NewEncoder(in.Stdout)
		encoder.SetEscapeHTML(false)
		_ = encoder.Encode(data) // there is nowhere to report a failure to write
	} else if text != "" {
		fmt.Fprintln(in.Stdout, text)
	}
}

// printWarned adds warnings to both forms of a result.
func (in *invocation) printWarned(text string, warnings []string, report map[string]any) {
	report["warnings"] = append([]string{}, warnings...)
	in.print(strings.Join(append([]string{text}, warnings...), "\nWarning: "), report)
}

func (in *invocation) catalog(cfg config.Config) *resource.Catalog {
	components := resources.Components()
	maps.Copy(components, in.Components)
	return &resource.Catalog{
		Dir: filepath.Join(in.dir, "resources"), Bundled: cmp.Or(in.bundled, resources.Files()), Components: components, Settings: cfg.Settings,
		SettingError: func(name, key string, err error) error { return cfg.Errorf([]string{"settings", name, key}, "%w", err) },
	}
}

// needDirectory is for a command that only reads, to which a mistyped --dir would look like a server with the defaults.
func (in *invocation) needDirectory() error {
	if info, err := os.Stat(in.dir); err != nil || !info.IsDir() {
		return fmt.Errorf("there is no directory %s", in.dir)
	}
	return nil
}
