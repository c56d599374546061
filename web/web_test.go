package web_test

import (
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
