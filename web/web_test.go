package web_test

import (
	"bytes"
	"compress/gzip"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path"
	"regexp"
	"slices"
	"strings"
	"testing"

	"dlmp/web"
)

// sources returns the names of the files in the folders of web.
func sources(t *testing.T) (names []string) {
	t.Helper()
	err := fs.WalkDir(os.DirFS("."), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() && strings.Contains(name, "/") {
			names = append(names, name)
		}
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	return names
}

func TestEveryBrowserFileIsServedAndNoOtherSource(t *testing.T) {
	t.Parallel()
	for _, name := range sources(t) {
		want := http.StatusNotFound
		if slices.Contains([]string{".js", ".css", ".svg"}, path.Ext(name)) {
			want = http.StatusOK
		}
		answer := httptest.NewRecorder()
		if web.Handler().ServeHTTP(answer, httptest.NewRequest(http.MethodGet, web.Prefix+name, nil)); answer.Code != want {
			t.Errorf("%s: status %d, want %d", name, answer.Code, want)
		}
	}
}

func TestTextIsGzippedForThoseWhoAskUnderATagOfItsOwn(t *testing.T) {
	t.Parallel()
	content := bytes.Repeat([]byte("text "), 200)
	get := func(name string, headers ...string) *httptest.ResponseRecorder {
		answer, request := httptest.NewRecorder(), httptest.NewRequest(http.MethodGet, "/", nil)
		for pair := range slices.Chunk(headers, 2) {
			request.Header.Set(pair[0], pair[1])
		}
		web.NewFile(name, content).ServeHTTP(answer, request)
		return answer
	}
	const accept, browsers = "Accept-Encoding", "gzip, deflate, br"
	plain, packed := get("a.js"), get("a.js", accept, browsers)
	reader, err := gzip.NewReader(packed.Body)
	if err != nil {
		t.Fatal(err)
	}
	if unpacked, _ := io.ReadAll(reader); !bytes.Equal(unpacked, content) || packed.Header().Get("Content-Encoding") != "gzip" {
		t.Errorf("got %q with %v", unpacked, packed.Header())
	}
	for _, c := range []struct {
		accepted string
		cached   *httptest.ResponseRecorder
		want     int
	}{{"", plain, 304}, {browsers, packed, 304}, {"", packed, 200}, {browsers, plain, 200}} {
		if got := get("a.js", accept, c.accepted, "If-None-Match", c.cached.Header().Get("ETag")); got.Code != c.want || got.Header().Get("Vary") != accept {
			t.Errorf("accepting %q with %v: %d, %v", c.accepted, c.cached.Header(), got.Code, got.Header())
		}
	}
	for what, answer := range map[string]*httptest.ResponseRecorder{
		"no header": plain, "a refusal": get("a.js", accept, "gzip;q=0"), "a picture": get("a.png", accept, browsers),
		"a range": get("a.js", accept, browsers, "Range", "bytes=0-"),
	} {
		if !bytes.Equal(answer.Body.Bytes(), content) || answer.Header().Get("Content-Encoding") != "" {
			t.Errorf("%s: got %d bytes with %v", what, answer.Body.Len(), answer.Header())
		}
	}
}

var importOf = regexp.MustCompile(`(?m)^(?:import|import .* from|\} from) "(.+)";$`)

// loadedBy returns a module and all that it imports, at any depth.
func loadedBy(t *testing.T, module string) []string {
	t.Helper()
	loaded := []string{module}
	for i := 0; i < len(loaded); i++ {
		source, err := os.ReadFile(loaded[i])
		if err != nil {
			t.Fatal(err)
		}
		for _, found := range importOf.FindAllSubmatch(source, -1) {
			if name := path.Join(path.Dir(loaded[i]), string(found[1])); !slices.Contains(loaded, name) {
				loaded = append(loaded, name)
			}
		}
	}
	return loaded
}

func TestBrowserModulesImportOneWay(t *testing.T) {
	t.Parallel()
	within := func(name string, prefixes ...string) bool {
		return slices.ContainsFunc(prefixes, func(prefix string) bool { return strings.HasPrefix(name, prefix) })
	}
	allowed := map[string][]string{
		"physics": {"physics/"},
		"bridge":  {"bridge/"},
		"scene":   {"scene/", "physics/", "client/settings.js"},
		"sound":   {"sound/", "physics/", "scene/flags.js"},
	}
	for _, name := range loadedBy(t, "host/main.js") {
		if within(name, "client/socket.js", "client/connection.js", "physics/", "scene/", "sound/", "voice/") {
			t.Errorf("the host page loads %s, and must know no socket and no game", name)
		}
	}
	if used := loadedBy(t, "client/main.js"); !slices.Contains(used, "physics/hull.js") {
		t.Fatalf("the game's imports were not followed: %v", used)
	}
	for _, module := range sources(t) {
		folder, _, _ := strings.Cut(module, "/")
		if path.Ext(module) != ".js" {
			continue
		}
		for _, name := range loadedBy(t, module) {
			if prefixes, bound := allowed[folder]; bound && !within(name, prefixes...) {
				t.Errorf("%s loads %s, and may load only %v", module, name, prefixes)
			}
		}
	}
}
