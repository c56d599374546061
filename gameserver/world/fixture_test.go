package world_test

import "dlmp/gameserver/world"

// plain is an empty level whose game mode allows everything.
type plain struct{}

func (plain) Allow(world.Proposal) bool                 { return true }
func (plain) Happened(world.Event)                      {}
func (plain) Sees(_, _ world.PlayerID) bool             { return true }
func (plain) Drop(_ world.Vec, _, _ float64) float64    { return 0 }
func (plain) Obstructed(_, _ world.Vec, _ float64) bool { return false }
