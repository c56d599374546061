// Package resourcepages shows the views that resources add to the panel.
package resourcepages

import "dlmp/authsite/admin"

// Mount adds the section.
func Mount(*admin.Panel) {}
