package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"log/slog"
	"time"

	"dlmp/cmd/app/config"
	"dlmp/gameserver"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/script/sandbox"
)

// maxLuaTime is how much simulated time a file's timers get.
const maxLuaTime = 10 * time.Minute

type luaCommand struct {
	File string `arg:"" help:"The file. It has the SDK and an empty game, and its timers run on a stepped clock."`
}

func (c luaCommand) Run(ctx context.Context, in *invocation) error {
	cfg, err := config.Load(in.dir, in.Environ)
	if err != nil {
		return err
	}
	def, err := resource.FromFile(c.File)
	if err != nil {
		return err
	}
	var fault error
	output := []string{}
	game := rules(cfg, in.catalog(cfg), slog.New(slog.DiscardHandler))
	game.Scripts.LuaLog = slog.New(slog.NewTextHandler(in.Stderr, &slog.HandlerOptions{Level: slog.LevelDebug}))
	game.Scripts.Epoch = time.Now()
	game.Scripts.OnError = func(_ string, err error) { fault = cmp.Or(fault, err) }
	game.Scripts.Print = func(line string) {
		if in.json {
			output = append(output, line)
		} else {
			fmt.Fprintln(in.Stdout, line)
		}
	}
	r := gameserver.NewRehearsal(game, cfg.Game.TickRate)
	err = r.Await(func(done func(error)) { r.Host.StartLoaded(def, done) })
	for cmp.Or(err, fault, ctx.Err()) == nil && r.Host.Busy() {
		if r.Advance(time.Nanosecond); r.Core.Now() > maxLuaTime {
			err = fmt.Errorf("%s: its timers were still running after %v of simulated time", c.File, maxLuaTime)
		}
	}
	closing := r.Close()
	if err = cmp.Or(err, fault, ctx.Err(), closing); err == nil {
		in.print("", map[string]any{"output": output})
		return nil
	}
	in.print("", map[string]any{"output": output, "error": err.Error()})
	if inLua, ok := errors.AsType[*sandbox.Error](err); ok && inLua.Traceback != "" {
		return fmt.Errorf("%w\n%s", err, inLua.Traceback)
	}
	return err
}
