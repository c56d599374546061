package client

import (
	"slices"
	"time"

	"dlmp/gameserver/maps"
	"dlmp/gameserver/protocol"
)

// These let a test stand in for the Client, with a clock and a network of its own.

var NewGame = newGame

func (g *Game) Advance(now time.Duration)     { g.advance(now) }
func (g *Game) Receive(m protocol.Message)    { g.receive(m) }
func (g *Game) SetReconnecting(on bool)       { g.setReconnecting(on) }
func (g *Game) SetSolids(solids *maps.Solids) { g.solids = solids }

func (g *Game) Define(document []byte) error { return g.define(document) }

func (g *Game) Drain() ([]protocol.Message, error) {
	out, err := g.drain()
	return slices.Clone(out), err
}
