package luatest

import (
	"fmt"
	"slices"

	"dlmp/gameserver"
	"dlmp/gameserver/script/binding"
	"dlmp/gameserver/spelling"
)

var shotAnswers = []string{gameserver.AnswerHonestly: "honestly", gameserver.AnswerDeny: "deny", gameserver.AnswerNever: "never"}

func combatFunctions() []function {
	return []function{{
		Name: "equip", Doc: "Has a player take up a weapon that it owns, or empty its hands.",
		Params: fields{playerParam, {Name: "weapon", Type: binding.String, Optional: true}}, Run: act(equip),
	}, {
		Name: "reload", Doc: "Has a player reload, and lets the time pass that this takes.", Params: fields{playerParam},
		Run: act(func(actor *gameserver.Actor, _ args) error { return actor.Reload() }),
	}, {
		Name: "shoot", Doc: "Has a player hit another with every pellet, or with a projectile, once its weapon is ready and loaded. " +
			"A shot that no honest client could fire is an error.",
		Params: fields{playerParam, {Name: "target", Type: playerType}, {Name: "head", Type: binding.Boolean, Optional: true}},
		Run: ofActor(func(r *runner, actor *gameserver.Actor, a args) (any, error) {
			target, err := r.actor(a, 1)
			if err != nil {
				return nil, err
			}
			return nil, actor.Shoot(target, binding.Get[bool](a, 2))
		}),
	}, {
		Name: "shoot_vehicle", Doc: "Is `shoot` at a vehicle.", Params: fields{playerParam, vehicleParam},
		Run: act(func(actor *gameserver.Actor, a args) error { return actor.ShootVehicle(binding.Get[uint32](a, 1)) }),
	}, {
		Name: "shoot_at", Doc: "Is `shoot` at a point: a miss, or a projectile that bursts there.", Params: playerAndPoint,
		Run: act(func(actor *gameserver.Actor, a args) error { return actor.ShootAt(point(a)) }),
	}, {
		Name: "answer_shots", Doc: "Sets what a player says from now on when the server asks whether a shot hit it. It starts out honest.",
		Params: fields{playerParam, {Name: "how", Type: binding.OneOf(shotAnswers...)}},
		Run: act(func(actor *gameserver.Actor, a args) error {
			actor.Answers = gameserver.ShotAnswer(slices.Index(shotAnswers, text(a, 1)))
			return nil
		}),
	}, {
		Name: "cheat", Doc: "Has a player stand still for a second, and then send what raises one kind of `suspicion`. " +
			"A cheat that needs a weapon, a seat or a freeze is an error without it. For `denied_hits`, use `answer_shots`.",
		Params: fields{playerParam, {Name: "kind", Type: binding.OneOf(gameserver.Cheats()...)},
			{Name: "target", Type: vehicleType, Optional: true, Doc: "For `wrong_scope`, a player who has been in another scope for some seconds. For `out_of_reach` on foot, a distant vehicle."}},
		Run: act(func(actor *gameserver.Actor, a args) error { return actor.Cheat(text(a, 1), binding.Get[uint32](a, 2)) }),
	}}
}

func equip(actor *gameserver.Actor, a args) error {
	if a[1] == nil {
		return actor.Equip(0)
	}
	if weapon := actor.WeaponNamed(text(a, 1)); weapon != nil {
		return actor.Equip(weapon.ID)
	}
	var names []string
	for _, weapon := range actor.Weapons {
		names = append(names, weapon.Name)
	}
	return fmt.Errorf("there is no weapon %q%s", text(a, 1), spelling.Suggest(text(a, 1), names))
}
