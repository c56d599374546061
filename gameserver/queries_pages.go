package gameserver

// pageQueries serve the views that resources add to the admin panel.
var pageQueries = map[string]query{}
