//go:build unix

package localcluster_test

import (
	"bufio"
	"context"
	"fmt"
	"io"
	"log/slog"
	"os"
	"os/exec"
	"os/signal"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	lc "dlmp/authsite/matchmaking/localcluster"
	"dlmp/authsite/matchmaking/localcluster/clustertest"
)

const role = "LOCALCLUSTER_TEST_ROLE"

func self(as string, args ...string) *exec.Cmd {
	cmd := exec.Command(os.Args[0], args...)
	cmd.Env = append(os.Environ(), role+"="+as, "GORACE=atexit_sleep_ms=0")
	return cmd
}

// TestMain lets the test binary be a server that shrugs off SIGTERM, or a cluster of one such.
func TestMain(m *testing.M) {
	ctx, cancel := context.WithTimeout(context.Background(), 2*time.Minute)
	defer cancel()
	switch os.Getenv(role) {
	case "server":
		terminated := make(chan os.Signal, 1)
		signal.Notify(terminated, syscall.SIGTERM)
		context.AfterFunc(ctx, func() { os.Exit(1) })
		pod := lc.Pod{SidecarPort: must(strconv.Atoi(os.Getenv("AGONES_SDK_HTTP_PORT")))}
		fmt.Println("up", strings.Repeat("x", 10_000))
		if clustertest.Tell(ctx, pod, "POST", "/ready", struct{}{}) == nil {
			<-terminated
			_ = clustertest.Tell(ctx, pod, "PUT", "/metadata/label", map[string]string{"key": "draining"})
		}
		<-ctx.Done()
	case "cluster":
		_ = must(lc.New(lc.Options{Dir: os.Args[1], Fleets: []string{arena}, Buffer: 1, Launch: lc.Processes(func(lc.Pod) *exec.Cmd {
			cmd := self("server")
			cmd.Stdout = os.Stdout
			return cmd
		})})).Run(ctx)
	default:
		m.Run()
	}
}

type logLines chan string

func (l logLines) Write(p []byte) (int, error) {
	select {
	case l <- string(p):
	default:
	}
	return len(p), nil
}

func TestAChildGetsItsSidecarThenSIGTERMThenSIGKILL(t *testing.T) {
	t.Parallel()
	log, ends, launch := make(logLines, 1), make(chan error, 10), lc.Processes(func(lc.Pod) *exec.Cmd { return self("server") })
	c := clustertest.Start(t, lc.Options{
		Buffer: 1, MaxServers: 1, Grace: time.Hour, Log: slog.New(slog.NewTextHandler(log, nil)),
		Launch: func(ctx context.Context, pod lc.Pod) error {
			if len(ends) > 0 {
				return stubborn(t)(ctx, pod)
			}
			ends <- launch(ctx, pod)
			return nil
		},
	})
	name := c.UntilExactly(1, lc.Ready)[0].Name
	t.Cleanup(func() { c.Crash(name) })
	if line := <-log; !strings.Contains(line, "server="+name+` line="up xx`) || len(line) > 5000 {
		t.Errorf("logged %d bytes: %.200s", len(line), line)
	}
	expect(t, "deleting", c.Client(arena).Delete(t.Context(), name), nil)
	c.Until("a draining server", func(all []lc.Server) bool { return len(all[0].Labels) == 2 })
	c.Crash(name)
	c.UntilExactly(1, lc.Scheduled)
	expect(t, "its end", fmt.Sprint(<-ends), "signal: killed")
}

func TestAChildEndsWithAParentThatIsKilled(t *testing.T) {
	t.Parallel()
	output, input, err := os.Pipe()
	expect(t, "making a pipe", err, nil)
	defer output.Close()
	parent := self("cluster", t.TempDir())
	parent.Stdout = input
	if err := parent.Start(); err != nil {
		t.Fatal(err)
	}
	_ = input.Close()
	_ = output.SetReadDeadline(time.Now().Add(time.Minute))
	line, _ := bufio.NewReader(output).ReadString('\n')
	_ = parent.Process.Kill()
	_ = parent.Wait()
	// The pipe ends when the child, its last writer, does.
	if _, err := io.ReadAll(output); err != nil || !strings.HasPrefix(line, "up") {
		t.Errorf("the child wrote %.20q, and then: %v", line, err)
	}
}
