package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"
	"unicode/utf8"

	"golang.org/x/term"

	"dlmp/cmd/app/control"
)

// maxTypedAhead is how many lines may wait while a command runs. Further ones are dropped, and the prompt says so.
const maxTypedAhead = 256

// terminal is a prompt with history and completion, above which the command's other output scrolls.
// The keyboard is raw only while the prompt is shown, so that Ctrl-C is a signal at every other time.
type terminal struct {
	*term.Terminal
	keyboard  *os.File
	screen    io.Writer
	prompting atomic.Bool
	release   func() // has the next interrupt end the process; may be nil
}

func isTerminal(stream any) bool {
	file, ok := stream.(*os.File)
	return ok && term.IsTerminal(int(file.Fd()))
}

// findTerminal returns nil unless a person is at the command's terminal. Otherwise it routes the command's output past the prompt.
func findTerminal(in *invocation) *terminal {
	keyboard, _ := in.Stdin.(*os.File)
	screen, _ := in.Stdout.(*os.File)
	if in.json || !isTerminal(in.Stdin) || !isTerminal(in.Stdout) || !canPrompt(keyboard, screen) {
		return nil
	}
	t := &terminal{keyboard: keyboard, screen: in.Stdout, release: in.releaseSignals, Terminal: term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard, in.Stdout}, "dlmp> ")}
	if width, height, err := term.GetSize(int(screen.Fd())); err == nil && width > 0 {
		_ = t.SetSize(width, height)
	}
	if in.Stdout = t; isTerminal(in.Stderr) {
		in.Stderr = t
	}
	return t
}

func (t *terminal) Write(p []byte) (int, error) {
	if t.prompting.Load() {
		return t.Terminal.Write(p)
	}
	return t.screen.Write(p)
}

// converse runs what is typed until ctx ends, or the person leaves with Ctrl-C or Ctrl-D, which it reports.
func (t *terminal) converse(ctx context.Context, server *control.Client) (left bool) {
	before, err := term.MakeRaw(int(t.keyboard.Fd()))
	if err != nil {
		fmt.Fprintln(t, "This terminal cannot show a prompt:", err)
		return false
	}
	t.prompting.Store(true)
	defer func() {
		t.prompting.Store(false)
		_ = term.Restore(int(t.keyboard.Fd()), before)
		fmt.Fprint(t, "\r\x1b[K") // takes the prompt away
	}()
	t.AutoCompleteCallback = func(line string, position int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		head := t.complete(ctx, server, line[:position])
		return head + line[position:], len(head), true
	}
	talk, leave := context.WithCancel(ctx)
	defer leave()
	lines := make(chan string, maxTypedAhead)
	go t.read(lines, leave)
	for {
		select {
		case line := <-lines:
			if text, _, err := server.Run(talk, line); err == nil {
				fmt.Fprintln(t, text)
			} else if talk.Err() == nil {
				fmt.Fprintln(t, err)
			}
		case <-talk.Done():
			return ctx.Err() == nil
		}
	}
}

// read cannot be interrupted, so it may last until the process ends.
func (t *terminal) read(lines chan<- string, leave func()) {
	for {
		line, err := t.ReadLine()
		if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
			if leave(); t.release != nil {
				t.release()
			}
			return
		}
		if strings.TrimSpace(line) == "" {
			continue
		}
		select {
		case lines <- line:
		default:
			fmt.Fprintln(t, "Too many commands are waiting; that one was dropped.")
		}
	}
}

// complete extends a line as far as all its completions agree, and lists them when that adds nothing.
func (t *terminal) complete(ctx context.Context, server *control.Client, typed string) string {
	lines, _ := server.Complete(ctx, typed) // with no server there is nothing to offer
	if len(lines) == 0 {
		return typed
	}
	common := lines[0]
	for _, line := range lines {
		for !strings.HasPrefix(line, common) {
			_, size := utf8.DecodeLastRuneInString(common)
			common = common[:len(common)-size]
		}
	}
	if len(common) > len(typed) {
		return common
	}
	fmt.Fprintln(t, strings.Join(lines, "\n"))
	return typed
}
