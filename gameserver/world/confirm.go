package world

import (
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

const (
	// answerDeadline is how long a victim has to answer before the server settles the shot from its own history.
	answerDeadline = 500 * time.Millisecond
	// A victim is asked so many questions in so long, and the server settles the rest at once.
	// Otherwise a crowd of shooters could make its answers a flood.
	maxQuestions, questionWindow = 4, 50 * time.Millisecond
	// The same goes while it owes this many answers, which a client that wakes from a stall sends all at once.
	maxUnanswered = 64

	// A victim is suspected, and overruled, at its third denial of a hit that the server can corroborate.
	// One is forgiven for each minute without another.
	maxDenials     = 3
	denialLifetime = time.Minute
)

// question is a shot that waits for its victim's answer.
type question struct {
	number  uint32
	due     time.Duration
	shooter PlayerID
	weapon  *Weapon
	pellets []pellet
	// fair says that an honest victim must see the shot as the server does. Any other denial is overruled and not counted.
	fair bool
}

type pellet struct {
	damage       float64
	head         bool
	corroborated bool
}

// questions are a player's dealings as a victim. The numbers and denials outlast a life.
type questions struct {
	open            []question // oldest first
	asked, answered uint32
	window          time.Duration // when it began
	inWindow        int
	denials         []denial
}

type denial struct {
	forgiven time.Duration
	shooter  PlayerID
}

func (w *World) strikePlayer(p *Player, weapon *Weapon, origin Vec, impacts []Impact) {
	victim := w.present(impacts[0].Player)
	if victim == nil || victim == p || !w.sharesScope(p, victim.Scope, victim.rescoped) || !victim.tangible() || !w.around.Sees(victim.ID, p.ID) {
		return
	}
	moment := w.rewound(impacts[0].Seen)
	then := victim.track.at(moment)
	q := question{due: w.now + answerDeadline, shooter: p.ID, weapon: weapon, fair: w.fair(p, victim, then)}
	if then.placed {
		then.stamp = victim.clock.reading(moment)
	}
	var ends []Vec
	for _, impact := range impacts {
		if then.seated || !inBody(impact.End, then.position, plausibleMargin) || !w.ClearSight(origin, impact.End) {
			continue
		}
		hit := pellet{
			damage:       weapon.damageAt(origin.distance(impact.End)),
			head:         impact.End[2]-then.position[2] >= chestHeight && weapon.HeadFactor != 1,
			corroborated: inBody(impact.End, then.position, corroborateMargin) && !w.walled(origin, impact.End, wallMargin),
		}
		if hit.head {
			hit.damage *= weapon.HeadFactor
		}
		q.pellets, ends = append(q.pellets, hit), append(ends, impact.End)
	}
	if len(ends) == 0 {
		return
	}
	if !victim.questions.ask(&q, w.now) {
		w.settle(victim, q, q.corroborated())
		return
	}
	w.around.Happened(Asked{Player: victim.ID, Shooter: p.ID, Question: q.number, Rewind: then.stamp, Origin: origin, Ends: ends})
}

// fair reports whether a victim's client knows all that the server judges a shot by: the pose, the map and the groups.
func (w *World) fair(shooter, victim *Player, then sample) bool {
	if then.guessed || w.friends(victim, shooter.ID) || w.now < max(victim.remapped, victim.regrouped, shooter.regrouped) {
		return false
	}
	if w.now-then.at <= trackLength {
		return !then.placed // it may not have heard of that yet
	}
	// A client forgets an old pose, unless it has had no other since.
	return then.at == victim.PoseAt && w.now >= victim.behind && (!then.placed || victim.clock.known || victim.Epoch == 1)
}

func (qs *questions) ask(q *question, now time.Duration) bool {
	if now-qs.window >= questionWindow {
		qs.window, qs.inWindow = now, 0
	}
	if qs.inWindow++; qs.inWindow > maxQuestions || qs.asked-qs.answered >= maxUnanswered {
		return false
	}
	qs.asked++
	q.number = qs.asked
	qs.open = append(qs.open, *q)
	return true
}

// corroborated returns a bit for each pellet that hit by the server's own history.
func (q *question) corroborated() (hits uint16) {
	for i, p := range q.pellets {
		if p.corroborated {
			hits |= 1 << i
		}
	}
	return hits
}

// Confirm takes a victim's answer: a bit for each pellet that hit. One that comes late, or for a life that has ended, changes nothing.
func (w *World) Confirm(p *Player, number uint32, life LifeID, hits uint16) {
	qs := &p.questions
	if number > qs.asked || number <= qs.answered {
		w.suspect(p, OffenceFalseConfirmation, Evidence{"question": number, "asked": qs.asked, "answered": qs.answered},
			"Answered question %d, when it had been asked %d and had answered up to %d.", number, qs.asked, qs.answered)
		return
	}
	qs.answered = number
	i := slices.IndexFunc(qs.open, func(q question) bool { return q.number == number })
	if i < 0 || !p.in(life) { // one that is still open is settled at its deadline
		return
	}
	q := qs.open[i]
	qs.open = slices.Delete(qs.open, i, i+1)
	fair := q.fair && p.unheard() <= trackLength // it may have moved on all through a stall
	if denied := q.corroborated() &^ hits; denied != 0 && !w.friends(p, q.shooter) && (!fair || w.distrust(p, q)) {
		hits |= denied
	}
	w.settle(p, q, hits)
}

// distrust counts a denial, and reports whether there have been too many.
func (w *World) distrust(p *Player, q question) bool {
	qs := &p.questions
	qs.denials = slices.DeleteFunc(qs.denials, func(d denial) bool { return d.forgiven <= w.now })
	if len(qs.denials) == maxDenials {
		qs.denials = slices.Delete(qs.denials, 0, 1)
	}
	qs.denials = append(qs.denials, denial{shooter: q.shooter})
	shooters := map[PlayerID]bool{}
	for i := range qs.denials {
		qs.denials[i].forgiven = w.now + time.Duration(i+1)*denialLifetime
		shooters[qs.denials[i].shooter] = true
	}
	if len(qs.denials) < maxDenials {
		return false
	}
	geometry := 0 // without a map, the server cannot know that a wall was in the way
	if w.mapped {
		geometry = 1
	}
	w.suspect(p, OffenceDeniedHits, Evidence{"denials": maxDenials, "shooters": len(shooters), "geometry": geometry, "weapon": q.weapon.Name},
		"Denied %d hits that the server saw land, from %d shooter(s).", maxDenials, len(shooters))
	return true
}

func (w *World) settleOverdue(p *Player) {
	for qs := &p.questions; len(qs.open) > 0 && qs.open[0].due <= w.now; {
		q := qs.open[0]
		qs.open = qs.open[1:]
		w.settle(p, q, q.corroborated())
	}
}

// settle applies the pellets that hit. A shooter who has died since keeps its shot, and one who has left or changed scope does not.
func (w *World) settle(victim *Player, q question, hits uint16) {
	if shooter := w.present(q.shooter); shooter == nil || shooter.Scope != victim.Scope {
		return
	}
	d, amount := Damage{Harm: protocol.HarmShot, Attacker: q.shooter, Weapon: q.weapon.Name}, 0.0
	for i, p := range q.pellets {
		if hits&(1<<i) != 0 {
			amount += p.damage
			d.Head = d.Head || p.head
		}
	}
	d.Amount = whole(amount)
	w.propose(victim, d)
}
