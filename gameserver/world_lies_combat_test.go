package gameserver_test

import (
	"slices"
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

func shooting(weapon string, times int, alter ...func(*protocol.Shoot)) func(*yard) {
	return func(y *yard) { y.fire(weapon, times, alter...) }
}

func shotCrossing(code string) func(*yard) {
	return func(y *yard) { y.crossing(y.ann, y.shot(y.ann, "pistol", y.bob), code) }
}

func (y *yard) volley(weapon string, shots int) {
	for range shots {
		y.ann.Queue(y.shot(y.ann, weapon, y.bob))
	}
}

func TestNoLieAboutAShotDoesHarm(t *testing.T) {
	const facts, club = `P.health(bob), W.rounds(ann, "pistol")`, `W.give(ann, "club")`
	runTrials(t, []trial{
		{"an honest shot", "", shooting("pistol", 1), facts, "80 11", ""},
		{"a weapon not owned", "", shooting("shotgun", 1), facts, "100 12", "ann unowned_weapon"},
		{"a weapon that does not exist", "", shooting("pistol", 1, func(s *protocol.Shoot) { s.Weapon = 99 }), facts, "100 12", "ann unowned_weapon"},
		{"a weapon from a grant yet to come", "", shooting("shotgun", 1, func(s *protocol.Shoot) { s.Grants = 9 }), facts, "100 12", "ann unowned_weapon"},
		{"a weapon that was being taken", "", shotCrossing(`W.take(ann, "pistol")`), facts, "100 nil", ""},
		{"a weapon that was being replaced", "", shotCrossing(`W.take(ann, "pistol") W.give(ann, "pistol", 3)`), facts, "100 3", ""},
		{"a shot that crosses more rounds", "", shotCrossing(`W.give(ann, "pistol", 3)`), facts, "80 14", ""},
		{"no ammunition", `W.take(ann, "pistol") W.give(ann, "pistol", 1)`, shooting("pistol", 3), facts, "80 0", "ann no_ammunition"},
		{"too fast", club, func(y *yard) { y.volley("club", 80) }, `P.health(bob)`, "89", "ann fire_rate"}, // half a second's worth counts
		{"too fast by changing weapons", club, func(y *yard) {
			y.volley("pistol", 3)
			y.volley("club", 5)
		}, facts, "40 9", ""},
		{"no time to reload", `on.damage_proposed = function() hits = (hits or 0) + 1 return false end`, shooting("pistol", 8), `hits`, "7", ""},
		{"more pellets than the weapon has", "", shooting("pistol", 1, func(s *protocol.Shoot) { s.Impacts = slices.Repeat(s.Impacts, 4) }), facts, "100 11", "ann fire_rate"},
		{"no pellet at all", `on.weapon_fired = function() shown = true end`, shooting("pistol", 1, func(s *protocol.Shoot) { s.Impacts = nil }), `shown`, "nil", ""},
		{"shots bunched by a stall", club, func(y *yard) {
			y.stall(y.ann, 4*time.Second)
			y.volley("club", 80)
		}, `P.health(bob)`, "89", ""},
		{"a quick shot after respawning", `W.define("cannon", { damage = 1, range = 50, interval = 30 }) W.give(ann, "cannon")`, func(y *yard) {
			y.fire("cannon", 1)
			y.lua(`P.spawn(ann, at(0)) W.give(ann, "pistol", 12)`)
			y.fire("pistol", 1)
		}, facts, "79 11", ""},
		{"from far away", `P.teleport(bob, at(0, 90))`, shooting("pistol", 1, func(s *protocol.Shoot) { s.Origin[1] = 85 }), facts, "100 11", "ann shot_origin"},
		{"by a passenger whose news of the vehicle is old", `V.seat(bob, V.create("car", at(0))) V.seat(ann, 1)`, func(y *yard) {
			shot := y.shot(y.ann, "pistol", y.bob)
			_, err := y.bob.DriveTo(point{0, 120, 0}, 0)
			y.must(err)
			y.ann.Do(shot)
		}, facts, "100 11", ""},
		{"from a little way off", "", shooting("pistol", 1, func(s *protocol.Shoot) { s.Origin[0] = 8 }), facts, "100 11", ""},
		{"from where a teleport has just taken it", "", shotCrossing(`P.teleport(ann, at(0, 30))`), facts, "80 11", ""},
		{"beyond the range", `P.teleport(bob, at(0, 60))`, shooting("pistol", 1), facts, "100 11", "ann shot_range"},
		{"through a wall", `P.teleport(bob, at(25))`, shooting("pistol", 1), facts, "100 11", ""},
		{"from the far side of a wall", `P.teleport(ann, at(19.5)) P.teleport(bob, at(25))`, shooting("pistol", 1, func(s *protocol.Shoot) { s.Origin[0] = 20.5 }), facts, "100 11", ""},
		{"a miss called a hit", "", shooting("pistol", 5, func(s *protocol.Shoot) { s.Impacts[0].End[1] = 1.5 }), facts, "100 7", ""},
		{"at where the victim was long ago", "", func(y *yard) {
			shot := y.shot(y.ann, "pistol", y.bob)
			_, err := y.bob.WalkTo(point{10, 12, 0}, 0)
			y.must(err)
			y.ann.Do(shot)
		}, facts, "100 11", ""},
		{"at where the victim was a moment ago", "", func(y *yard) {
			shot := y.shot(y.ann, "pistol", y.bob)
			_, err := y.bob.WalkTo(point{10, 4, 0}, 8)
			y.must(err)
			y.ann.Do(shot)
		}, facts, "80 11", ""},
		{"across scopes", `P.set_scope(bob, 1)`, func(y *yard) {
			y.stand(6*time.Second, y.ann)
			y.fire("pistol", 1)
		}, facts, "100 11", "ann wrong_scope"},
		{"at a victim who was changing scope", "", shotCrossing(`P.set_scope(bob, 1)`), facts, "100 11", ""},
		{"at a victim whose change of scope it has not heard of", "", func(y *yard) {
			y.ann.Deaf = true
			y.crossing(y.ann, &protocol.Ping{}, `P.set_scope(bob, 1)`)
			y.stand(8*time.Second, y.ann)
			y.fire("pistol", 1)
		}, facts, "100 11", ""},
		{"while changing scope", "", shotCrossing(`P.set_scope(ann, 1)`), facts, "100 11", ""},
		{"while dying", "", shotCrossing(`P.kill(ann)`), facts, "100 12", ""},
		{"from the last life", "", shotCrossing(`P.spawn(ann, at(0)) W.give(ann, "pistol", 12)`), facts, "100 12", ""},
		{"while being frozen", "", shotCrossing(`P.freeze(ann, true)`), facts, "100 11", ""},
		{"by one who is kicked between two pellets", `W.give(ann, "shotgun", 1) V.create("car", at(0, 10))
			on.vehicle_damage_proposed = function() P.kick(ann) end`, func(y *yard) {
			y.fire("shotgun", 1, func(s *protocol.Shoot) { s.Impacts[0] = protocol.Impact{End: point{0, 9, 1}, Vehicle: 1} })
			same(y, "the number of questions to Bob", len(received[*protocol.Incoming](y.bob)), 0)
		}, `P.health(bob)`, "100", ""},
		{"while driving", annDrives, shooting("pistol", 1), facts, "100 11", ""},
		{"as a passenger", `V.seat(ann, V.create("car", at(0)), 2)`, shooting("pistol", 1), facts, "80 11", ""},
		{"at itself", "", func(y *yard) { y.ann.Do(y.shot(y.ann, "pistol", y.ann)) }, `P.health(ann)`, "100", ""},
		{"at an occupant", `V.seat(bob, V.create("car", at(10)))`, shooting("pistol", 1), facts, "100 11", ""},
		{"at a vehicle in another scope", `V.create("car", at(10), { scope = 1 })`, shooting("pistol", 1, func(s *protocol.Shoot) {
			s.Impacts[0].Player, s.Impacts[0].Vehicle = 0, 1
		}), `V.info(1).health`, "300", "ann wrong_scope"},
		{"at a vehicle that is elsewhere", `V.create("car", at(0, 30))`, shooting("pistol", 1, func(s *protocol.Shoot) {
			s.Impacts[0].Player, s.Impacts[0].Vehicle = 0, 1
		}), `V.info(1).health`, "300", ""},
	})
}

func TestNoVictimIsInvulnerableAndNoHonestOneIsFramed(t *testing.T) {
	const health, club = `P.health(bob)`, `W.give(ann, "club") `
	answering := func(how gameserver.ShotAnswer, play func(*yard)) func(*yard) {
		return func(y *yard) {
			y.bob.Answers = how
			play(y)
		}
	}
	answer := func(y *yard, hits uint16) {
		asked := lastReceived[protocol.Incoming](y.bob)
		y.bob.Do(&protocol.Confirm{ID: asked.ID, Life: asked.Life, Hits: hits})
	}
	runTrials(t, []trial{
		{"a confirmation with no shot", "", func(y *yard) { y.bob.Do(&protocol.Confirm{ID: 1, Life: y.bob.Placement.Life, Hits: 1}) }, health, "100", "bob false_confirmation"},
		{"a confirmation sent twice", "", func(y *yard) {
			y.fire("pistol", 1)
			answer(y, 1)
		}, health, "80", "bob false_confirmation"},
		{"more pellets confirmed than were fired", "", answering(gameserver.AnswerNever, func(y *yard) {
			y.fire("pistol", 1)
			answer(y, 0xffff)
		}), health, "80", ""},
		{"a confirmation of a friend's shot", `P.set_group(ann, 1) P.set_group(bob, 1)`, answering(gameserver.AnswerNever, func(y *yard) {
			y.fire("pistol", 1)
			answer(y, 1)
		}), health, "100", ""},
		{"a confirmation for an old life", "", answering(gameserver.AnswerNever, func(y *yard) {
			y.fire("pistol", 1)
			y.lua(`P.spawn(bob, at(10))`)
			answer(y, 1)
		}), health, "100", ""},
		{"a denial that names another life", "", answering(gameserver.AnswerNever, func(y *yard) {
			y.fire("pistol", 1)
			y.bob.Do(&protocol.Confirm{ID: 1, Life: 999})
		}), health, "80", ""},
		{"an answer after the deadline", "", answering(gameserver.AnswerNever, func(y *yard) {
			y.fire("pistol", 1)
			y.Advance(time.Second)
			answer(y, 1)
		}), health, "80", ""},
		{"a victim who never answers", "", answering(gameserver.AnswerNever, shooting("pistol", 3)), health, "40", ""},
		{"two denials", "", answering(gameserver.AnswerDeny, shooting("pistol", 2)), health, "100", ""},
		{"a victim who keeps denying", "", answering(gameserver.AnswerDeny, shooting("pistol", 5)), health, "40", "bob denied_hits"},
		{"a denier who hides in corrections", "", answering(gameserver.AnswerDeny, func(y *yard) {
			for range 3 {
				y.bob.MoveTo(10, 200, 0)
				y.fire("pistol", 1)
			}
		}), health, "40", "bob teleport"},
		{"a denier who gives two poses one moment", club + `W.equip(ann, "club") P.set_limits(bob, { speed = 40 })`, answering(gameserver.AnswerDeny, func(y *yard) {
			for i := range uint32(6) {
				y.bob.Do(y.pose(y.bob, point{10, 0, 0}))
				dodge := y.pose(y.bob, point{10, 1.5, 0}).(*protocol.Move)
				dodge.Time -= 51 + i
				y.bob.Queue(dodge)
				y.must(y.ann.Shoot(y.bob, false))
			}
		}), health, "96", "bob denied_hits"},
		{"a denier whose poses are few and late", "", answering(gameserver.AnswerDeny, func(y *yard) {
			y.Advance(time.Second)
			shot, leap := y.shot(y.ann, "pistol", y.bob), y.pose(y.bob, point{10, 9, 0}).(*protocol.Move)
			leap.Time -= 500
			y.bob.Do(leap)
			// Snapshots put him at the start until 255 ms before, and at the end 150 ms before. This is a third of the way.
			shot.Impacts[0].End[1], shot.Impacts[0].Seen = 3, shot.Impacts[0].Seen-220
			y.ann.Do(shot)
		}), health, "80", ""},
		{"a background tab", "", func(y *yard) {
			y.Advance(40 * time.Second)
			y.fire("pistol", 4)
			y.stand(tick, y.bob)
		}, health, "20", ""},
		{"a background tab that the server has moved", "", func(y *yard) {
			y.lua(`P.teleport(bob, at(0, 10))`)
			y.fire("pistol", 2)
			y.Advance(5 * time.Second)
			y.fire("pistol", 2)
		}, health, "20", ""},
		{"a frozen tab", "", answering(gameserver.AnswerNever, func(y *yard) {
			y.bob.Deaf = true
			y.Advance(10 * time.Second)
			y.fire("pistol", 4)
			y.Advance(time.Second)
			for _, asked := range received[*protocol.Incoming](y.bob) {
				y.bob.Queue(&protocol.Confirm{ID: asked.ID, Life: asked.Life, Hits: 1})
			}
		}), health, "20", ""},
		{"a frozen tab that a friend would make flood the server", club + `P.set_group(ann, 1) P.set_group(bob, 1)`, answering(gameserver.AnswerNever, func(y *yard) {
			for range 100 {
				y.ann.Do(y.shot(y.ann, "club", y.bob))
			}
			same(y, "the number of answers owed", len(received[*protocol.Incoming](y.bob)), 64)
		}), health, "100", ""},
		// In the rest Bob's denials are honest: his client cannot see the shots as the server does.
		{"a victim that has forgotten the pose from before its stall", club, answering(gameserver.AnswerDeny, func(y *yard) {
			y.stall(y.bob, 4*time.Second)
			y.volley("club", 4)
		}), health, "96", ""},
		{"a victim whose path through a gap was not straight", club, answering(gameserver.AnswerDeny, func(y *yard) {
			y.Advance(time.Second)
			y.bob.MoveTo(10, 0.2, 0)
			seen := y.clock() - 150
			y.fire("club", 3, func(s *protocol.Shoot) { s.Impacts[0].Seen = seen })
		}), health, "97", ""},
		{"a victim that has yet to hear of new groups", club + `P.set_group(ann, 1) P.set_group(bob, 1)`, func(y *yard) {
			y.stand(time.Second, y.ann, y.bob)
			y.Queue(func() { y.must(y.Core.SetGroup(y.ann.ID, 2)) })
			y.volley("club", 4)
		}, health, "96", ""},
	})
}

func TestNoLieAboutAnInventoryOrAnExplosionAddsToIt(t *testing.T) {
	const rounds, launcher = `W.rounds(ann, "pistol"), W.rounds(ann, "shotgun")`, `W.give(ann, "launcher", 1) `
	report := func(y *yard, weapon string, count uint32) *protocol.Inventory {
		return &protocol.Inventory{Life: y.ann.Placement.Life, Grants: y.ann.Grants, Weapons: []protocol.Holding{{Weapon: y.ann.WeaponNamed(weapon).ID, Rounds: count}}}
	}
	const blasts, counted = `bursts = 0 on.explosion = function() bursts = bursts + 1 end `, `bursts, P.health(bob) < 100`
	rocket := func(wait time.Duration, flights ...uint16) func(*yard) {
		return func(y *yard) {
			y.fire("launcher", 1)
			y.Advance(wait)
			for _, flight := range flights {
				y.ann.Do(&protocol.Detonate{Shot: y.shots, Flight: flight})
			}
		}
	}
	runTrials(t, []trial{
		{"fewer rounds than granted", "", func(y *yard) { y.ann.Do(report(y, "pistol", 5)) }, rounds, "5 nil", ""},
		{"more rounds than granted", "", func(y *yard) { y.ann.Do(report(y, "pistol", 13)) }, rounds, "12 nil", "ann inflated_inventory"},
		{"a weapon never granted", "", func(y *yard) { y.ann.Do(report(y, "shotgun", 1)) }, rounds, "12 nil", "ann inflated_inventory"},
		{"a report that crosses a grant", "", func(y *yard) { y.crossing(y.ann, report(y, "pistol", 12), `W.give(ann, "pistol", 6)`) }, rounds, "18 nil", ""},
		{"a report that crosses a take", "", func(y *yard) { y.crossing(y.ann, report(y, "pistol", 12), `W.take(ann, "pistol")`) }, rounds, "nil nil", ""},
		{"taking up a weapon never granted", "", func(y *yard) {
			y.ann.Do(&protocol.Equip{Life: y.ann.Placement.Life, Weapon: y.ann.WeaponNamed("shotgun").ID})
		}, `W.equipped(ann)`, "pistol", ""},
		{"an honest rocket", blasts + launcher, rocket(250*time.Millisecond, 500), counted, "1 true", ""},
		{"an invented explosion", blasts, func(y *yard) { y.ann.Do(&protocol.Detonate{Shot: 1, Flight: 500}) }, counted, "0 false", "ann false_explosion"},
		{"an exploding bullet", blasts + `P.teleport(bob, at(25))`, func(y *yard) {
			y.fire("pistol", 1)
			y.ann.Do(&protocol.Detonate{Shot: 1, Flight: 500})
		}, counted, "0 false", "ann false_explosion"},
		{"another's rocket", blasts + launcher, func(y *yard) {
			y.fire("launcher", 1)
			y.bob.Do(&protocol.Detonate{Shot: 1})
		}, counted, "0 false", "bob false_explosion"},
		{"a rocket that was refused", blasts, rocket(0, 500), counted, "0 false", "ann unowned_weapon"},
		{"a rocket that bursts twice", blasts + launcher, rocket(250*time.Millisecond, 500, 500, 550), counted, "1 true", ""},
		{"a rocket faster than its speed", blasts + launcher + `P.teleport(bob, at(0, 55))`, rocket(0, 2750), counted, "0 false", ""},
		{"a rocket kept as a mine", blasts + launcher, rocket(2500*time.Millisecond, 500), counted, "0 false", ""},
		{"a rocket through a wall", blasts + launcher + `P.teleport(bob, at(22))`, rocket(time.Second, 1100), counted, "1 false", ""},
		{"a rocket that a change of scope overtook", blasts + launcher, func(y *yard) {
			y.fire("launcher", 1)
			y.crossing(y.ann, &protocol.Detonate{Shot: 1, Flight: 500}, `P.set_scope(ann, 1) P.set_scope(bob, 1)`)
		}, counted, "0 false", ""},
	})
}
