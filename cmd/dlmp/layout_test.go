package main

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"dlmp/gameserver/testtool"
)

var codeFolders = []string{"authsite", "cmd", "gameserver", "migrations", "resources", "views", "web"}

func TestTheRootHoldsOnlyTheSevenFoldersAndTheUsualFiles(t *testing.T) {
	list := exec.Command("git", "ls-files")
	list.Dir = "../.."
	tracked, err := list.Output()
	if err != nil || len(tracked) == 0 {
		testtool.Missing(t, "run the tests in a git clone to check the layout")
	}
	for name := range strings.Lines(string(tracked)) {
		top, _, _ := strings.Cut(strings.TrimSpace(name), "/")
		isCode := slices.Contains([]string{".go", ".js", ".lua", ".sql", ".templ"}, path.Ext(strings.TrimSpace(name)))
		beside := top[0] == '.' || slices.Contains([]string{"go.mod", "go.sum", "Makefile", "README.md", "LICENSE", "docs"}, top)
		if !slices.Contains(codeFolders, top) && (isCode || !beside) {
			t.Errorf("%s is out of place", strings.TrimSpace(name))
		}
	}
}

// forbidden has, for a package, imports that the layout rules out. G/ stands for gameserver/, and A/ for authsite/.
// A name that ends in /. is for a rule that spares the packages beneath it.
var forbidden = map[string]string{
	"cmd/dlmp":            "dlmp/gameserver",
	"cmd/app":             "dlmp/cmd/bench/rig dlmp/web/browsertest",
	"authsite":            "dlmp/G/protocol dlmp/gameserver dlmp/cmd/app",
	"A/accounts":          "dlmp/G/textfile dlmp/resources",
	"A/link":              "dlmp/A/accounts dlmp/A/tokens dlmp/views",
	"A/token":             "dlmp/A/link",
	"gameserver":          "dlmp/authsite dlmp/A/accounts dlmp/A/linked dlmp/migrations dlmp/resources",
	"G/protocol":          "dlmp/G/spelling dlmp/A/token",
	"G/transport":         "dlmp/gameserver dlmp/G/facade dlmp/G/world",
	"G/telemetry":         "dlmp/G/facade",
	"G/admission":         "dlmp/A/database dlmp/G/script",
	"G/storage":           "dlmp/G/facade",
	"G/script":            "dlmp/gameserver dlmp/G/games/race crypto/rand",
	"G/console":           "dlmp/G/script dlmp/G/script/resource dlmp/G/gateway",
	"G/facade":            "dlmp/G/console dlmp/G/script/sandbox dlmp/G/games/builtin dlmp/G/games/hill crypto/rand",
	"G/replication":       "dlmp/G/facade dlmp/G/console crypto/rand",
	"G/bridge":            "dlmp/G/facade",
	"G/maps":              "dlmp/G/facade dlmp/G/games/editor dlmp/G/games/race net",
	"G/games/.":           "dlmp/G/maps dlmp/G/games/session net/http",
	"G/games/session":     "dlmp/G/games/race dlmp/G/maps database/sql",
	"G/games/race":        "dlmp/G/games/session dlmp/G/maps github.com/yuin/gopher-lua",
	"G/games/hill":        "dlmp/G/games/race",
	"G/games/editor":      "dlmp/G/games/race dlmp/G/facade",
	"G/games/runfile":     "dlmp/G/mapfile os",
	"G/world":             "dlmp/G/replication dlmp/G/games dlmp/G/maps dlmp/G/storage net database/sql crypto/rand github.com/yuin/gopher-lua github.com/flynn/noise",
	"views":               "dlmp/resources dlmp/resources/chat dlmp/G/bridge",
	"web/.":               "dlmp/views",
	"resources":           "dlmp/G/facade dlmp/A/token",
	"A/matchmaking/.":     "github.com/redis/go-redis/v9",
	"A/matchmaking/api/.": "dlmp/A/matchmaking/matcher",
}

// The linter passes the real tree with any rule that matches nothing. So here it gets a tree that has only forbidden imports.
func TestTheLinterRefusesEachImportThatTheLayoutForbids(t *testing.T) {
	linter, err := exec.LookPath(cmp.Or(os.Getenv("GOLANGCI_LINT"), "golangci-lint"))
	if err != nil {
		testtool.Missing(t, "install golangci-lint 2 to test the import rules")
	}
	tree, planted := fstest.MapFS{}, map[string]string{}
	for _, name := range []string{".golangci.yml", "go.mod", "go.sum"} {
		text, err := fs.ReadFile(os.DirFS("../.."), name)
		must(t, err)
		tree[name] = &fstest.MapFile{Data: text}
	}
	expand := strings.NewReplacer("G/", "gameserver/", "A/", "authsite/").Replace
	for from, imports := range forbidden {
		for i, imported := range strings.Fields(expand(imports)) {
			// A folder that nothing imports closes no cycle, which would stop the linter.
			name := fmt.Sprintf("%s/planted/%d.go", expand(from), i)
			if folder, itself := strings.CutSuffix(expand(from), "/."); itself {
				name = fmt.Sprintf("%s/%d.go", folder, i)
			}
			tree[name], planted[name] = &fstest.MapFile{Data: fmt.Appendf(nil, "package p\n\nimport _ %q\n", imported)}, imported
			if folder, ours := strings.CutPrefix(imported, "dlmp/"); ours {
				tree[folder+"/p.go"] = &fstest.MapFile{Data: []byte("package p\n")}
			}
		}
	}
	dir, err := filepath.EvalSymlinks(t.TempDir())
	must(t, err)
	must(t, os.CopyFS(dir, tree))
	lint := exec.Command(linter, "run", "--enable-only=depguard", "--allow-parallel-runners", "--issues-exit-code=0", "--show-stats=false", "--output.json.path=stdout")
	var said strings.Builder
	lint.Dir, lint.Env, lint.Stderr = dir, append(os.Environ(), "GOLANGCI_LINT_CACHE="+t.TempDir()), &said
	var report struct {
		Issues []struct {
			FromLinter, Text string
			Pos              struct{ Filename string }
		}
	}
	if output, err := lint.Output(); err != nil || json.Unmarshal(output, &report) != nil {
		t.Fatalf("the linter gave %v: %s%s", err, output, said.String())
	}
	for _, issue := range report.Issues {
		if issue.FromLinter != "depguard" {
			t.Fatalf("%s: %s", issue.Pos.Filename, issue.Text)
		}
		delete(planted, filepath.ToSlash(issue.Pos.Filename))
	}
	for name, imported := range planted {
		t.Errorf("%s may import %s", name, imported)
	}
}
