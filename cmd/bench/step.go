//go:build linux

package main

import (
	"context"
	"fmt"
	"os/exec"
	"regexp"
	"strconv"
)

// step runs the Go benchmark, so it needs the go command and the source.
func (t *trial) step(ctx context.Context) error {
	//nolint:gosec // The arguments are numbers.
	said, err := endWithChildren(exec.CommandContext(ctx, "go", "test", "-run", "^$", "-benchtime", t.span.String(),
		"-bench", fmt.Sprintf("^BenchmarkStep$/^players=(%d|%d)$", t.players/10, t.players), "dlmp/gameserver")).CombinedOutput()
	if err != nil {
		return fmt.Errorf("go test: %w\n%s", err, said)
	}
	return t.readSteps(string(said), t.players/10, t.players)
}

func (r *result) readSteps(said string, few, many int) (err error) {
	value := func(players int, unit string) (number float64) {
		found := regexp.MustCompile(fmt.Sprintf(`(?m)^BenchmarkStep/players=%d\b.*\s(\S+) %s`, players, unit)).FindStringSubmatch(said)
		if found == nil {
			err = fmt.Errorf("BenchmarkStep/players=%d gave no %s:\n%s", players, unit, said)
		} else if err == nil {
			number, err = strconv.ParseFloat(found[1], 64)
		}
		return number
	}
	r.add("growth_ratio", value(many, "ns/player")/value(few, "ns/player"))
	for _, players := range []int{few, many} {
		r.add(fmt.Sprintf("ns_per_player_at_%d", players), value(players, "ns/player"))
		r.add(fmt.Sprintf("allocations_per_pose_at_%d", players), value(players, "allocs/pose"))
	}
	return err
}
