package app

import "io/fs"

// Bundling is a build of dlmp that has other resources inside it.
func Bundling(resources fs.FS) Options { return Options{bundled: resources} }
