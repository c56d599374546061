package main

import (
	"bufio"
	"context"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"dlmp/authsite/matchmaking/api"
	"dlmp/authsite/matchmaking/api/apiclient"
	"dlmp/gameserver/client"
	"dlmp/gameserver/testtool"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// running is the program once it has printed its links.
type running struct {
	*exec.Cmd
	site, api, folder string
	errors            strings.Builder
}

func begin(t *testing.T, bin string) *running {
	r := &running{Cmd: exec.Command(filepath.Join(bin, "run-ranked"), filepath.Join(bin, "dlmp"))}
	r.Stderr, r.SysProcAttr = &r.errors, &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGTERM}
	lines := bufio.NewScanner(must(r.StdoutPipe()))
	must(0, r.Start())
	t.Cleanup(func() {
		_ = r.Process.Signal(syscall.SIGTERM)
		if _ = r.Wait(); t.Failed() {
			t.Log(r.errors.String())
		}
	})
	for r.api == "" && lines.Scan() {
		if words := strings.Fields(lines.Text()); len(words) == 2 && words[0] == "Ranked" {
			r.site = strings.TrimSuffix(words[1], "/ranked")
		} else if len(words) == 2 && words[0] == "API" {
			r.api = strings.TrimSuffix(words[1], api.Prefix+"/")
		}
	}
	if r.site == "" {
		t.Fatal("it printed no link")
	}
	r.folder = filepath.Dir(must(os.Readlink(filepath.Join("/proc", strconv.Itoa(r.family()["redis-server"][0]), "cwd"))))
	return r
}

// family returns the process and its descendants, by name.
func (r *running) family() map[string][]int {
	names, children := map[int]string{}, map[int][]int{}
	for _, file := range must(filepath.Glob("/proc/[0-9]*/stat")) {
		stat, _ := os.ReadFile(file) // It may have ended.
		if m := statLine.FindStringSubmatch(string(stat)); m != nil {
			pid, parent := must(strconv.Atoi(m[1])), must(strconv.Atoi(m[3]))
			names[pid], children[parent] = m[2], append(children[parent], pid)
		}
	}
	all := map[string][]int{}
	for queue := []int{r.Process.Pid}; len(queue) > 0; queue = append(queue[1:], children[queue[0]]...) {
		all[names[queue[0]]] = append(all[names[queue[0]]], queue[0])
	}
	return all
}

var statLine = regexp.MustCompile(`^(\d+) \((.*)\) \S (\d+) `)

// leavesNothing signals a process, and waits for the whole family and its folder to go.
func (r *running) leavesNothing(ctx context.Context, t *testing.T, pid int, signal syscall.Signal) (exit int) {
	family := r.family()
	must(0, syscall.Kill(pid, signal))
	_ = r.Wait()
	paths := []string{r.folder}
	for _, pids := range family {
		for _, pid := range pids {
			paths = append(paths, filepath.Join("/proc", strconv.Itoa(pid), "cwd")) // which a dead process lacks, even before it is reaped
		}
	}
	for _, path := range paths {
		err := await(ctx, path, func() error {
			if _, err := os.Stat(path); err == nil {
				return os.ErrExist
			}
			return nil
		})
		if err != nil {
			t.Errorf("after %v, %s is left of %v", signal, path, family)
		}
	}
	return r.ProcessState.ExitCode()
}

//ci:norace
func TestAMatchCanBePlayedAndNoEndLeavesAProcessOrAFile(t *testing.T) {
	if _, _, err := findServices(); err != nil {
		testtool.Missing(t, err.Error())
	}
	ctx, cancel := context.WithTimeout(t.Context(), 10*time.Minute)
	defer cancel()
	bin := t.TempDir()
	build := exec.Command("go", "build", "-trimpath", "-buildvcs=false", "-ldflags=-s -w", "-o", bin, ".", "../dlmp")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if said, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}

	r := begin(t, bin)
	playDuel(ctx, t, r)
	if exit := r.leavesNothing(ctx, t, -r.Process.Pid, syscall.SIGINT); exit != 0 {
		t.Errorf("Ctrl-C gives exit %d", exit)
	}
	r = begin(t, bin)
	if exit := r.leavesNothing(ctx, t, r.family()["redis-server"][0], syscall.SIGKILL); exit != 1 || !strings.Contains(r.errors.String(), "run-ranked: Redis ended") {
		t.Errorf("a crash of Redis gives exit %d", exit)
	}
	r = begin(t, bin)
	r.leavesNothing(ctx, t, r.Process.Pid, syscall.SIGKILL)
}

// playDuel leaves the match's server showing its result.
func playDuel(ctx context.Context, t *testing.T, r *running) {
	sockets := map[*apiclient.Client]*apiclient.Socket{}
	for _, name := range []string{"Ada", "Bo"} {
		p := &apiclient.Client{Origin: r.api}
		must(0, p.Register(ctx, r.site, name, "correct horse battery"))
		sockets[p] = must(p.Watch(ctx))
		defer sockets[p].Close()
		must(p.Queue(ctx, "duel", map[string]int{"eu": 5}))
	}
	for p, socket := range sockets {
		must(p.Accept(ctx, must(socket.Await(ctx, api.Proposed)).Match.ID))
	}
	var last *client.Client
	for p, socket := range sockets {
		var a client.Assignment
		match := must(socket.Await(ctx, api.Assigned)).Match.ID
		must(0, p.Do(ctx, http.MethodPost, "/matches/"+match+"/join", "first", api.JoinRequest{ProtocolRevision: client.Revision}, &a))
		last = must(client.Join(ctx, a, client.Options{})) // with no certificate to trust
		defer last.Close()
	}
	must(0, last.Command("forfeit"))
	wins := 0
	for p, socket := range sockets {
		must(socket.Await(ctx, api.Idle))
		wins += must(p.Ratings(ctx))[0].Wins
	}
	if wins != 1 {
		t.Errorf("the duel gave %d wins", wins)
	}
}

func TestWhatIsMissingIsNamedWithItsPackage(t *testing.T) {
	t.Setenv("PATH", t.TempDir())
	if _, _, err := findServices(); err == nil || !strings.Contains(err.Error(), "Redis 7 or later") || !strings.Contains(err.Error(), "apt-get install") {
		t.Error(err)
	}
}
