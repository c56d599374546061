package app

import (
	"dlmp/cmd/app/luatest"
	"dlmp/cmd/app/scaffold"
	"dlmp/gameserver/script"
	"dlmp/gameserver/script/binding"
)

type stubsCommand struct{}

func (stubsCommand) Run(in *invocation) error {
	path, err := scaffold.WriteStubs(in.dir, stubs())
	if err == nil {
		in.print("Wrote "+path+".", map[string]string{"path": path})
	}
	return err
}

func stubs() string { return binding.StubsHeader + script.Stubs() + luatest.Stubs() }
