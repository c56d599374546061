package app

import (
	"context"
	"fmt"
	"strings"

	"dlmp/cmd/app/config"
	"dlmp/cmd/app/luatest"
)

type testCommand struct {
	Name     string `arg:"" help:"The resource, which may be a bundled one."`
	Only     string `placeholder:"TEXT" help:"Run only the cases whose names hold this."`
	Postgres string `placeholder:"URL" help:"Test on PostgreSQL. Use a throwaway database: each case leaves roles and schemas in it."`
}

func (c testCommand) Run(ctx context.Context, in *invocation) error {
	cfg, err := config.Load(in.dir, in.Environ)
	if err != nil {
		return err
	}
	// A test plays on a default server, but within the budgets and behind the auth resource of this one.
	usual := config.Default()
	usual.Limits, usual.Game.AuthResource = cfg.Limits, cfg.Game.AuthResource
	options := luatest.Options{Resource: c.Name, Rules: rules(usual, in.catalog(usual), nil), PostgresURL: c.Postgres, Only: c.Only}

	results, failed := []luatest.Result{}, 0
	err = luatest.Run(ctx, options, func(r luatest.Result) {
		results = append(results, r)
		line := "ok    " + r.Name
		if r.Failure != "" {
			failed++
			line = "FAIL  " + r.Name + strings.ReplaceAll(strings.TrimRight("\n"+r.Failure+"\n"+r.Output, "\n"), "\n", "\n      ")
		}
		if !in.json {
			in.print(line, nil)
		}
	})
	switch {
	case err != nil:
		return err
	case len(results) == 0 && c.Only != "":
		return fmt.Errorf("no test of %s has %q in its name", c.Name, c.Only)
	case len(results) == 0:
		return fmt.Errorf("%s has no test; call dlmp.test.case in a file such as %s/tests/%s_test.lua", c.Name, c.Name, c.Name)
	}
	in.print(fmt.Sprintf("%d passed, %d failed", len(results)-failed, failed), map[string]any{"passed": len(results) - failed, "failed": failed, "tests": results})
	if failed > 0 {
		return fmt.Errorf("%d of the %d tests of %s failed", failed, len(results), c.Name)
	}
	return nil
}
