package script

import (
	"maps"
	"math"
	"slices"
	"strings"

	lua "github.com/yuin/gopher-lua"

	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/world"
)

// The SDK is described once, in the sdk_*.go files. The bindings, their errors, the editor stubs and docs/sdk.md all follow from it.
type (
	module   = binding.Module[*instance]
	function = binding.Function[*instance]
	fields   = []binding.Field
	args     = binding.Args
)

// sdk is filled in by init, because its functions reach the code that installs it.
var sdk []module

func init() {
	sdk = []module{
		rootModule(), eventsModule(), timersModule(), timeModule(), playersModule(),
		weaponsModule(), vehiclesModule(), pickupsModule(), zonesModule(), markersModule(), worldModule(), skyModule(), mapsModule(), gamesModule(), editorModule(), matchModule(),
		chatModule(), voiceModule(), rankedModule(), commandsModule(),
		actionsModule(), viewsModule(), pagesModule(), dbModule(), jsonModule(), logModule(), serverModule(), consoleModule(), authModule(),
	}
}

// sendCost is the cost in instructions of a call that sends a player a reliable message. It keeps a script
// that loops by mistake from overflowing the player's lane before its own budget ends it.
const sendCost = 500

var (
	playerType  = binding.Named("dlmp.Player", "A player's id. It is never reused while the server runs; store the account instead.", binding.Whole[world.PlayerID](1, math.MaxUint32))
	playerParam = binding.Field{Name: "player", Type: playerType}
	textParam   = binding.Field{Name: "text", Type: binding.String}
	nameParam   = binding.Field{Name: "name", Type: binding.String}
	viewParam   = binding.Field{Name: "view", Type: binding.String, Doc: "As named in the manifest."}
	integerType = binding.Whole[int64](-1<<53, 1<<53)
)

func returns(name string, t binding.Type) fields { return fields{{Name: name, Type: t}} }

func maybe(name string, t binding.Type) fields { return fields{{Name: name, Type: t, Optional: true}} }

func player(a args) world.PlayerID { return binding.Get[world.PlayerID](a, 0) }

func text(a args, i int) string { return binding.Get[string](a, i) }

func callback(a args, i int) *lua.LFunction { return binding.Get[*lua.LFunction](a, i) }

func sortedKeys[V any](m map[string]V) []string { return slices.Sorted(maps.Keys(m)) }

// Stubs returns the LuaLS definitions of the SDK.
func Stubs() string { return binding.Stubs(sdk) }

// Reference returns the text of docs/sdk.md.
func Reference() string {
	var page strings.Builder
	page.WriteString("# Lua SDK\n\n<!-- Generated from the description that the bindings use: `make generate`. -->\n\n" +
		"Every resource has the global `dlmp`. A wrong argument or a stale id raises an error that names file and line.\n" +
		"A function marked **Waits** pauses the handler that calls it while the server runs on, so a player may have left when it returns.\n" +
		"[Resources](resources.md) explains how the parts fit, and [Lua](lua.md) the dialect.\n\n## Events\n\n" +
		"A handler refuses a refusable event by returning `false`. So does one that errs, overruns or tries to wait, or whose resource is restarting.\n" +
		"A resource that has been stopped has no say. By the time that any other event is handled, more may have happened:\n" +
		"its player is still known, but may be dead, and its vehicle may be gone.\n\n" +
		"| Event | Handler's arguments | When |\n|---|---|---|\n")
	for _, e := range coreEvents {
		var names []string
		for _, param := range e.params {
			names = append(names, param.Name)
		}
		page.WriteString("| `" + e.name + "` | " + strings.Join(names, ", ") + " | " + e.doc + " |\n")
	}
	return page.String() + binding.Reference(sdk)
}
