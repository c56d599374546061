package app

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"strings"
	"time"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/savedmaps"
	"dlmp/gameserver"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
)

// checkByTrial finds what only a run of the scripts shows, such as a setting that one refuses or a command that two claim.
// The trial is always on SQLite, so for a server on PostgreSQL its findings are only warnings.
func checkByTrial(ctx context.Context, dir string, cfg config.Config, catalog *resource.Catalog) (warnings []string, faults []error) {
	backend := storage.SQLite
	if cfg.Storage.PostgresURL != "" {
		backend = storage.Postgres
	}
	plan := slices.DeleteFunc(catalog.Plan(cfg.Game.Resources, nil), func(e resource.Entry) bool { return e.Err != nil })
	warnings = sharedKeys(plan)

	game, end, err := newTrial(ctx, dir, cfg, catalog)
	if err != nil {
		return append(warnings, "The scripts were not run, for lack of a temporary database: "+err.Error()), nil
	}
	defer end()
	started := map[string]bool{}
	for _, entry := range plan {
		def := entry.Resource
		has := func(b storage.Backend) bool { return len(def.Migrations) == 0 || len(def.Migrations[b]) > 0 }
		if !has(backend) {
			faults = append(faults, fmt.Errorf("%s has no migrations/%s, and that is the database which this server uses", def.Name, backend))
			continue
		}
		if !has(storage.SQLite) || slices.ContainsFunc(def.Depends, func(name string) bool { return !started[name] }) {
			continue
		}
		switch err := game.Await(func(done func(error)) { game.Host.StartLoaded(def, done) }); {
		case err == nil:
			started[def.Name] = true
		case backend == storage.SQLite:
			faults = append(faults, fmt.Errorf("%s cannot start: %w", def.Name, err))
		default:
			warnings = append(warnings, fmt.Sprintf("%s did not start in a trial on SQLite: %v", def.Name, err))
		}
	}
	return warnings, faults
}

// newTrial returns a game with no players, a stepped clock and empty databases. Nothing of it outlasts end.
func newTrial(ctx context.Context, dir string, cfg config.Config, catalog *resource.Catalog) (game *gameserver.Rehearsal, end func(), err error) {
	scratch, err := os.MkdirTemp("", "dlmp-check-")
	if err != nil {
		return nil, nil, err
	}
	store, err := storage.Open(ctx, storage.Options{Dir: scratch})
	if err != nil {
		_ = os.RemoveAll(scratch)
		return nil, nil, err
	}
	r := rules(cfg, catalog, slog.New(slog.DiscardHandler))
	r.Maps, r.Scripts.Storage, r.Scripts.Epoch = unchangedMaps{savedmaps.In(dir)}, store, time.Now()
	game = gameserver.NewRehearsal(r, cfg.Game.TickRate)
	return game, func() {
		_ = game.Close() // Only the start is on trial.
		_ = store.Close()
		_ = os.RemoveAll(scratch)
	}, nil
}

// unchangedMaps reads a server's saved maps, and forgets what a script saves.
type unchangedMaps struct{ savedmaps.Store }

func (unchangedMaps) Save(string, []byte, string) error    { return nil }
func (unchangedMaps) Replace(string, []byte, string) error { return nil }

// sharedKeys warns of actions that suggest one key in one context. It leaves out those of ranked play, which most sites lack.
func sharedKeys(plan []resource.Entry) (warnings []string) {
	claimed := map[[2]string]string{}
	for _, entry := range plan {
		for _, action := range entry.Resource.Actions {
			info := action.Info
			if info.Key == "" || action.Ranked {
				continue
			}
			place := [2]string{info.Context, info.Key}
			if first, taken := claimed[place]; taken {
				key := strings.TrimPrefix(strings.TrimPrefix(info.Key, "Key"), "Digit")
				warnings = append(warnings, fmt.Sprintf("%s and %s both suggest the key %s, and only one will get it. Change a suggested_key.", first, info.Name, key))
			} else {
				claimed[place] = info.Name
			}
		}
	}
	return warnings
}
