package main

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

const (
	mainPackage     = "./cmd/dlmp"
	versionVariable = "dlmp/cmd/app.release"
)

type target struct{ os, arch string }

var targets = []target{
	{"linux", "amd64"}, {"linux", "arm64"},
	{"darwin", "amd64"}, {"darwin", "arm64"},
	{"windows", "amd64"}, {"windows", "arm64"},
}

func (t target) String() string { return t.os + "/" + t.arch }

// chooseTargets keeps the order of [targets]. No name means all.
func chooseTargets(names []string) ([]target, error) {
	for _, name := range names {
		if !slices.ContainsFunc(targets, func(t target) bool { return t.String() == name }) {
			return nil, fmt.Errorf("there is no target %q; choose among %s", name, targets)
		}
	}
	return slices.DeleteFunc(slices.Clone(targets), func(t target) bool { return len(names) > 0 && !slices.Contains(names, t.String()) }), nil
}

// environ overrides whatever of the builder's own settings would change the binary. An empty value would not override go env -w.
func (t target) environ() []string {
	return append(os.Environ(), "GOOS="+t.os, "GOARCH="+t.arch, "CGO_ENABLED=0", "GOAMD64=v1", "GOARM64=v8.0",
		"GOFIPS140=off", "GOWORK=off", "GOFLAGS=-trimpath -buildvcs=false")
}

// runGo returns the standard output of the go command.
func (r release) runGo(ctx context.Context, t target, args ...string) ([]byte, error) {
	var said strings.Builder
	command := exec.CommandContext(ctx, r.goCommand, args...) //nolint:gosec // The builder names it.
	command.Dir, command.Env, command.Stderr = r.source, t.environ(), &said
	output, err := command.Output()
	if err != nil {
		return nil, fmt.Errorf("go %s failed (%w):\n%s", args[0], err, strings.TrimSpace(said.String()))
	}
	return output, nil
}

// compile leaves out the debugger's tables. Panics and profiles still name their functions and lines.
// .ci/run gives the compiler the same flags, so that both share one set of compiled packages.
func (r release) compile(ctx context.Context, t target) ([]byte, error) {
	work, err := os.MkdirTemp("", "dlmp-dist-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(work)
	binary := filepath.Join(work, "dlmp")
	if _, err := r.runGo(ctx, t, "build", "-gcflags=all=-dwarf=false", "-ldflags=-s -w -X "+versionVariable+"="+r.version, "-o", binary, mainPackage); err != nil {
		return nil, err
	}
	return os.ReadFile(binary)
}
