package app

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"strings"

	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/cmd/app/archive"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/control"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/storage"
)

type backupCommand struct {
	File string `arg:"" help:"The archive to write, such as backup.tar.gz. An older backup there is replaced."`
}

func (c backupCommand) Run(ctx context.Context, in *invocation) error {
	if err := c.checkPlace(in.dir); err != nil {
		return err
	}
	made, err := control.NewClient(in.dir).Backup(ctx)
	if errors.Is(err, datadir.ErrNoServer) {
		var release func()
		if made, release, err = backUpStopped(ctx, in); err == nil {
			defer release()
		}
	}
	if err != nil {
		return err
	}
	defer made.Close()
	manifest, err := archive.Save(ctx, c.File, made)
	if err != nil {
		return err
	}
	var notes []string
	if manifest.SiteSchema == database.NewestVersion() { // Opening an older database would upgrade it.
		site, err := findSite(ctx, in)
		if err == nil {
			err = site.note(ctx, audit.Act{Action: "backup"})
		}
		if err != nil {
			notes = append(notes, "It is not in the audit log: "+err.Error())
		}
	}
	report(in, "Wrote "+c.File, c.File, manifest, append(notes, "It holds the server's keys and secrets unencrypted, so keep it private."), nil)
	return nil
}

// checkPlace refuses a path at which the backup would destroy something, or end up in the next one.
func (c backupCommand) checkPlace(dir string) error {
	if info, err := os.Stat(c.File); err == nil && (!info.Mode().IsRegular() || (info.Size() > 0 && !archive.IsBackup(c.File))) {
		return fmt.Errorf("%s exists and is not a backup; choose another name", c.File)
	}
	folder, err := filepath.EvalSymlinks(filepath.Dir(c.File))
	if err != nil {
		return fmt.Errorf("there is no folder %s", filepath.Dir(c.File))
	}
	folder, _ = filepath.Abs(folder)
	for _, name := range []string{"data", "resources"} {
		inside, err := filepath.EvalSymlinks(filepath.Join(dir, name))
		if err != nil {
			continue
		}
		inside, _ = filepath.Abs(inside)
		if below, err := filepath.Rel(inside, folder); err == nil && filepath.IsLocal(below) {
			return fmt.Errorf("%s is inside %s/, which is backed up; choose a place outside it", c.File, name)
		}
	}
	return nil
}

// backUpStopped keeps a server from starting until release is called.
func backUpStopped(ctx context.Context, in *invocation) (made io.ReadCloser, release func(), err error) {
	if _, err := os.Stat(datadir.Path(in.dir, "")); err != nil {
		return nil, nil, fmt.Errorf("there is no server in %s; choose one with --dir", in.dir)
	}
	cfg, err := config.Load(in.dir, in.Environ)
	if err != nil {
		return nil, nil, err
	}
	dir, err := datadir.Open(in.dir)
	if errors.Is(err, datadir.ErrInUse) {
		return nil, nil, errors.New("the server is starting or stopping, or another backup or restore is under way; try again in a moment")
	}
	if err != nil {
		return nil, nil, err
	}
	if err = datadir.CheckUsable(in.dir); err == nil {
		made, err = archive.Make(ctx, archive.Server{Dir: in.dir, Config: cfg, Version: version()})
	}
	if err != nil {
		return nil, nil, errors.Join(err, dir.Close())
	}
	return made, func() { _ = dir.Close() }, nil
}

// report prints what a backup holds.
func report(in *invocation, heading, file string, m archive.Manifest, notes []string, more map[string]any) {
	names := map[storage.Backend]string{storage.SQLite: "SQLite", storage.Postgres: "PostgreSQL"}
	site, resources := "none: it runs in another directory", "none: no game server runs in this directory"
	if m.Site != "" {
		site = names[m.Site]
	}
	if m.MatchSchema > 0 {
		site += ", with ratings and matches"
	}
	if m.Storage != "" {
		resources = names[m.Storage] + ": " + cmp.Or(strings.Join(m.Resources, ", "), "no resource has data")
	}
	text := fmt.Sprintf("%s: %q as it was on %s.\n\n  Files           %d\n  Site            %s\n  Resource data   %s\n",
		heading, m.Name, m.CreatedAt.Format("2 Jan 2006 at 15:04:05 UTC"), len(m.Files), site, resources)
	if len(m.LeftOut) > 0 {
		text += fmt.Sprintf("  Left out        %q\n", m.LeftOut)
	}
	data := map[string]any{
		"file": file, "created_at": m.CreatedAt, "server_name": m.Name, "files": len(m.Files), "site": m.Site, "ranked": m.MatchSchema > 0, "storage": m.Storage,
		"resources": m.Resources, "left_out": m.LeftOut, "notes": append([]string{}, notes...),
	}
	maps.Copy(data, more)
	in.print(strings.TrimSuffix(text+"\n"+strings.Join(notes, "\n"), "\n"), data)
}
