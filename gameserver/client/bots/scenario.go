package bots

import (
	"context"
	"math"
	"math/rand/v2"
	"time"

	"dlmp/gameserver/client"
)

// Scenario is how bots move. They know no walls: they walk level, in straight lines between random points.
type Scenario string

// The scenarios.
const (
	// Crowd keeps each bot near where it spawned, so that all see all.
	Crowd Scenario = "crowd"
	// Roam has the bots fan out over an area that grows with their number.
	Roam Scenario = "roam"
)

const (
	walkSpeed   = 4.0 // metres a second
	crowdRadius = 5.0
	roamArea    = 150.0 // square metres for each bot
)

func (s Scenario) radius(count int) float64 {
	if s == Crowd {
		return crowdRadius
	}
	return max(2*crowdRadius, math.Sqrt(float64(count)*roamArea/math.Pi))
}

// walk moves a bot once a step until ctx or its session ends.
func (s Scenario) walk(ctx context.Context, c *client.Client, index, count int) {
	random := rand.New(rand.NewPCG(uint64(index), 0))
	home := c.Pose().Position
	goal := home
	stride := walkSpeed * c.StepInterval().Seconds()
	ticker := time.NewTicker(c.StepInterval())
	defer ticker.Stop()
	for ctx.Err() == nil {
		err := c.Move(func(p client.Pose) client.Pose {
			dx, dy := goal[0]-p.Position[0], goal[1]-p.Position[1]
			if math.Hypot(dx, dy) <= stride {
				angle, distance := random.Float64()*2*math.Pi, s.radius(count)*math.Sqrt(random.Float64())
				goal[0], goal[1] = home[0]+distance*math.Cos(angle), home[1]+distance*math.Sin(angle)
				return p
			}
			p.Yaw = math.Atan2(-dx, dy)
			p.Position[0] -= stride * math.Sin(p.Yaw)
			p.Position[1] += stride * math.Cos(p.Yaw)
			return p
		})
		if err != nil {
			return
		}
		<-ticker.C
	}
}
