package gameserver_test

import (
	"testing"
	"time"

	"dlmp/gameserver"
	"dlmp/gameserver/protocol"
)

func TestAGrantThatCrossesAHitLosesNeitherAndStopsAtTheCap(t *testing.T) {
	y := newYard(t)
	y.lua(`P.damage(bob, 30)`)
	y.ann.Queue(y.shot(y.ann, "pistol", y.bob))
	y.StepOnce() // Bob has been asked, and his answer is on its way
	y.Core.Post(func() { _, _ = y.Core.GiveHealth(y.bob.ID, 25) })
	y.Core.Settle()
	same(y, "Bob's health before the hit", y.bob.Health, 95)
	y.Advance(tick)
	y.is(`P.health(bob), P.give_health(bob, 99), P.give_health(bob, 1), P.give_armour(bob, 150), P.armour(bob)`, "75 25 0 100 100")
	same(y, "Bob's own count", [3]uint32{y.bob.Health, y.bob.Armour, y.bob.Grants}, [3]uint32{100, 100, 3})
	y.is(`W.give(ann, "pistol", 99)`, "19 false")
	y.lua(`P.kill(bob)`)
	y.is(`P.give_health(bob, 5), P.give_armour(bob, 5), W.give(bob, "pistol", 5)`, "0 0 0 false")
}

func TestArmourGoesFirstButNotInAFall(t *testing.T) {
	y := newYard(t)
	y.lua(`P.give_armour(bob, 30)`)
	y.must(y.bob.Fall(5))
	y.must(y.bob.Fall(9))
	y.fire("pistol", 2)
	y.heard("player_damaged bob 24 fall", "player_damaged bob 20 shot by ann with pistol", "player_damaged bob 20 shot by ann with pistol")
	y.is(`P.health(bob), P.armour(bob)`, "66 0")
	same(y, "the last hurt", lastReceived[protocol.Hurt](y.bob), protocol.Hurt{Life: 2, Health: 10, Armour: 10, Harm: protocol.HarmShot, Attacker: 1})

	y.lua(`P.set_limits(bob, { safe_fall = 20 })`)
	y.must(y.bob.Fall(19))
	y.heard()
	y.lua(`P.set_limits(bob) P.teleport(bob, at(10, 0, 9))`)
	_, err := y.bob.WalkTo(point{10, 0, 0}, 30) // without the flag
	y.must(err)
	y.stand(tick, y.bob)
	y.heard("player_damaged bob 24 fall")
}

func TestAKillIsCreditedToTheLastAttackerWithinTenSeconds(t *testing.T) {
	y := newYard(t)
	y.lua(`P.damage(bob, 10, ann)`)
	y.Advance(8 * time.Second)
	y.must(y.bob.Fall(18))
	y.heard("player_damaged bob 10 script by ann", "player_damaged bob 90 fall", "player_died bob 90 fall by ann")
	same(y, "Bob's news", lastReceived[protocol.Died](y.bob), protocol.Died{Life: 2, Harm: protocol.HarmFall, Killer: 1})

	for _, c := range []struct {
		name, between string
		wait          time.Duration
	}{{"late", "nil", 10100 * time.Millisecond}, {"in another life", "P.spawn(bob) P.damage(bob, 10)", 0}, {"gone", "P.kick(ann)", 0}} {
		y.lua(`P.spawn(bob) P.damage(bob, 10, ann)`)
		y.lua(c.between)
		y.Advance(c.wait)
		y.events = nil
		y.lua(`P.kill(bob)`)
		same(y, "the death with an attacker "+c.name, y.events[1], "player_died bob 90 script")
	}
}

func TestAKillerOutOfViewIsNotNamedToTheVictim(t *testing.T) {
	y := newYard(t)
	y.lua(`P.teleport(ann, at(0, 400))`)
	y.lua(`P.kill(bob, ann)`)
	y.heard("player_damaged bob 100 script by ann", "player_died bob 100 script by ann")
	same(y, "what each learnt", [3]uint32{lastReceived[protocol.Died](y.bob).Killer, lastReceived[protocol.Hurt](y.bob).Attacker, lastReceived[protocol.Hit](y.ann).Player}, [3]uint32{})
}

func TestTheAbyssTakesWhatSinksBelowTheFloor(t *testing.T) {
	y := newYard(t)
	y.lua(`on.damage_proposed = function() return false end P.teleport(bob, at(600, 0, -31))`)
	y.heard()
	y.lua(`P.teleport(bob, at(600, 0, -33))`)
	y.heard("player_damaged bob 100 abyss", "player_died bob 100 abyss")
	y.lua(`V.create("car", at(0, 50, -6)) dlmp.world.set_floor(-5)`)
	y.heard("vehicle_damaged 1 300 abyss", "vehicle_destroyed 1 300 abyss")
	y.lua(`dlmp.world.set_floor() P.teleport(ann, at(600, 0, -20))`)
	y.is(`P.is_alive(ann)`, "true")
}

