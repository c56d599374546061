package app

import (
	"bufio"
	"context"
	"errors"
	"fmt"
	"strings"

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
	if screen := takeTerminal(in); screen != nil {
		defer screen.restore()
		in.print(status+"\nType help for the commands. Tab completes, and Ctrl-D leaves.", nil)
		screen.converse(ctx, server)
		return nil
	}
	return runScript(ctx, in, server)
}

// runScript runs each line of a pipe or a file, and stops at the first that fails.
func runScript(ctx context.Context, in *invocation, server *control.Client) error {
	lines := bufio.NewScanner(in.Stdin)
	for number := 1; lines.Scan(); number++ {
		line := strings.TrimSpace(strings.TrimPrefix(lines.Text(), "\ufeff"))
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
