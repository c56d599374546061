package app

import (
	"cmp"
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/alecthomas/kong"
)

// release is set by the linker, in make build and make dist.
var release string

func version() string {
	if info, ok := debug.ReadBuildInfo(); ok && info.Main.Version != "(devel)" {
		return cmp.Or(release, info.Main.Version, "devel")
	}
	return cmp.Or(release, "devel")
}

type versionFlag bool

// BeforeReset is kong's hook, which runs before it misses a command.
func (versionFlag) BeforeReset(parser *kong.Kong, in *invocation) error {
	in.print(fmt.Sprintf("dlmp %s (%s, %s/%s)", version(), runtime.Version(), runtime.GOOS, runtime.GOARCH),
		map[string]string{"version": version(), "go": runtime.Version(), "os": runtime.GOOS, "arch": runtime.GOARCH})
	parser.Exit(0)
	return nil
}