func TestTheModeChoosesWhenAndWhereTheDeadReturn(t *testing.T) {
	y := newYard(t)
	y.lua(`P.give_armour(ann, 9) P.set_group(ann, 4) P.set_color(ann, "#ff8800") P.freeze(ann, true) P.kill(ann) P.respawn(ann, 9) P.respawn(ann, 2, at(0, 7))`)
	y.events = nil
	same(y, "the countdown", lastReceived[protocol.Respawning](y.ann).In, 2000)
	same(y, "what Bob sees", y.bob.Statuses[1], protocol.Status{Player: 1, Dead: true, Weapon: 1, Group: 4, Color: 0xffff8800})
	y.ann.Do(&protocol.SpawnRequest{})
	y.Advance(1900 * time.Millisecond)
	y.is(`P.is_spawned(ann), P.is_alive(ann), #W.inventory(ann)`, "true false 1")
	y.Advance(tick)
	y.heard("player_spawned ann true")
	y.is(`where(ann), P.health(ann), P.armour(ann), P.is_frozen(ann), W.inventory(ann), P.group(ann), P.color(ann)`, "0.0,7.0,0.0 100 0 false [] 4 #ff8800")

	y.lua(`P.respawn(ann, 0)`)
	y.ann.Do(&protocol.SpawnRequest{})
	y.heard()
	y.lua(`P.kill(ann)`)
	y.ann.Do(&protocol.SpawnRequest{})
	y.is(`P.is_alive(ann), where(ann), P.free_point(ann, { at(10), at(40) }).x`, "true 0.0,0.0,0.0 40")
	y.lua(`P.despawn(ann)`)
	y.is(`P.is_spawned(ann), P.pose(ann)`, "false nil")
	same(y, "the number of players in Bob's view", len(y.bob.Sees), 0)
}

func TestAFrozenPlayerCanBeHurtAndMovedAndWalksOnceFreed(t *testing.T) {
	y := newYard(t)
	y.lua(`P.freeze(bob, true) P.teleport(bob, at(12))`)
	y.fire("pistol", 1)
	y.bob.MoveTo(12.5, 0, 0)
	y.is(`P.is_frozen(bob), P.health(bob), where(bob)`, "true 80 12.0,0.0,0.0")
	same(y, "what Bob was told", y.bob.Frozen, true)
	y.lua(`P.freeze(bob, false)`)
	y.bob.MoveTo(12.5, 0, 0)
	y.is(`where(bob)`, "12.5,0.0,0.0")
	y.heard("player_damaged bob 20 shot by ann with pistol")
}

func TestDamageFollowsTheWeaponTable(t *testing.T) {
	y := newYard(t)
	y.must(y.ann.Shoot(y.bob, true))
	same(y, "Ann's news", lastReceived[protocol.Hit](y.ann), protocol.Hit{Player: 2, Amount: 40, Head: true})
	y.lua(`W.give(ann, "shotgun", 4) W.equip(ann, "shotgun") V.create("car", at(0, 10))`)
	y.must(y.ann.Shoot(y.bob, true)) // four pellets at half the range
	y.must(y.ann.ShootVehicle(1))
	y.must(y.ann.Shoot(y.bob, false))
	y.heard("player_damaged bob 40 shot by ann with pistol head", "player_damaged bob 30 shot by ann with shotgun", "vehicle_damaged 1 90 shot by ann with shotgun",
		"player_damaged bob 30 shot by ann with shotgun", "player_died bob 30 shot by ann with shotgun")
	same(y, "Ann's news", lastReceived[protocol.Hit](y.ann), protocol.Hit{Player: 2, Amount: 30, Fatal: true})
}

func TestAModeReadsAndChangesAnInventory(t *testing.T) {
	y := newYard(t)
	y.lua(`changes, fired = 0, {} on.vitals_changed = function(p) changes = changes + (p == ann and 1 or 0) end on.weapon_fired = function(_, w) table.insert(fired, w) end`)
	y.is(`W.all(), W.info("shotgun"), W.info("bow")`,
		`["pistol","shotgun","club","launcher"] {"label":"Old faithful","look":"shotgun","magazine":2,"max_rounds":10,"name":"shotgun"} nil`)
	y.is(`W.equip(ann, "club"), P.give_armour(ann, 1), W.give(ann, "club")`, "false 1 0 true")
	y.is(`changes, W.equipped(ann)`, "1 pistol")
	y.fire("pistol", 2)
	y.is(`fired, W.inventory(ann)`, `["pistol","pistol"] [{"loaded":4,"name":"pistol","rounds":10},{"loaded":0,"name":"club","rounds":0}]`)
	y.must(y.ann.Reload())
	y.is(`W.inventory(ann)[1].loaded, changes`, "6 4")
	y.must(y.ann.Equip(y.ann.WeaponNamed("club").ID))
	same(y, "the weapon that Bob sees", y.bob.Statuses[1].Weapon, y.ann.Weapon)
	y.is(`W.equipped(ann), W.equip(ann), W.equipped(ann)`, "club true nil")
	same(y, "the weapon in Ann's hands", y.ann.Weapon, 0)
}

