package script

import (
	"fmt"
	"log/slog"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/script/binding"
)

var tones = map[string]protocol.Tone{"info": protocol.ToneInfo, "error": protocol.ToneError, "announcement": protocol.ToneAnnouncement}

func chatModule() module {
	tone := binding.Field{Name: "tone", Type: binding.OneOf(sortedKeys(tones)...), Optional: true, Doc: "`info` unless given."}
	return module{Name: "chat", Doc: "Server messages. Each is one line of plain text, cut at 1,024 bytes.", Functions: []function{{
		Name: "tell", Doc: "Sends a message to one player.", Params: fields{playerParam, textParam, tone}, Cost: 100,
		Run: func(r *instance, a args) (any, error) {
			return nil, r.host.core.Tell(player(a), tones[text(a, 2)], text(a, 1))
		},
	}, {
		Name: "tell_all", Doc: "Sends a message to every player.", Params: fields{textParam, tone}, Cost: sendCost,
		Run: func(r *instance, a args) (any, error) {
			r.host.core.TellAll(tones[text(a, 1)], text(a, 0))
			return nil, nil
		},
	}}}
}

func serverModule() module {
	info := binding.Record("dlmp.Server", "The server, as players see it.", nameParam, binding.Field{Name: "motd", Type: binding.String},
		binding.Field{Name: "players", Type: integerType}, binding.Field{Name: "max_players", Type: integerType})
	return module{Name: "server", Doc: "The server itself.", Functions: []function{{
		Name: "info", Doc: "Returns its name, its message of the day and how full it is.", Results: returns("server", info),
		Run: func(r *instance, _ args) (any, error) {
			s := r.host.core.Server()
			return map[string]any{"name": s.Name, "motd": s.MOTD, "players": s.Players, "max_players": s.MaxPlayers}, nil
		},
	}}}
}

func logModule() module {
	at := func(name string, level slog.Level) function {
		return function{
			Name: name, Doc: "Logs a line at this level.", Cost: 200,
			Params: fields{{Name: "message", Type: binding.String}, {Name: "details", Type: binding.Object, Optional: true, Doc: "Logged as keys and values."}},
			Run: func(r *instance, a args) (any, error) {
				details := binding.Get[map[string]any](a, 1)
				var attrs []any
				for _, key := range sortedKeys(details) {
					value := details[key]
					switch value.(type) {
					case bool, int64, float64:
					default:
						value = protocol.Line(fmt.Sprint(value), protocol.MaxText)
					}
					attrs = append(attrs, protocol.Line(key, protocol.MaxName), value)
				}
				r.log(r.host.options.LuaLog, level, text(a, 0), slog.Group("details", attrs[:min(len(attrs), 2*maxLogDetails)]...))
				return nil, nil
			},
		}
	}
	return module{Name: "log", Doc: "The server's log. `print` logs at the level info.", Functions: []function{
		at("debug", slog.LevelDebug), at("info", slog.LevelInfo), at("warn", slog.LevelWarn), at("error", slog.LevelError),
	}}
}

const maxLogDetails = 32
