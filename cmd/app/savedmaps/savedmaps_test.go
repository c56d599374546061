package savedmaps_test

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"dlmp/cmd/app/savedmaps"
)

func newDir(t *testing.T) string {
	dir := t.TempDir()
	if err := os.Mkdir(filepath.Join(dir, "data"), 0o700); err != nil {
		t.Fatal(err)
	}
	return dir
}

func numbered(n, padding int) []byte {
	return fmt.Appendf(nil, `{"version":1,%s"name":"%d"}`, strings.Repeat(" ", padding), n)
}

func TestAKillDuringASaveLeavesTheOldMapOrTheNew(t *testing.T) {
	if dir := os.Getenv("SAVE_UNTIL_KILLED"); dir != "" {
		for n := 1; n < 1000 && savedmaps.In(dir).Save("town", numbered(n, 256<<10), "base") == nil; n++ {
			fmt.Println(n)
		}
		return
	}
	for range 5 {
		dir := newDir(t)
		child := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
		child.Env = append(os.Environ(), "SAVE_UNTIL_KILLED="+dir)
		out, _ := child.StdoutPipe()
		if err := child.Start(); err != nil {
			t.Fatal(err)
		}
		lines, store, acknowledged := bufio.NewScanner(out), savedmaps.In(dir), 0
		lines.Scan()
		for range 10_000 { // until a draft shows that a save is under way
			if drafts, _ := filepath.Glob(filepath.Join(dir, "data", "maps", ".town*")); len(drafts) > 0 {
				break
			}
		}
		_ = child.Process.Kill()
		for more := true; more; more = lines.Scan() {
			acknowledged, _ = strconv.Atoi(lines.Text())
		}
		_ = child.Wait()
		doc, _, err := store.Load("town")
		if err != nil || doc == nil || (doc.Name != strconv.Itoa(acknowledged) && doc.Name != strconv.Itoa(acknowledged+1)) {
			t.Fatalf("after save %d, the map is %v, %v", acknowledged, doc, err)
		}
		store.Sweep()
		if left, _ := os.ReadDir(filepath.Join(dir, "data", "maps")); len(left) != 2 {
			t.Errorf("left %v", left)
		}
	}
}

func TestTheLatestReplacedMapsAreKeptAndEveryDamagedOne(t *testing.T) {
	store := savedmaps.In(newDir(t))
	if err := store.Save("town", []byte("{"), ""); err != nil {
		t.Fatal(err)
	}
	for n := range savedmaps.MaxKept + 3 {
		if err := store.Replace("town", numbered(n, 0), ""); err != nil {
			t.Fatal(err)
		}
	}
	kept := store.Kept("town")
	latest, err := store.ReadKept("town", kept[0].Number)
	if len(kept) != savedmaps.MaxKept+1 || !kept[savedmaps.MaxKept].Damaged || string(latest) != string(numbered(savedmaps.MaxKept+1, 0)) {
		t.Errorf("kept %v, the latest %s, %v", kept, latest, err)
	}
}
