package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"dlmp/cmd/app/control"
)

type consoleCommand struct {
	Command []string `arg:"" optional:"" help:"A command and its arguments, such as: kick Ada Please be kind. \"help\" lists them."`
}

func (c consoleCommand) Run(ctx context.Context, in *invocation) error {
	server := control.NewClient(in.dir)
	if len(c.Command) > 0 {
		text, data, err := server.Run(ctx, c.Command[0], c.Command[1:]...)
		switch {
		case err != nil:
		case data == nil:
			in.print(text, map[string]string{"message": text})
		default:
			in.print(text, data)
		}
		return err
	}
	if in.json {
		return errors.New("--json needs a command")
	}
	status, _, err := server.Run(ctx, "status")
	if err != nil {
		return err
	}
	if screen := findTerminal(in); screen != nil {
		in.print(status+"\nType help for the commands. Tab completes, and Ctrl-D leaves.", nil)
		screen.converse(ctx, server)
		return nil
	}
	finished := make(chan error, 1)
	go func() { finished <- runScript(ctx, in, server) }() // a read of standard input cannot be interrupted
	select {
	case err := <-finished:
		return err
	case <-ctx.Done():
		return errors.New("interrupted")
	}
}

// withConsoleWordsLast moves the words of a console command behind "--", so that one such as -5 is not taken for a flag.
func withConsoleWordsLast(args []string) []string {
	var flags, words []string
	for i := 0; i < len(args); i++ {
		switch arg := args[i]; {
		case arg == "--":
			return args
		case arg == "--dir" && i+1 < len(args):
			flags = append(flags, arg, args[i+1])
			i++
		case arg == "--json", strings.HasPrefix(arg, "--dir="), len(words) < 2 && strings.HasPrefix(arg, "-"):
			flags = append(flags, arg)
		default:
			words = append(words, arg)
		}
	}
	if len(words) < 2 || words[0] != "console" {
		return args
	}
	return slices.Concat(words[:1], flags, []string{"--"}, words[1:])
}

// runScript runs each line of a pipe or a file, and stops at the first that fails.
func runScript(ctx context.Context, in *invocation, server *control.Client) error {
	lines := bufio.NewScanner(transform.NewReader(in.Stdin, unicode.BOMOverride(transform.Nop)))
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimSpace(lines.Text())
		if !utf8.ValidString(line) || strings.ContainsRune(line, 0) {
			return fmt.Errorf("line %d: the input is not UTF-8; save it as UTF-8", number)
		}
		if line == "" || line[0] == '#' {
			continue
		}
		text, _, err := server.Run(ctx, line)
		if err != nil {
			return fmt.Errorf("line %d: %w", number, err)
		}
		in.print(text, nil)
	}
	return lines.Err()
}
