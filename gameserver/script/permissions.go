package script

import (
	"cmp"

	"dlmp/authsite/link"
)

// Permissions lists, by name, those that the started resources declare or ask of their pages and commands.
func (h *Host) Permissions() []link.Permission {
	allows := map[string]string{}
	note := func(name, text string) { allows[name] = cmp.Or(allows[name], text) }
	for _, r := range h.instances {
		for name, text := range r.def.Permissions {
			note(name, text)
		}
	}
	for _, page := range h.Shelf().Pages() {
		note(page.Permission, "Open the page "+page.Label)
	}
	for _, name := range sortedKeys(h.commands) {
		note(h.commands[name].Permission, "Use /"+name+" in the game")
	}
	for _, r := range h.instances {
		for _, name := range r.consoleCommands {
			note(h.console.PermissionOf(name), "Use "+name+" in the console")
		}
	}
	delete(allows, "")
	list := []link.Permission{}
	for _, name := range sortedKeys(allows) {
		list = append(list, link.Permission{Name: name, Allows: allows[name]})
	}
	return list
}
