package script

func editorModule() module { return module{Name: "editor", Doc: "The map editor."} }
