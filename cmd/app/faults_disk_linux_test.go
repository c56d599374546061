package app_test

import (
	"cmp"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/sys/unix"
)

// disk holds a server's directory, and runs out of room on demand. A limit on the size of the server's files does that without root.
// With SMALL_DISK, which names a file system of at most 64 MiB that is mounted for the purpose, a ballast fills that instead.
type disk struct {
	t            *testing.T
	dir, ballast string
}

func newDisk(t *testing.T) disk {
	mount := os.Getenv("SMALL_DISK")
	if mount == "" {
		return disk{t: t, dir: market.writeTo(t, t.TempDir())}
	}
	var stat unix.Statfs_t
	if must(0, unix.Statfs(mount, &stat)); int64(stat.Blocks)*stat.Bsize > 64<<20 {
		t.Fatalf("%s is too large to fill", mount)
	}
	t.Setenv("TMPDIR", mount)
	root := must(os.MkdirTemp("", "")) //nolint:usetesting // TempDir's parent may lie elsewhere.
	t.Cleanup(func() { os.RemoveAll(root) })
	t.Setenv("TMPDIR", "")
	return disk{t, market.writeTo(t, filepath.Join(root, "server")), filepath.Join(root, "ballast")}
}

func (d disk) weighDown(room int64) {
	var stat unix.Statfs_t
	must(0, unix.Statfs(d.dir, &stat))
	_ = os.WriteFile(d.ballast, make([]byte, max(0, int64(stat.Bavail)*stat.Bsize-room)), 0o600)
}

// startWith tries a start with so much room, and then gives the room back.
func (d disk) startWith(room int64) error {
	limit := strconv.FormatInt(room/512, 10)
	if d.ballast != "" {
		d.weighDown(room)
		defer os.Remove(d.ballast)
		limit = "unlimited"
	}
	s, err := launch(d.t, []string{"sh", "-c", `ulimit -f "$0" && exec "$@"`, limit, must(os.Executable()), "serve"}, d.dir, anyPort)
	if err == nil {
		s.Stop()
	}
	return err
}

func (d disk) fill(s child) (free func()) {
	if d.ballast != "" {
		d.weighDown(0)
		return func() { must(0, os.Remove(d.ballast)) }
	}
	var usual unix.Rlimit
	must(0, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, nil, &usual))
	must(0, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Max: usual.Max}, nil))
	return func() { must(0, unix.Prlimit(s.process.Process.Pid, unix.RLIMIT_FSIZE, &usual, nil)) }
}

//ci:norace
func TestAFirstStartOnAFullDiskSaysSoAndTheNextOneWorks(t *testing.T) {
	// The room runs out at the first file, a key, the creation of the site's database, and among its migrations.
	for _, room := range []int64{0, 512, 8 << 10, 24 << 10, 64 << 10, 256 << 10} {
		t.Run(fmt.Sprint(room), func(t *testing.T) {
			d := newDisk(t)
			err := d.startWith(room)
			if wantError(t, "the start", err, "the disk is full, so make room and try again"); err != nil && strings.Count(err.Error(), "\n") != 2 {
				t.Errorf("more than one line: %v", err)
			}
			s := spawn(t, "serve", d.dir, anyPort)
			(&books{owner: s.visitAsNewOwner()}).trade(s.testServer)
			wantSound(t, d.dir)
		})
	}
}

//ci:norace
func TestOnAFullDiskEachWriteIsRefusedClearlyAndWorksOnceThereIsRoom(t *testing.T) {
	d, ctx := newDisk(t), patience(t)
	c := spawn(t, "serve", d.dir, anyPort)
	s := c.testServer
	b := &books{owner: s.visitAsNewOwner()}
	b.trade(s)
	buyer, editor := must(b.register(ctx, s)), s.logIn(ownersPassword)
	defer buyer.Close()
	must(0, b.buy(ctx, buyer))
	backup := filepath.Join(t.TempDir(), "backup.tar.gz")
	succeed(t, "backup", backup, "--dir", s.Dir)
	s.Console("restart-daily", "off")
	plainFiles := func() map[string][32]byte {
		all := digests(s.Dir)
		maps.DeleteFunc(all, func(name string, _ [32]byte) bool { return strings.Contains(name, ".db") })
		all["the backup"] = digests(filepath.Dir(backup))[filepath.Base(backup)]
		return all
	}
	before := plainFiles()

	free := d.fill(c)
	const full = "disk is full"
	_, err := b.register(ctx, s)
	wantError(t, "a registration", err, full)
	wantError(t, "a purchase", b.buy(ctx, buyer), full)
	wantError(t, "a ban", b.ban(ctx, s, buyer), full)
	wantError(t, "an edit of the map", b.saveMap(ctx, s, editor), full)
	wantError(t, "an upload", b.saveMap(ctx, s, nil), full)
	for path, form := range map[string][]string{"/admin/backup": nil, "/admin/configuration": {"key", "server.name", "server.name", "Renamed"}} {
		_, err = b.owner.act(ctx, s, path, form...)
		wantError(t, path, err, full)
	}
	refuses(t, full, "backup", backup, "--dir", s.Dir)
	noRoom := cmp.Or(map[bool]string{true: "file too large"}[d.ballast == ""], "no space left")
	refuses(t, noRoom, "console", "--dir", s.Dir, "config-set", "server.name", "Renamed")
	refuses(t, noRoom, "console", "--dir", s.Dir, "restart-daily", "04:00")
	for _, line := range []string{"the disk of the site's database is full", "the database's disk is full", "the map could not be saved", "a backup failed"} {
		s.awaitLogged(line, 1)
	}
	_ = buyer.Chat("play goes on")
	awaitLine(t, editor, "play goes on")
	for _, page := range []string{"/admin", "/admin/players", "/admin/console"} {
		must(b.owner.get(s, page))
	}
	if !maps.Equal(before, plainFiles()) {
		t.Errorf("files have changed or been left behind: %x, and before %x", plainFiles(), before)
	}

	free()
	if err := cmp.Or(b.buy(ctx, buyer), b.saveMap(ctx, s, editor)); err != nil {
		t.Fatal(err)
	}
	b.trade(s)
	s.Console("config-set", "server.name", "Renamed")
	succeed(t, "backup", backup, "--dir", s.Dir)
	succeed(t, "restore", "--verify", backup)

	s.Stop()
	wantError(t, "a later start", d.startWith(0), full)
	s = spawn(t, "serve", d.dir, anyPort).testServer
	b.audit(s)
	wantSound(t, s.Dir)
	if held := b.table(s, "shop", `SELECT account, count FROM holdings`)[buyer.account]; held != 2 || !strings.Contains(s.get("/server.json"), "Renamed") {
		t.Errorf("the buyer holds %d, and the server is %s", held, s.get("/server.json"))
	}
}
