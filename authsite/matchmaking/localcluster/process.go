package localcluster

import (
	"bytes"
	"context"
	"log/slog"
	"os/exec"
	"runtime"
	"strconv"
	"syscall"
	"time"
)

// Processes is the launcher that runs each server as a child process, which ends with this one, however that ends.
// The command, made with [exec.Command], gains AGONES_SDK_HTTP_PORT. Output that it sends nowhere else goes to the log, line by line.
func Processes(command func(Pod) *exec.Cmd) Launcher {
	return func(ctx context.Context, pod Pod) error {
		cmd := command(pod)
		cmd.Env = append(cmd.Environ(), "AGONES_SDK_HTTP_PORT="+strconv.Itoa(pod.SidecarPort))
		output := &lines{log: pod.Log}
		defer output.flush()
		if cmd.Stdout == nil {
			cmd.Stdout = output
		}
		if cmd.Stderr == nil {
			cmd.Stderr = output
		}
		cmd.WaitDelay = time.Second // for a grandchild that keeps the pipe open
		// Linux ties a child to the thread that started it.
		runtime.LockOSThread()
		defer runtime.UnlockOSThread()
		release, err := startTied(cmd)
		if err != nil {
			return err
		}
		defer release()
		exited := make(chan error, 1)
		go func() { exited <- cmd.Wait() }()
		select {
		case err := <-exited:
			return err
		case <-ctx.Done():
		}
		select {
		case <-pod.Killed: // with no SIGTERM first, which would let it say goodbye
		default:
			if cmd.Process.Signal(syscall.SIGTERM) != nil { // Windows has no such thing
				break
			}
			select {
			case err := <-exited:
				return err
			case <-pod.Killed:
			}
		}
		_ = cmd.Process.Kill()
		return <-exited
	}
}

// lines logs a child's output. It keeps the first maxLine bytes of each line.
type lines struct {
	log  *slog.Logger
	line []byte
}

const maxLine = 4096

func (l *lines) Write(p []byte) (int, error) {
	for part := range bytes.Lines(p) {
		text, whole := bytes.CutSuffix(part, []byte("\n"))
		if l.line = append(l.line, text[:min(len(text), maxLine-len(l.line))]...); whole {
			l.flush()
		}
	}
	return len(p), nil
}

func (l *lines) flush() {
	if len(l.line) > 0 {
		l.log.Info("a local match server wrote", "line", string(l.line))
		l.line = l.line[:0]
	}
}
