// Package backup is the panel's section from which an owner downloads a backup.
package backup

import (
	"context"
	"io"

	"dlmp/authsite/admin"
)

// Source writes a backup of the directory in which the site runs.
type Source func(context.Context, io.Writer) error

// Mount adds the section, unless source is nil.
func Mount(*admin.Panel, Source) {}
