package resource

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
)

// insideOnly fails a test that opens anything outside the resource's folder.
type insideOnly struct {
	t     *testing.T
	files fs.FS
}

func (f insideOnly) Open(name string) (fs.File, error) {
	if !fs.ValidPath(name) || strings.Contains(name, `\`) {
		f.t.Errorf("%q was opened", name)
	}
	return f.files.Open(name)
}

func FuzzAManifestReachesOnlyItsOwnFolderAndEachFaultNamesAFile(f *testing.F) {
	f.Add(`depends = ["economy"]
scripts = ["server.lua"]
[settings]
price = 1
[actions.open]
label = "Open"
suggested_key = "B"
[views.shop]
template = "views/shop.html"
focus = true
actions.buy = { item = { type = "string", max = 32 }, count = { type = "integer", min = 1 } }`)
	f.Add("map = 'map.json'\n[views.app]\nstatic = 'views'")
	f.Add(`scripts = ['views\..\..\x.lua']`)
	f.Fuzz(func(t *testing.T, manifest string) {
		r, err := Load("shop", insideOnly{t, fstest.MapFS{
			ManifestName: {Data: []byte(manifest)}, "server.lua": {Data: []byte("return 1")}, "map.json": {Data: []byte(`{"version":1}`)},
			"views/shop.html": {Data: []byte("<p>{{.item}}</p>")}, "views/index.html": {Data: []byte("<p>")},
		}}, nil)
		if err != nil && !strings.HasPrefix(err.Error(), "shop/") || err == nil && r.Digest == "" {
			t.Fatalf("got %+v, %v", r, err)
		}
	})
}
