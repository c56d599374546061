package script

func gamesModule() module { return module{Name: "games", Doc: "The missions of the map."} }
