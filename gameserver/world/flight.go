package world

const (
	// flightSpeed is the limit in every direction. It leaves the browser client, which flies at 60 m/s, a quarter to spare.
	flightSpeed = 75
	// landingDepth is how far below a flyer ground is looked for: from the top of the world to its bottom.
	landingDepth = 200_000
)

// tangible reports whether the player can be hurt, be seated and touch things.
func (p *Player) tangible() bool { return p.Alive() && !p.Flying }

// Fly starts free flight, which lasts until [World.Land] or the end of the life, and reports whether the player now flies.
// A flyer has limits of its own. It cannot shoot, sit or touch anything, and nothing but [World.Kill] harms it.
func (w *World) Fly(p *Player) bool {
	if p.tangible() && !p.Frozen {
		w.Unseat(p)
		w.leaveZones(p)
		w.dropProjectiles(p)
		p.Flying, p.takeoff, p.fallen, p.questions.open = true, p.Pose.Position, 0, nil
		w.place(p, p.Pose, true)
	}
	return p.Flying
}

// Land ends a flight on the first ground of these: below the player, below where it took off, below one of the refuges.
// Where the map has none of them, the player is put back where it took off.
func (w *World) Land(p *Player, refuges []Pose) {
	if !p.Flying {
		return
	}
	at, found := w.Ground(p.Pose.Position)
	if !found {
		at, found = w.Ground(p.takeoff)
	}
	for i := 0; !found && i < len(refuges); i++ {
		at, found = w.Ground(refuges[i].Position)
	}
	if !found {
		at = p.takeoff
	}
	p.Flying, p.setDown, p.swept = false, &at, at
	w.place(p, Pose{Position: at, Yaw: p.Pose.Yaw}, false)
}

// Ground returns where a body would stand if it sank straight down, or the place itself and false when nothing is below.
// Its feet may be in that ground already.
func (w *World) Ground(feet Vec) (Vec, bool) {
	drop := w.around.Drop(feet.raised(bodyHeight), bodyRadius, landingDepth)
	if drop == 0 {
		return feet, false
	}
	return feet.raised(bodyHeight - drop), true
}
