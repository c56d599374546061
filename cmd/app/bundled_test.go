package app_test

import "testing"

// mover is a game mode of somebody else's, which moves players between scopes with no regard for the bundled ones.
var mover = files{
	"resources/mover/resource.toml": `scripts = ["server.lua"]
		depends = ["deathmatch"]`,
	"resources/mover/server.lua": `dlmp.export("move", dlmp.players.set_scope) dlmp.export("scope", dlmp.players.scope)`,
	"resources/mover/tests/mover_test.lua": `local test = dlmp.test
		test.case("the match follows its scope, and the town leaves other scopes alone", function()
			local ada = test.join("Ada")
			test.call("arsenal", "give", ada, "sniper")
			test.call("mover", "move", ada, 100)
			test.equal({ test.player(ada).group, test.player(ada).weapon }, { 1, "rifle" })
			test.call("mover", "move", ada, 7)
			local client = test.player(ada)
			test.equal({ client.group, client.weapon, client.weapons.rifle, test.call("mover", "scope", ada) }, { 0, "sniper", nil, 7 })
			test.equal(test.say(ada, "/dm"):match("[^\n]*$"), "You can join only from the town.")
			test.place(ada, 0, -10, 0)
			test.fall(ada, 30)
			test.request_spawn(ada)
			test.advance(5)
			test.equal(test.player(ada).alive, false)
		end)
		test.case("a bad setting stops the start and is named", function()
			for _, case in ipairs({
				{ "deathmatch", { score_limit = 0 }, "score_limit must be a whole number from 1" },
				{ "freeroam", { free_cars = { "tank" } }, "free_cars names tank" },
				{ "hud", { speed_unit = "knots" }, "speed_unit must be" },
			}) do
				local _, problem = pcall(test.configure, case[1], case[2])
				test.contains(tostring(problem) .. table.concat(test.errors()), case[3])
			end
		end)`,
}

func TestTheBundledModesGetAlongWithAnotherAndRefuseBadSettings(t *testing.T) {
	dir := t.TempDir()
	mover.writeTo(t, dir)
	succeed(t, "test", "mover", "--dir", dir)
}
