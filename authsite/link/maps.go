package link

import "time"

// The queries of the panel's Maps page. Each needs [MapsEdit]. A file is larger than a message, so it travels in parts.
const (
	// QueryMapInUse takes nothing, and gives a [MapInUse].
	QueryMapInUse = "map"
	// QueryMapExport takes "map", "run" or the number of a [KeptMap], and gives a [MapFile] that stays ready for a minute after each use.
	QueryMapExport = "map.export"
	// QueryMapRead takes a [MapFile]'s key and an offset, and gives at most [MapPart] bytes from there.
	QueryMapRead = "map.read"
	// QueryMapWrite takes a key that the site chose and an offset. It adds its attachment to that file.
	QueryMapWrite = "map.write"
	// QueryMapUpload takes that key, the file's SHA-256 and name, and "road" or "". It puts the map in use, and gives a [MapReplaced].
	QueryMapUpload = "map.upload"
	// QueryMapRestore takes the number of a [KeptMap]. It puts that in use, and gives a [MapReplaced].
	QueryMapRestore = "map.restore"
)

// Limits of a map's file, in bytes.
const (
	MaxMapFile = 16 << 20
	MapPart    = 1 << 20
)

// MapInUse describes a game server's map. Owner is "" when it has none.
type MapInUse struct {
	Owner    string `json:"owner"`
	Name     string `json:"name"`
	Author   string `json:"author"`
	Revision uint32 `json:"revision"`
	// Saved says that edits or an upload win over the owner's own file, and Damaged that they would if they could be read.
	Saved       bool      `json:"saved"`
	Damaged     bool      `json:"damaged"`
	Damage      string    `json:"damage,omitempty"` // why they cannot
	Objects     int       `json:"objects"`
	SpawnPoints int       `json:"spawn_points"`
	Pickups     int       `json:"pickups"`
	Vehicles    int       `json:"vehicles"`
	Games       []MapGame `json:"games"`
	Warnings    []string  `json:"warnings"`
	Kept        []KeptMap `json:"kept,omitempty"`
}

// MapGame is one of a map's missions.
type MapGame struct {
	ID   string `json:"id"`
	Type string `json:"type"`
	Name string `json:"name"`
}

// KeptMap is a saved map that an upload or a revert replaced.
type KeptMap struct {
	Number  int       `json:"number"`
	Size    int64     `json:"size"`
	At      time.Time `json:"at"`
	Damaged bool      `json:"damaged"`
}

// MapFile is a file that is ready to be read.
type MapFile struct {
	Key  string `json:"key"`
	Name string `json:"name"`
	Size int    `json:"size"`
}

// MapReplaced says what became of a file. With a Fault, which has the path of the faulty value, nothing has changed.
type MapReplaced struct {
	Fault    string   `json:"fault,omitempty"`
	Name     string   `json:"name"`
	Warnings []string `json:"warnings"`
}
