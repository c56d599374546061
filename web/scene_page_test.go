package web_test

import (
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"dlmp/gameserver/maps"
	"dlmp/web"
	"dlmp/web/browsertest"
)

const scenePage = `<!doctype html><meta charset="utf-8"><link rel="icon" href="data:,">
<link rel="stylesheet" href="/assets/css/tokens.css"><link rel="stylesheet" href="/assets/css/stage.css">
<canvas></canvas><div></div>`

// sceneGlobals gives scripts the town, and makers of canonical objects. The top of the floor is at 0.
const sceneGlobals = `(async () => {
	window.town = await (await fetch("/town.json")).json();
	window.object = (shape, position, size, more) =>
		({id: shape, shape, position, size, rotation: [0, 0, 0], color: "#cccccc", material: "plain", solid: true, ...more});
	window.box = (...rest) => object("box", ...rest);
	window.floor = box([0, 0, -1], [200, 200, 2]);
})()`

// openScenePage shows a small page with a canvas, under a CSP like the game's, and runs the body of an async function in it.
func openScenePage(t *testing.T, setUp string) *browsertest.Browser {
	t.Helper()
	data, err := os.ReadFile("../resources/freeroam/maps/town.json")
	if err != nil {
		t.Fatal(err)
	}
	town, err := maps.Parse(data)
	if err != nil {
		t.Fatal(err)
	}
	mux := http.NewServeMux()
	mux.Handle(web.Prefix, web.Handler())
	mux.Handle("/town.json", web.NewFile("town.json", town.Encode()))
	mux.HandleFunc("/{$}", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Security-Policy", "default-src 'self'; img-src data:")
		_, _ = io.WriteString(w, scenePage)
	})
	server := httptest.NewServer(mux)
	t.Cleanup(server.Close)

	b := browsertest.New(t)
	b.Resize(160, 120)
	b.Goto(server.URL)
	b.Eval(sceneGlobals, nil)
	sceneValue[any](b, setUp)
	return b
}

// sceneValue returns the result of the body of an async function.
func sceneValue[T any](b *browsertest.Browser, body string) T {
	var value T
	b.Eval("(async () => {"+body+"\n})().then(value => value ?? null)", &value)
	return value
}
