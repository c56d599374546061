package app

import (
	"context"

	"github.com/alecthomas/kong"
)

// Grammar is the tree of commands and flags.
func Grammar() *kong.Node {
	return new(invocation).parser(context.Background(), &commandLine{}).Model.Node
}