func TestAGroupSparesItsMembersAndTheirVehiclesButNotTheAttacker(t *testing.T) {
	y := newYard(t)
	y.lua(`P.set_group(ann, 3) P.set_group(bob, 3)`)
	y.fire("pistol", 4)
	y.lua(`dlmp.world.explode(at(5), { radius = 40, damage = 10, attacker = ann })`)
	y.lua(`P.damage(bob, 1, ann) V.seat(bob, V.create("car", at(10)))`)
	y.must(y.ann.ShootVehicle(1))
	y.heard("explosion 5.0,0.0,0.3 40 0 ann", "player_damaged ann 10 explosion by ann", "player_damaged bob 1 script by ann", "vehicle_entered bob 1 1")
}

func TestAHandlerThatRefusesOrFailsPreventsTheDamage(t *testing.T) {
	y := newYard(t)
	y.lua(`on.damage_proposed = function(p, d) asked = { names[p], d } return false end`)
	y.fire("pistol", 1)
	y.is(`asked`, `["bob",{"amount":20,"attacker":1,"cause":"shot","head":false,"weapon":"pistol"}]`)
	y.lua(`on.damage_proposed = function() error("oops") end`)
	y.fire("pistol", 1)
	y.wantError("oops")
	y.lua(`on.damage_proposed = function(p) P.spawn(p, at(10)) end`)
	y.fire("pistol", 1)
	y.heard("player_spawned bob false")

	y.lua(`on.damage_proposed = nil`)
	y.write(files{"guard/server.lua": `dlmp.events.on("damage_proposed", function() return false end)
		dlmp.events.on("stop", function() dlmp.timers.sleep(1) end)`})
	y.must(y.Start("guard"))
	y.Queue(func() { y.Host.Restart("guard", y.must) })
	y.fire("pistol", 2)
	y.heard()
	y.Advance(time.Second)
	y.console("stop guard")
	y.fire("pistol", 1)
	y.heard("player_damaged bob 20 shot by ann with pistol")
}

func TestAShotOutlivesItsShooterButNotItsShootersLeaving(t *testing.T) {
	y := newYard(t)
	y.bob.Answers = gameserver.AnswerNever
	y.fire("pistol", 1)
	y.lua(`P.kill(ann)`)
	y.Advance(time.Second)
	y.is(`P.health(bob)`, "80")
	y.lua(`P.spawn(ann, at(0)) W.give(ann, "pistol", 1)`)
	y.fire("pistol", 1)
	y.ann.Quit()
	y.Advance(time.Second)
	y.is(`P.health(bob)`, "80")
}

func TestARocketBurstsWhereItStrikesAndLeavesAFire(t *testing.T) {
	y := newYard(t)
	y.lua(`W.give(ann, "launcher", 1) W.equip(ann, "launcher") P.give_armour(bob, 70)`)
	y.must(y.ann.ShootAt(point{10, 0, 1.45}))
	same(y, "what Bob saw", lastReceived[protocol.Explosion](y.bob), protocol.Explosion{Position: point{9.7, 0, 1.45}, Radius: 4, Player: 1, Shot: 1})
	same(y, "the kind of prop", y.bob.Props[1].Kind, protocol.PropFire)
	y.Advance(2 * time.Second)
	y.heard("explosion 9.7,0.0,1.5 4 0 ann", "player_damaged bob 60 explosion by ann with launcher",
		"player_damaged bob 10 fire by ann with launcher", "player_damaged bob 10 fire by ann with launcher")
	y.is(`P.health(bob), P.armour(bob)`, "80 10")
	same(y, "the number of fires", len(y.bob.Props), 0)
}

func TestABlastFadesWithDistanceAndAWallOrAVehicleShelters(t *testing.T) {
	y := newYard(t)
	y.lua(`P.teleport(ann, at(13.6)) P.teleport(bob, at(21)) dlmp.world.explode(at(18), { radius = 8, damage = 60 })`)
	y.heard("explosion 18.0,0.0,0.3 8 0 nobody", "player_damaged ann 40 explosion")
	y.is(`dlmp.world.clear_sight(at(18, 0, 1), at(21, 0, 1)), dlmp.world.clear_sight(at(18, 0, 5), at(21, 0, 5))`, "false true")
	y.lua(`V.seat(bob, V.create("car", at(40))) dlmp.world.explode(at(40), { damage = 10 }) dlmp.world.explode(at(13), { scope = 1 })`)
	y.heard("vehicle_entered bob 1 1", "explosion 40.0,0.0,0.3 6 0 nobody", "vehicle_damaged 1 50 explosion", "explosion 13.0,0.0,0.3 6 1 nobody")
	same(y, "the number of blasts that Ann saw", len(received[*protocol.Explosion](y.ann)), 2)

	y.lua(`fire = dlmp.world.ignite(at(40), { attacker = ann })`)
	y.Advance(600 * time.Millisecond)
	y.is(`dlmp.world.extinguish(fire), dlmp.world.extinguish(fire)`, "true false")
	y.Advance(time.Second)
	y.heard("vehicle_damaged 1 40 fire by ann")
}
