package voice

import (
	"math"
	"slices"

	"dlmp/gameserver/world"
)

// ChannelID names a channel. It is never 0, and never reused in a run.
type ChannelID uint32

// Table is the routing of one step. Nothing in it, or that it points to, changes once it is published.
type Table struct {
	Routes []Route
	// Near and OnChannel say in which ways players may speak at all.
	Near, OnChannel bool
}

// Route is what the step knew of one player.
type Route struct {
	Line     *Line
	Spawned  bool // one who is not has only channels
	Scope    world.Scope
	Position world.Vec
	Range    float64 // at most the view distance, so that whoever hears the player from here also sees it
	Channels []ChannelID
	Talk     ChannelID
	Aloud    bool // those nearby hear what is said on Talk too
}

type listener struct {
	line       *Line
	remoteness float64
}

// audience appends those who hear a line, each once. The route is nil if it cannot speak in that way.
func (t *Table) audience(from *Line, onChannel bool, into []listener) (*Route, []listener) {
	i := slices.IndexFunc(t.Routes, func(r Route) bool { return r.Line == from })
	if i < 0 {
		return nil, into
	}
	speaker := &t.Routes[i]
	near := speaker.Spawned && speaker.Range > 0
	if onChannel && (!t.OnChannel || speaker.Talk == 0) || !onChannel && (!t.Near || !near) {
		return nil, into
	}
	near = near && (!onChannel || speaker.Aloud)
	for i := range t.Routes {
		switch r := &t.Routes[i]; {
		case r == speaker:
		case onChannel && slices.Contains(r.Channels, speaker.Talk):
			into = append(into, listener{r.Line, 0})
		case near && r.Spawned && r.Scope == speaker.Scope:
			if squared := r.Position.DistanceSquared(speaker.Position); squared <= speaker.Range*speaker.Range {
				into = append(into, listener{r.Line, 1 + math.Sqrt(squared)})
			}
		}
	}
	return speaker, into
}
