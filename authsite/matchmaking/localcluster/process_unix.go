//go:build unix && !linux

package localcluster

import (
	"os/exec"
	"strconv"
	"syscall"
)

// startTied starts a child, and a shell that kills it when a pipe from this process closes with nothing written.
// Each has its own group, so that Ctrl+C reaches only the parent.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	guard := exec.Command("/bin/sh", "-c", `read -r _ || kill -9 "$0"`, strconv.Itoa(cmd.Process.Pid))
	guard.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	lifeline, err := guard.StdinPipe()
	if err == nil {
		err = guard.Start()
	}
	if err != nil {
		_ = cmd.Process.Kill()
		_ = cmd.Wait()
		return nil, err
	}
	return func() {
		_, _ = lifeline.Write([]byte("\n"))
		_ = guard.Wait()
	}, nil
}
