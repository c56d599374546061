package localcluster

import (
	"os/exec"
	"syscall"
)

// startTied starts a child that the kernel kills with the calling thread. It has its own group, so that Ctrl+C reaches only the parent.
func startTied(cmd *exec.Cmd) (release func(), err error) {
	cmd.SysProcAttr = &syscall.SysProcAttr{Pdeathsig: syscall.SIGKILL, Setpgid: true}
	return func() {}, cmd.Start()
}
