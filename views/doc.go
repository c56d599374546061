// Package views renders HTML with templ: the site's page shell, the game client's document, and the views of resources.
//
// Authors who build their own binary use [Components] and [Typed] to compile views in. Those, and [Component],
// stay compatible from release to release; the rest of this package serves Downlink's own pages and may change.
// It imports nothing of the game server or the site.
package views
