//go:build linux

package main

import (
	"encoding/json"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"dlmp/cmd/bench/relay"
)

func TestMain(m *testing.M) {
	if os.Getenv(relay.Variable) != "" {
		main()
	}
	m.Run()
}

// The runs are too short and the machine too busy for their figures to count, so they may be void.
//
//ci:norace
func TestEveryRowWithARealServerGivesItsFigures(t *testing.T) {
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	dlmp := filepath.Join(t.TempDir(), "dlmp")
	if said, err := exec.Command("go", "build", "-o", dlmp, "dlmp/cmd/dlmp").CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, said)
	}
	want := map[string][]string{
		"crowd-ws": {"cpu_percent", "relay_cpu_percent"},
		"roam":     {"kb_per_client_second", "poses_sent_percent", "napping_relay_cpu_percent"},
		"action":   {"state_own_reply_percent", "rendered_own_reply_percent", "echo_cpu_us"},
		"idle":     {"cpu_percent"},
		"logins":   {"admitted", "all_in_seconds"},
	}
	o, err := parseOptions([]string{
		"-rows", "crowd-ws,roam,action,idle,logins", "-runs", "1", "-players", "4", "-rate", "80", "-duration", "300ms", "-warm-up", "100ms",
		"-between", `echo "after $BENCH_ROW $BENCH_RUN"`, dlmp,
	}, io.Discard)
	if err != nil {
		t.Fatal(err)
	}
	var out strings.Builder
	b := &bench{options: o, out: &out}
	if err := b.measure(t.Context()); err == nil || !strings.Contains(err.Error(), "roam is void") {
		t.Errorf("four players cannot have fifty in view, yet it ended with %v", err)
	}
	lines := strings.Split(strings.TrimSpace(out.String()), "\n")
	var r report
	if err := json.Unmarshal([]byte(lines[len(lines)-1]), &r); err != nil || len(r.Rows) != len(want) {
		t.Fatalf("%v\n%s", err, &out)
	}
	for _, s := range r.Rows {
		for _, name := range want[s.Row] {
			if s.Error != "" || s.Figures[name] <= 0 || !strings.Contains(out.String(), "after "+s.Row+" 1\n") {
				t.Fatalf("%s has no %s, or no command ran after it: %s\n%s", s.Row, name, s.Error, &out)
			}
		}
	}
	if _, err := os.Stat(string(b.folder)); err == nil {
		t.Errorf("%s is left behind", b.folder)
	}
}
