//go:build linux

package rig

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"syscall"
	"time"
)

// Folder is where programs run and keep their logs.
type Folder string

// NewFolder makes one that only its owner can enter. It is not in /tmp, which may be in memory, where a commit would wait for no disk.
func NewFolder() (Folder, error) {
	path, err := os.MkdirTemp("/var/tmp", "dlmp-bench-")
	return Folder(path), err
}

// Path names a file in the folder.
func (f Folder) Path(name string) string { return filepath.Join(string(f), name) }

// Remove deletes the folder with all in it.
func (f Folder) Remove() { _ = os.RemoveAll(string(f)) }

// Command passes on none of the user's variables, since they would change the settings. The kernel interrupts the program
// when the thread that started it ends, so start it from a goroutine that is locked to its thread.
func (f Folder) Command(path string, args ...string) *exec.Cmd {
	cmd := exec.Command(path, args...) //nolint:gosec,noctx // The user names the programs, and Stop ends them in order.
	cmd.Dir, cmd.Env = string(f), []string{"PATH=/usr/bin:/bin", "LC_ALL=C", "TMPDIR=" + string(f)}
	cmd.SysProcAttr = &syscall.SysProcAttr{Setpgid: true, Pdeathsig: syscall.SIGINT}
	return cmd
}

// Program is a child that has started.
type Program struct {
	Name string
	PID  int
	// Ready is the match of what it said when it was ready, and then the match's groups.
	Ready []string

	cmd  *exec.Cmd
	log  string
	quit syscall.Signal
}

// Launch starts a program, and waits until its output matches the pattern ready. The signal quit must end it and its children.
func (f Folder) Launch(ctx context.Context, name string, quit syscall.Signal, cmd *exec.Cmd, ready string) (*Program, error) {
	log, err := os.Create(f.Path(name + ".log"))
	if err != nil {
		return nil, err
	}
	defer log.Close()
	cmd.Stdout, cmd.Stderr = log, log
	if err := cmd.Start(); err != nil {
		return nil, err
	}
	p := &Program{Name: name, PID: cmd.Process.Pid, cmd: cmd, log: log.Name(), quit: quit}
	for pattern := regexp.MustCompile(ready); ; time.Sleep(20 * time.Millisecond) {
		said, _ := os.ReadFile(p.log)
		if p.Ready = pattern.FindStringSubmatch(string(said)); p.Ready != nil {
			return p, nil
		}
		if process, err := ReadProcess(p.PID); err != nil || process.Ended || ctx.Err() != nil {
			p.Stop()
			return nil, fmt.Errorf("%s did not start%s", name, p.Log())
		}
	}
}

// Log gives the end of what the program has said, under a heading.
func (p *Program) Log() string {
	said, _ := os.ReadFile(p.log)
	return fmt.Sprintf("\n--- %s\n%s", p.Name, bytes.TrimSpace(said[max(0, len(said)-1000):]))
}

// Stop returns when the program has ended.
func (p *Program) Stop() {
	_ = p.cmd.Process.Signal(p.quit)
	overdue := time.AfterFunc(20*time.Second, func() { _ = p.cmd.Process.Kill() })
	defer overdue.Stop()
	_ = p.cmd.Wait() // It has been told to end.
}
