// Package resources holds the bundled resources. They use the public SDK alone, as anyone's do,
// and a folder of the same name in a server's resources/ takes the place of one. Of ours it imports only views.
package resources

import (
	"embed"
	"io/fs"

	"dlmp/resources/chat"
	"dlmp/resources/login"
	"dlmp/resources/scoreboard"
	"dlmp/views"
)

//go:embed */*.toml */*.lua */views */maps */migrations */tests
var files embed.FS

// Files has a folder for each bundled resource.
func Files() fs.FS { return files }

// Components returns the compiled views that the bundled manifests name.
func Components() views.Components {
	return views.Components{
		"chat.Box":         views.Typed(chat.Box),
		"login.Welcome":    views.Typed(login.Welcome),
		"scoreboard.Board": views.Typed(scoreboard.Board),
	}
}
