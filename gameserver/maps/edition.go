package maps

import (
	"crypto/sha256"
	"encoding/hex"

	"dlmp/gameserver/games"
)

// Edition is a document with all that a server derives from it. It never changes, so any goroutine may read it.
type Edition struct {
	Document *Document
	Solids   *Solids
	// World is what clients fetch as the map, and Games as its definitions. Games is empty when there are none.
	World, Games Download

	byID map[string]any // pointers into the document
}

// Download is a file that clients fetch by its SHA-256.
type Download struct {
	Hash    string
	Content []byte
}

func downloadOf(content []byte) Download {
	sum := sha256.Sum256(content)
	return Download{hex.EncodeToString(sum[:]), content}
}

// NewEdition takes time in proportion to the document. It takes over from like, which may be nil,
// the solids and the world where the two documents share the lists behind them.
func NewEdition(doc *Document, like *Edition) *Edition {
	e := &Edition{Document: doc, byID: make(map[string]any, len(doc.Objects))}
	if like != nil && sameList(doc.Objects, like.Document.Objects) {
		e.Solids = like.Solids
		if old := like.Document; doc.Name == old.Name && doc.Author == old.Author &&
			sameList(doc.SpawnPoints, old.SpawnPoints) && sameList(doc.Pickups, old.Pickups) && sameList(doc.Vehicles, old.Vehicles) {
			e.World = like.World
		}
	} else {
		e.Solids = NewSolids(doc)
	}
	if e.World.Hash == "" {
		e.World = downloadOf(doc.EncodeWorld())
	}
	if len(doc.Games) > 0 {
		e.Games = downloadOf(EncodeGames(doc.Games))
	}
	for _, list := range doc.lists() {
		for i := range list.count() {
			entry := list.address(i)
			e.byID[idOf(entry)] = entry
		}
	}
	return e
}

// Encode is [Document.Encode], without writing the world out again.
func (e *Edition) Encode() []byte { return withGames(e.World.Content, e.Document.Games) }

// Digest is the same for two editions exactly when their documents are equal.
func (e *Edition) Digest() string { return e.World.Hash + e.Games.Hash }

// Find returns the entry with an id, as one of the types of [Entry], or nil. A nil Edition has none.
func (e *Edition) Find(id string) any {
	if e == nil {
		return nil
	}
	switch entry := e.byID[id].(type) {
	case *Object:
		return *entry
	case *SpawnPoint:
		return *entry
	case *Pickup:
		return *entry
	case *Vehicle:
		return *entry
	case *games.Definition:
		return *entry
	}
	return nil
}
