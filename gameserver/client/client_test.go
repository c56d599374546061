package client

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"go/ast"
	"go/parser"
	"go/token"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"

	"dlmp/authsite/link"
	"dlmp/gameserver/transport"
)

// The module's other packages may change, so a user of this one must never need them.
func TestTheAPINamesNoTypeOfAnotherPackageOfTheModule(t *testing.T) {
	names, _ := filepath.Glob("*.go")
	positions := token.NewFileSet()
	for _, name := range names {
		if strings.HasSuffix(name, "_test.go") {
			continue
		}
		file, err := parser.ParseFile(positions, name, nil, parser.SkipObjectResolution)
		if err != nil {
			t.Fatal(err)
		}
		ours := map[string]bool{}
		for _, spec := range file.Imports {
			if imported := strings.Trim(spec.Path.Value, `"`); strings.HasPrefix(imported, "dlmp/") {
				ours[path.Base(imported)] = true
			}
		}
		ast.FileExports(file)
		ast.Inspect(file, func(node ast.Node) bool {
			switch node := node.(type) {
			case *ast.BlockStmt:
				return false
			case *ast.GenDecl:
				return node.Tok != token.CONST // they are untyped numbers
			case *ast.SelectorExpr:
				if from, is := node.X.(*ast.Ident); is && ours[from.Name] {
					t.Errorf("%v: the API names %s.%s", positions.Position(node.Pos()), from, node.Sel)
				}
			}
			return true
		})
	}
}

// Route is a copy of the site's type, which is not public.
func TestARouteHoldsAllThatTheSiteSaysOfOne(t *testing.T) {
	said, _ := json.Marshal(link.Route{Direct: &link.DirectRoute{UDP: "a", Origin: "b"}, WebSocket: "c", Relay: "d"})
	var route Route
	if err := json.Unmarshal(said, &route); err != nil {
		t.Fatal(err)
	}
	if held, _ := json.Marshal(route); string(held) != string(said) || reflect.TypeFor[Route]().NumField() != reflect.TypeFor[link.Route]().NumField() {
		t.Errorf("of %s it holds %s, or one has a further field", said, held)
	}
}

func TestADeviceHasAPrivateKeyOfItsOwnForEachServer(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "keys")
	keyFor := func(server string) string {
		key, err := keyIn(dir, []byte(server))
		if err != nil {
			t.Fatal(err)
		}
		return string(key)
	}
	if first := keyFor("a"); first != keyFor("a") || first == keyFor("b") {
		t.Error("keys are not kept by server")
	}
	if info, err := os.Stat(filepath.Join(dir, "61.key")); err != nil || info.Mode()&0o077 != 0 && runtime.GOOS != "windows" {
		t.Errorf("the key's file is %v, %v", info, err)
	}
}

func TestWhatIsNoOriginIsNamedBeforeAnythingIsDialled(t *testing.T) {
	for _, wrong := range []string{"localhost:8443", "127.0.0.1:8443", "wss://localhost", "https://"} {
		for origin, o := range map[string]Options{wrong: {}, "https://localhost": {Site: wrong}} {
			o.HTTPClient = &http.Client{Transport: http.NewFileTransport(http.Dir(t.TempDir()))}
			if _, err := Dial(t.Context(), origin, o); err == nil || !strings.Contains(err.Error(), wrong+`" is not an origin`) {
				t.Errorf("%s with the site %q: %v", origin, o.Site, err)
			}
		}
	}
}

func TestAMapComesOverHTTPAndMustMatchItsHash(t *testing.T) {
	const document = `{"version": 1}`
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write([]byte(document)) }))
	defer server.Close()
	base, _ := url.Parse(server.URL)
	c, sum := &Client{base: base, http: server.Client(), conn: new(transport.ClientConn)}, sha256.Sum256([]byte(document))
	if data, err := c.download(t.Context(), hex.EncodeToString(sum[:])); string(data) != document || err != nil {
		t.Errorf("got %q, %v", data, err)
	}
	if data, err := c.download(t.Context(), strings.Repeat("0", 64)); data != nil || err == nil {
		t.Errorf("under another hash: %q, %v", data, err)
	}
}
