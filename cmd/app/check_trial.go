package app

import (
	"context"
	"fmt"
	"log/slog"
	"os"
	"slices"
	"time"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/savedmaps"
	"dlmp/gameserver"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/resource"
	"dlmp/gameserver/storage"
)

// checkByTrial finds what shows only when the resources start together, such as a setting that a script refuses or a command that two claim.
// The trial is always on SQLite, so for a server on PostgreSQL its findings are only warnings.
func checkByTrial(ctx context.Context, dir string, cfg config.Config, catalog *resource.Catalog) (warnings []string, faults []error) {
	backend := storage.SQLite
	if cfg.Storage.PostgresURL != "" {
		backend = storage.Postgres
	}
	plan := slices.DeleteFunc(catalog.Plan(cfg.Game.Resources, nil), func(e resource.Entry) bool { return e.Err != nil })
	warnings = sharedKeys(plan)
	failures, err := tryStart(ctx, dir, cfg, catalog)
	switch {
	case ctx.Err() != nil:
		return warnings, []error{fmt.Errorf("the trial of the scripts was interrupted: %w", ctx.Err())}
	case err != nil:
		return append(warnings, "The scripts were not run, for lack of a temporary database: "+err.Error()), nil
	}
	for _, entry := range plan {
		def, failure := entry.Resource, failures[entry.Name]
		if err := def.CheckBackend(backend); err != nil {
			faults = append(faults, err)
			continue
		}
		if failure == nil || def.CheckBackend(storage.SQLite) != nil || slices.ContainsFunc(def.Depends, func(name string) bool { return failures[name] != nil }) {
			continue
		}
		if backend == storage.SQLite {
			faults = append(faults, fmt.Errorf("%s cannot start: %w", def.Name, failure))
		} else {
			warnings = append(warnings, fmt.Sprintf("%s did not start in a trial on SQLite: %v", def.Name, failure))
		}
		if len(def.Migrations) > 0 && script.Traceback(failure) != "" {
			warnings = append(warnings, def.Name+" was tried on an empty database, as on a first start, in case its scripts need stored rows.")
		}
	}
	return warnings, faults
}

// tryStart starts game.resources with no players and empty databases, and returns why each that failed did so. Nothing outlasts it.
func tryStart(ctx context.Context, dir string, cfg config.Config, catalog *resource.Catalog) (map[string]error, error) {
	scratch, err := os.MkdirTemp("", "dlmp-check-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(scratch)
	store, err := storage.Open(ctx, storage.Options{Dir: scratch, Timeout: time.Duration(cfg.Storage.Timeout)})
	if err != nil {
		return nil, err
	}
	defer store.Close() // The game is dropped as it stands, since stopping it could take seconds.

	r := rules(cfg, catalog, slog.New(slog.DiscardHandler))
	r.Maps, r.Scripts.Storage, r.Scripts.Epoch = unchangedMaps{savedmaps.In(dir)}, store, time.Now()
	return gameserver.NewRehearsal(r, cfg.Game.TickRate).TryStart(ctx, cfg.Game.Resources), nil
}

// unchangedMaps reads a server's saved maps, and forgets what a script saves.
type unchangedMaps struct{ savedmaps.Store }

func (unchangedMaps) Save(string, []byte, string) error    { return nil }
func (unchangedMaps) Replace(string, []byte, string) error { return nil }
