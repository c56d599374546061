package facade

import (
	"fmt"
	"slices"

	"dlmp/authsite/link"
)

// MapOwner returns the name of the resource whose map is in use, or "".
func (c *Core) MapOwner() string { return c.level.source.owner }

// MapIsSaved reports whether edits or an upload win over the owner's own file.
func (c *Core) MapIsSaved() bool { return c.level.source.saved }

// MapIsDamaged reports whether the owner's own file is in use because the saved map cannot be read.
func (c *Core) MapIsDamaged() bool { return c.level.source.damage != nil }

// DescribeMap takes time in proportion to the map's games.
func (c *Core) DescribeMap() link.MapInUse {
	doc, revision := c.Map()
	m := link.MapInUse{Revision: revision, Games: []link.MapGame{}, Warnings: []string{}}
	if doc == nil {
		return m
	}
	source := c.level.source
	m.Owner, m.Name, m.Author, m.Saved, m.Damaged = source.owner, doc.Name, doc.Author, source.saved, source.damage != nil
	m.Objects, m.SpawnPoints, m.Pickups, m.Vehicles = len(doc.Objects), len(doc.SpawnPoints), len(doc.Pickups), len(doc.Vehicles)
	for _, game := range doc.Games {
		m.Games = append(m.Games, link.MapGame{ID: game.ID, Type: game.Type, Name: game.Name})
	}
	if m.Damaged {
		m.Damage = source.damage.Error()
		m.Warnings = append(m.Warnings, fmt.Sprintf("the saved map cannot be read, so %s's own is in use and edits are refused: %v", m.Owner, m.Damage))
	}
	if m.Saved && source.base != "" && source.base != source.own.Digest() {
		m.Warnings = append(m.Warnings, OwnMapChanged(m.Owner))
	}
	if m.Saved && m.SpawnPoints == 0 && len(source.own.Document.SpawnPoints) > 0 {
		m.Warnings = append(m.Warnings, "the map has no spawn points, so those of "+m.Owner+"'s own are used")
	}
	c.furnish()
	ofGames, err := doc.CheckGames(c.GameForms())
	if err != nil {
		ofGames = []string{err.Error()}
	}
	notes := slices.DeleteFunc(slices.Clone(source.notes), func(note string) bool { return slices.Contains(ofGames, note) })
	m.Warnings = append(m.Warnings, slices.Concat(c.furniture.warnings, ofGames, notes)...)
	return m
}

// OwnMapChanged is the warning for an author whose changes to a resource's map file have no effect.
func OwnMapChanged(owner string) string {
	return owner + "'s own map file has changed, but the saved map wins over it; to use the file, run revert-map in the console"
}
