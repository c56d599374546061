package world

import (
	"math"
	"slices"
	"time"
)

const (
	// trackLength is how far back poses are kept.
	trackLength = 2 * time.Second
	// greatestAge is the most that a snapshot says of a pose. So clients draw an older one as held until that long ago.
	greatestAge = 255 * time.Millisecond
	// longestChord is the longest time between two poses for which the line between them is near enough to the path taken.
	longestChord = 160 * time.Millisecond
	speedWindow  = 250 * time.Millisecond
)

// sample is a pose of the past.
type sample struct {
	at       time.Duration
	shown    time.Duration // when clients were last sent the pose before it
	stamp    uint32        // the client's own time for it
	position Vec
	yaw      float64
	placed   bool // the server put it there, so it is a jump and has no stamp
	seated   bool
	guessed  bool // it lies between two poses that are far apart in time
}

// track is the recent poses of a player or vehicle, oldest first. It is never empty once that has been placed.
type track []sample

func (t *track) add(s sample) {
	if n := len(*t); n > 0 && (*t)[n-1].at >= s.at {
		if s.at = (*t)[n-1].at; !(*t)[n-1].placed || s.placed {
			*t = (*t)[:n-1]
		}
	}
	if len(*t) == cap(*t) { // trimming only now keeps a steady track from copying or allocating at each pose
		*t = slices.Delete(*t, 0, t.index(s.at-trackLength))
	}
	*t = append(*t, s)
}

func (t *track) last() sample { return (*t)[len(*t)-1] }

// index returns the newest sample that is not after a moment, or else the oldest.
func (t *track) index(moment time.Duration) int {
	i := max(len(*t)-1, 0)
	for i > 0 && (*t)[i].at > moment {
		i--
	}
	return i
}

// at returns the pose that clients drew for a moment.
func (t *track) at(moment time.Duration) sample {
	i := t.index(moment)
	from := (*t)[i]
	if i == len(*t)-1 || (*t)[i+1].placed {
		return from
	}
	to := (*t)[i+1]
	start := max(from.at, to.shown-greatestAge)
	if moment <= start {
		return from
	}
	share := float64(moment-start) / float64(to.at-start)
	from.position = from.position.towards(to.position, share)
	from.yaw += math.Remainder(to.yaw-from.yaw, 2*math.Pi) * share
	from.guessed = to.stamp-from.stamp > uint32(longestChord.Milliseconds()) && from.position != to.position
	from.stamp += uint32(int32(float64(int32(to.stamp-from.stamp)) * share))
	return from
}

// nearest returns where the path has come nearest to a point since a moment.
func (t *track) nearest(point Vec, since time.Duration) Vec {
	recent := (*t)[t.index(since):]
	best := recent[0].position
	for i, s := range recent[1:] {
		near := s.position
		if from := recent[i].position; !s.placed {
			near = from.towards(near, point.shareAlong(from, near))
		}
		if point.DistanceSquared(near) <= point.DistanceSquared(best) {
			best = near
		}
	}
	return best
}

// sinceJump returns the part of the track that starts where the server last put it.
func (t *track) sinceJump() *track {
	for i, s := range slices.Backward(*t) {
		if s.placed {
			return new((*t)[i:])
		}
	}
	return t
}

// speed returns the metres a second of the poses just before a moment. Jumps do not count, and poses that have stopped coming stand still.
func (t *track) speed(moment time.Duration) float64 {
	end := t.index(moment)
	to := (*t)[end]
	start := end
	for start > 0 && !(*t)[start].placed && to.at-(*t)[start].at < speedWindow {
		start--
	}
	from := (*t)[start]
	if to.at == from.at || moment-to.at > 2*speedWindow {
		return 0
	}
	return from.position.distance(to.position) / (to.at - from.at).Seconds()
}
