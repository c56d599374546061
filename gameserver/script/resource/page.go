package resource

import (
	"cmp"
	"errors"
	"regexp"

	"dlmp/authsite/link"
	"dlmp/gameserver/protocol"
)

// adminManifest marks a view as a page of the admin panel.
type adminManifest struct {
	Label      string `toml:"label"`
	Permission string `toml:"permission"`
}

// pagePlace stands where a player's view has its place on the screen.
const pagePlace = "page"

// permissionName is what the site lets a role hold.
var permissionName = regexp.MustCompile(`^[A-Za-z0-9_.:-]{1,64}$`)

var errPermissionName = errors.New("a permission is up to 64 letters, digits, and the signs _ . : -")

func (l *loader) loadPermissions(r *Resource) error {
	r.Permissions = map[string]string{}
	for _, name := range sortedKeys(l.manifest.Permissions) {
		if !permissionName.MatchString(name) {
			return l.source.Errorf([]string{"permissions", name}, "%w", errPermissionName)
		}
		r.Permissions[name] = protocol.Line(l.manifest.Permissions[name], protocol.MaxLabel)
	}
	return nil
}

// makePage makes an admin page of a view that the manifest marks as one.
func (l viewLoader) makePage(v *View) error {
	if l.Admin == nil {
		return nil
	}
	for _, key := range []string{"place", "width", "focus", "chat", "close_after"} {
		if l.source.Has([]string{"views", l.name, key}) {
			return l.fault(errors.New("this is for a view in the game, and an admin page is never there"), key)
		}
	}
	v.Permission = cmp.Or(l.Admin.Permission, v.Resource+".admin")
	if !permissionName.MatchString(v.Permission) {
		return l.fault(errPermissionName, "admin", "permission")
	}
	v.Frame.Title = protocol.Line(cmp.Or(l.Admin.Label, l.Title, l.name), protocol.MaxLabel)
	v.Frame.Place, v.Frame.Width, v.MaxFields = pagePlace, 0, link.MaxPageFields
	return nil
}
