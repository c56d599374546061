package app

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"unicode/utf8"

	"golang.org/x/term"

	"dlmp/cmd/app/control"
)

// terminal is a prompt with history and completion, above which other output scrolls.
type terminal struct {
	*term.Terminal
	restore func()
}

// takeTerminal returns nil unless a person is at the command's terminal. Otherwise it routes the command's output
// through the prompt, and the caller must restore the terminal.
func takeTerminal(in *invocation) *terminal {
	isTerminal := func(stream any) bool {
		file, ok := stream.(*os.File)
		return ok && term.IsTerminal(int(file.Fd()))
	}
	keyboard, _ := in.Stdin.(*os.File)
	if in.json || !isTerminal(in.Stdin) || !isTerminal(in.Stdout) || !inForeground(keyboard) {
		return nil
	}
	before, err := term.MakeRaw(int(keyboard.Fd()))
	if err != nil {
		return nil
	}
	process := in.Process
	t := &terminal{Terminal: term.NewTerminal(struct {
		io.Reader
		io.Writer
	}{keyboard, in.Stdout}, "dlmp> ")}
	if width, height, err := term.GetSize(int(keyboard.Fd())); err == nil && width > 0 {
		_ = t.SetSize(width, height)
	}
	if in.Stdout = t; isTerminal(in.Stderr) {
		in.Stderr = t
	}
	t.restore = func() {
		_ = term.Restore(int(keyboard.Fd()), before)
		in.Process = process
		fmt.Fprint(in.Stdout, "\r\x1b[K") // takes the prompt away
	}
	return t
}

// converse runs what is typed until Ctrl-C or Ctrl-D, or until ctx ends.
func (t *terminal) converse(ctx context.Context, server *control.Client) {
	t.AutoCompleteCallback = func(line string, position int, key rune) (string, int, bool) {
		if key != '\t' {
			return "", 0, false
		}
		head := t.complete(ctx, server, line[:position])
		return head + line[position:], len(head), true
	}
	left := make(chan struct{})
	go func() { // reading a terminal cannot be interrupted, so this may last until the process ends
		defer close(left)
		for {
			line, err := t.ReadLine()
			if err != nil && !errors.Is(err, term.ErrPasteIndicator) {
				return
			}
			if strings.TrimSpace(line) == "" {
				continue
			}
			text, _, err := server.Run(ctx, line)
			if err != nil {
				text = err.Error()
			}
			fmt.Fprintln(t, text)
		}
	}()
	select {
	case <-left:
	case <-ctx.Done():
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
