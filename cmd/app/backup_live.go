package app

import (
	"context"
	"io"
	"sync"

	"dlmp/authsite/admin/backup"
	"dlmp/cmd/app/archive"
)

// backups makes a running server's backups, for the panel and the shell, one at a time.
type backups struct {
	server *server
	busy   sync.Mutex // held until the archive is closed
}

// HasGame implements [backup.Source].
func (b *backups) HasGame() bool { return b.server.hasGame }

// Make implements [backup.Source].
func (b *backups) Make(ctx context.Context) (io.ReadCloser, int64, error) {
	if !b.busy.TryLock() {
		return nil, 0, backup.ErrBusy
	}
	s := b.server
	source := archive.Server{Dir: s.dir.Root(), Config: s.cfg, Version: version()}
	if s.store != nil {
		source.Hold = s.store.Hold
	}
	made, err := archive.Make(ctx, source)
	if err != nil {
		b.busy.Unlock()
		s.log.Error("a backup failed", "error", err.Error())
		return nil, 0, err
	}
	s.log.Info("made a backup", "bytes", made.Size, "left_out", len(made.Manifest.LeftOut))
	return lockedArchive{made, &b.busy}, made.Size, nil
}

// close waits for a backup under way, and refuses later ones.
func (b *backups) close() { b.busy.Lock() }

type lockedArchive struct {
	*archive.Archive
	lock *sync.Mutex
}

func (a lockedArchive) Close() error {
	defer a.lock.Unlock()
	return a.Archive.Close()
}
