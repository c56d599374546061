package facade

import (
	"errors"
	"fmt"
	"io/fs"

	"dlmp/gameserver/games"
	"dlmp/gameserver/maps"
)

// MapStore keeps, for each resource, the map that wins over its own. A base is the digest of the resource's own map
// as it was when the saved one took its place. The core makes one call at a time, off the step's goroutine.
// A write that returns nil is durable, and one that fails has changed nothing.
type MapStore interface {
	// Load returns a nil document when nothing is saved. An error names the file.
	Load(owner string) (doc *maps.Document, base string, err error)
	Save(owner string, data []byte, base string) error
	// Replace is Save, but it keeps what was saved before, however damaged. With nil data nothing is saved afterwards.
	Replace(owner string, data []byte, base string) error
	// IsFull reports whether a write failed for lack of room, which each system says in its own way.
	IsFull(err error) bool
}

// mapSource says where the map in use came from.
type mapSource struct {
	owner  string
	own    *maps.Edition
	saved  bool
	base   string
	damage error    // why the saved map is not in use
	notes  []string // what its conversion changed or left out
}

// LoadMap puts in use a resource's saved map or, if it has none that is sound, its own. It then calls done.
func (c *Core) LoadMap(owner string, own *maps.Edition, done func()) {
	c.queueMapJob(func(next func()) {
		c.options.Offload(func() func() {
			source, edition := mapSource{owner: owner, own: own}, own
			doc, base, err := c.options.Maps.Load(owner)
			if doc != nil && err == nil {
				edition, source.saved, source.base = maps.NewEdition(doc, nil), true, base
			}
			source.damage = err
			return func() {
				c.level.ownerAway = false
				c.replace(source, edition)
				next()
				done()
			}
		})
	})
}

// DropMap leaves the world empty.
func (c *Core) DropMap() { c.replace(mapSource{}, nil) }

// ReplaceMap saves a valid document in place of the map in use, and puts it in use. With nil it goes back to the owner's own map.
// The store keeps what was saved before. The owner is not asked: the caller speaks for an admin.
// The notes stand among the map's warnings until it is next loaded or replaced.
func (c *Core) ReplaceMap(by string, doc *maps.Document, done func(error), notes ...string) {
	if len(c.mapQueue.jobs) >= maxMapJobs {
		c.Post(func() { done(ErrMapBusy) })
		return
	}
	c.queueMapJob(func(next func()) {
		finish := func(err error) {
			c.Post(func() { done(err) })
			next()
		}
		switch was, old, forms := c.level.source, c.level.edition, c.GameForms(); {
		case old == nil:
			finish(ErrNoMap)
		case doc == nil && !was.saved && was.damage == nil:
			finish(fmt.Errorf("the map in use is already %s's own", was.owner))
		default:
			c.options.Offload(func() func() {
				source, edition, err := c.saveReplacement(was, doc, forms)
				source.notes = notes
				return func() {
					if err == nil && c.level.edition == old {
						c.replace(source, edition)
						c.options.Log.Info("map replaced", "by", by, "name", edition.Document.Name, "reverted", doc == nil)
					}
					finish(err)
				}
			})
		}
	})
}

// saveReplacement runs off the step's goroutine.
func (c *Core) saveReplacement(was mapSource, doc *maps.Document, forms []games.Form) (mapSource, *maps.Edition, error) {
	source := mapSource{owner: was.owner, own: was.own}
	if doc == nil {
		return source, source.own, c.saveError(c.options.Maps.Replace(source.owner, nil, ""))
	}
	if _, err := doc.CheckGames(forms); err != nil {
		return source, nil, err
	}
	source.saved, source.base = true, source.own.Digest()
	edition, err := c.save(source, doc, nil, c.options.Maps.Replace)
	return source, edition, err
}

// save runs off the step's goroutine.
func (c *Core) save(source mapSource, doc *maps.Document, like *maps.Edition, write func(string, []byte, string) error) (*maps.Edition, error) {
	edition := maps.NewEdition(doc, like)
	data := edition.Encode()
	if len(data) > maps.MaxBytes { // it could not be read again
		return nil, fmt.Errorf("with its defaults written out, the map would be larger than %d MiB", maps.MaxBytes>>20)
	}
	return edition, c.saveError(write(source.owner, data, source.base))
}

// saveError logs a store's error, and returns one without the server's paths.
func (c *Core) saveError(err error) error {
	if err == nil {
		return nil
	}
	c.options.Log.Error("the map could not be saved", "error", err.Error())
	why := "the server's log says why"
	if c.options.Maps.IsFull(err) {
		why = "the server's disk is full"
	} else if errors.Is(err, fs.ErrPermission) {
		why = "the server may not write its files"
	}
	return errors.New("the map could not be saved, so nothing has changed: " + why)
}

// memoryMaps is the store of a game that has no files. It keeps nothing that it replaces.
type memoryMaps map[string]memoryMap

type memoryMap struct {
	data []byte
	base string
}

func (m memoryMaps) Load(owner string) (*maps.Document, string, error) {
	saved := m[owner]
	if saved.data == nil {
		return nil, "", nil
	}
	doc, err := maps.Parse(saved.data)
	return doc, saved.base, err
}

func (m memoryMaps) Save(owner string, data []byte, base string) error {
	m[owner] = memoryMap{data, base}
	return nil
}

func (m memoryMaps) Replace(owner string, data []byte, base string) error {
	return m.Save(owner, data, base)
}

func (memoryMaps) IsFull(error) bool { return false }
