package link

// QueryConfiguration answers with a [Configuration].
const QueryConfiguration = "configuration"

// KeyResources is the key of the setting that lists the resources to start.
const KeyResources = "game.resources"

// Configuration is the part of a game server's server.toml that an admin may change.
type Configuration struct {
	Settings []Setting `json:"settings"`
	// Problem is why the file cannot be read. There are then no settings.
	Problem string `json:"problem,omitempty"`
}

// Setting is one key. Its values are written as in a variable: with no quotes, and with commas between a list's items.
type Setting struct {
	Key     string `json:"key"`
	Label   string `json:"label"`
	Help    string `json:"help"`
	Allowed string `json:"allowed"`
	Numeric bool   `json:"numeric,omitempty"`
	List    bool   `json:"list,omitempty"`
	// Saved is what the next server will use, and Running what this one does.
	Saved   string `json:"saved"`
	Running string `json:"running"`
	// Variable names the environment variable that overrides the file, if one does.
	Variable string `json:"variable,omitempty"`
}

// Waits reports whether the saved value waits for a restart.
func (s Setting) Waits() bool { return s.Saved != s.Running }

// Autostart says whether a resource will start with the next server.
type Autostart struct {
	On bool `json:"on"`
	// Wildcard marks one that "*" stands for. Turning it off replaces "*" with the names of the others.
	Wildcard bool `json:"wildcard,omitempty"`
	// Fixed is why it cannot be switched, if it cannot.
	Fixed string `json:"fixed,omitempty"`
}
