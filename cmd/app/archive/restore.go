package archive

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/datadir"
)

// Target is where a backup is restored.
type Target struct {
	Dir string
	// Environ overrides the backup's server.toml, as it would for the server.
	Environ []string
	// Replace allows a target that has data already.
	Replace bool
}

// Restored says what a restore did.
type Restored struct {
	Manifest Manifest
	// Config is the restored server's or, if its server.toml has a fault, that of the PostgreSQL variables alone.
	Config config.Config
	// Aside is the folder, and AsideSchemas are the PostgreSQL schemas, that hold what was replaced.
	Aside        string
	AsideSchemas []string
}

// Verify checks a backup as [Restore] does before it looks at the target. It unpacks into the system's temporary folder.
func Verify(ctx context.Context, path string) (Manifest, error) {
	stage, err := os.MkdirTemp("", "dlmp-verify-")
	if err != nil {
		return Manifest{}, err
	}
	defer os.RemoveAll(stage)
	return unpackAndCheck(ctx, path, stage)
}

func unpackAndCheck(ctx context.Context, path, stage string) (Manifest, error) {
	m, err := unpack(ctx, path, stage)
	if err != nil {
		return m, err
	}
	if err := datadir.CheckFormat(stage); err != nil {
		return m, fmt.Errorf("the backup's %w", err)
	}
	for _, f := range m.Files {
		switch {
		case isDatabase(f.Path):
			version, err := checkSQLite(ctx, stage, f.Path)
			if err != nil {
				return m, damaged("%w", err)
			}
			if err := checkSchema(version); err != nil {
				return m, err
			}
		case f.Path == siteDump, f.Path == storageDump:
			if err := checkDump(ctx, in(stage, f.Path), m.PgDump); err != nil {
				return m, err
			}
		}
	}
	return m, nil
}

// Restore puts a backup in place. All that can be checked is checked first, and a later failure is taken back.
func Restore(ctx context.Context, path string, to Target) (r Restored, err error) {
	if _, err := Inspect(ctx, path); err != nil { // before even a folder is made
		return r, err
	}
	dir, err := datadir.Open(to.Dir)
	if err != nil {
		return r, err
	}
	defer dir.Close()
	stage, err := freshFolder(to.Dir, datadir.RestoreFolder)
	if err != nil {
		return r, err
	}
	defer os.RemoveAll(stage)
	if r.Manifest, err = unpackAndCheck(ctx, path, stage); err != nil {
		return r, err
	}
	if err := datadir.SyncTree(stage); err != nil {
		return r, err
	}
	if err := checkHalves(to.Dir, r.Manifest); err != nil {
		return r, err
	}
	if r.Config, err = config.Load(stage, to.Environ); err != nil {
		if r.Config, err = config.Load(filepath.Join(stage, "none"), onlyPostgres(to.Environ)); err != nil {
			return r, err
		}
	}

	databases := &targetDatabases{stage: stage, manifest: r.Manifest}
	defer databases.close(ctx)
	if err := databases.connect(ctx, r.Config); err != nil {
		return r, err
	}
	incoming, outgoing, err := plan(to.Dir, r.Manifest)
	if err != nil {
		return r, err
	}
	if present := slices.Concat(outgoing, databases.present()); len(present) > 0 && !to.Replace {
		return r, fmt.Errorf("there is data already (%s); restore into an empty directory and database, or add --replace, which keeps the old data aside", some(present))
	}

	now := time.Now().UTC()
	if len(outgoing) > 0 {
		r.Aside = dir.Path(datadir.ReplacedPrefix + now.Format("2006-01-02-150405.000"))
	}
	r.AsideSchemas, err = change(dir, func(done *journal) ([]string, error) {
		schemas, err := databases.restore(ctx, done, now)
		if err == nil {
			err = done.moveAll(outgoing, to.Dir, r.Aside)
		}
		if err == nil {
			err = done.moveAll(incoming, stage, to.Dir)
		}
		return schemas, err
	})
	return r, err
}

// checkHalves refuses a backup that would take a directory's site or game server away, and put none in its place.
func checkHalves(dir string, m Manifest) error {
	const otherwise = "or into an empty one; for this one, use a backup that was made of it"
	switch site, game := datadir.Halves(dir); {
	case site && m.Site == "":
		return fmt.Errorf("the backup has no site, so %s would be left with no accounts; restore it into a game server's directory, %s", dir, otherwise)
	case game && m.Storage == "":
		return fmt.Errorf("the backup has no game server, so %s would be left with no resource data; restore it into a site's directory, %s", dir, otherwise)
	}
	return nil
}

// change runs work and takes it back if it fails. Meanwhile a mark keeps a server from starting, in case this process dies.
func change(dir *datadir.Dir, work func(*journal) ([]string, error)) ([]string, error) {
	wasMarked := exists(dir.Path(datadir.UnfinishedFile))
	if err := dir.Mark(datadir.UnfinishedFile, true); err != nil {
		return nil, err
	}
	var done journal
	result, err := work(&done)
	if err == nil {
		return result, dir.Mark(datadir.UnfinishedFile, false)
	}
	if stuck := done.undo(); stuck != nil {
		return nil, fmt.Errorf("%w; and it could not all be taken back (%w), so run the restore again with --replace", err, stuck)
	}
	if !wasMarked {
		_ = dir.Mark(datadir.UnfinishedFile, false)
	}
	return nil, fmt.Errorf("%w; nothing was changed", err)
}

func onlyPostgres(environ []string) []string {
	return slices.DeleteFunc(slices.Clone(environ), func(entry string) bool {
		return !strings.HasPrefix(entry, "DLMP_SITE_POSTGRES_URL=") && !strings.HasPrefix(entry, "DLMP_STORAGE_POSTGRES_URL=")
	})
}

// plan lists what is moved in and out. resources/ and data/ themselves stay, since either may be a mount or a link.
func plan(dir string, m Manifest) (incoming, outgoing []string, err error) {
	if exists(in(dir, config.FileName)) {
		outgoing = append(outgoing, config.FileName)
	}
	for _, folder := range []string{"resources", "data"} {
		entries, err := os.ReadDir(in(dir, folder))
		if err != nil {
			return nil, nil, err
		}
		for _, entry := range entries {
			if !isForeign(folder, entry.Name()) {
				outgoing = append(outgoing, folder+"/"+entry.Name())
			}
		}
	}
	for _, f := range m.Files {
		name := f.Path
		if parts := strings.SplitN(name, "/", 3); parts[0] == "resources" || parts[0] == "data" {
			name = parts[0] + "/" + parts[1]
		} else if name == siteDump || name == storageDump {
			continue
		} else if name != config.FileName && exists(in(dir, name)) {
			outgoing = append(outgoing, name)
		}
		incoming = append(incoming, name)
	}
	slices.Sort(incoming)
	return slices.Compact(incoming), outgoing, nil
}

func some(names []string) string {
	const shown = 3
	if len(names) <= shown {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:shown], ", "), len(names)-shown)
}

// journal holds the way back from each change that has been made.
type journal []func() error

func (j *journal) add(undo func() error) { *j = append(*j, undo) }

func (j *journal) undo() (err error) {
	for _, undo := range slices.Backward(*j) {
		err = errors.Join(err, undo())
	}
	return err
}

func (j *journal) moveAll(names []string, from, to string) error {
	for _, name := range names {
		if err := datadir.Move(in(from, name), in(to, name)); err != nil {
			return err
		}
		j.add(func() error { return datadir.Move(in(to, name), in(from, name)) })
	}
	return nil
}
