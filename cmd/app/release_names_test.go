package app_test

import (
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"go/ast"
	"go/parser"
	"go/token"
	"go/types"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/alecthomas/kong"
	"github.com/pelletier/go-toml/v2"
	"go.yaml.in/yaml/v4"

	"dlmp/cmd/app"
	"dlmp/cmd/app/config"
	"dlmp/cmd/app/luatest"
	"dlmp/gameserver/script"
	"dlmp/resources"
)

func TestEveryNameThatAReleasePromisedIsStillThere(t *testing.T) {
	now := promisedNames(t)
	for _, r := range releases(t) {
		for _, name := range r.lines("names.txt") {
			if !slices.Contains(now, name) {
				t.Errorf("release %s promised: %s", filepath.Base(string(r)), name)
			}
		}
	}
}

// promisedNames lists what programs may rely on in this build, as docs/compatibility.md sets out.
func promisedNames(t *testing.T) []string {
	return slices.Concat(
		sdkNames(), luaNames(t), manifestNames(), bundledNames(), configNames("config ", reflect.TypeFor[config.Config]()),
		commandNames(app.Grammar()), servedNames(t), attributeNames(), printedNames(t), apiNames(), vectorNames(), goNames())
}

func matches(pattern, text, prefix string) (names []string) {
	for _, match := range regexp.MustCompile(pattern).FindAllStringSubmatch(text, -1) {
		names = append(names, prefix+match[1])
	}
	return names
}

func source(path string) string { return string(must(os.ReadFile(filepath.Join("../..", path)))) }

// sdkNames reads the references, which come from the same description as the bindings.
func sdkNames() []string {
	reference := script.Reference() + luatest.Reference()
	names := slices.Concat(matches("(?m)^\\| `(\\w+)` \\|", reference, "event "), matches(`(?m)^### ([\w.]+)\(`, reference, "sdk "))
	for section := range strings.SplitSeq(reference, "\n### ") {
		if record, fields, _ := strings.Cut(section, "\n"); !strings.Contains(record, "(") {
			names = append(names, matches("(?m)^- `(\\w+)\\??`", fields, "sdk-field "+record+".")...)
		}
	}
	return names
}

func luaNames(t *testing.T) []string {
	dir := files{"names.lua": `
		for name, value in pairs(_G) do
		  print("lua " .. name)
		  for member in pairs(type(value) == "table" and name ~= "_G" and name ~= "arg" and value or {}) do print("lua " .. name .. "." .. member) end
		end`}.writeTo(t, t.TempDir())
	return matches(`(?m)^(lua \S+)$`, succeed(t, "lua", filepath.Join(dir, "names.lua")), "")
}

// manifestNames reads the source, since the types are private. Each key is named by the table that it is in.
func manifestNames() (names []string) {
	for _, file := range slices.Concat(parsePackage("gameserver/script/resource"), parsePackage("gameserver/bridge")) {
		for node := range ast.Preorder(file) {
			if spec, ok := node.(*ast.TypeSpec); ok {
				for node := range ast.Preorder(spec) {
					if field, ok := node.(*ast.Field); ok && field.Tag != nil {
						names = append(names, matches(`toml:"(\w+)`, field.Tag.Value, "manifest "+strings.ToLower(strings.TrimSuffix(spec.Name.Name, "Manifest"))+".")...)
					}
				}
			}
		}
	}
	return names
}

func bundledNames() (names []string) {
	bundled := resources.Files()
	for _, path := range must(fs.Glob(bundled, "*/resource.toml")) {
		var manifest struct{ Settings map[string]any }
		must(0, toml.Unmarshal(must(fs.ReadFile(bundled, path)), &manifest))
		name, _, _ := strings.Cut(path, "/")
		names = append(names, "resource "+name)
		for key := range manifest.Settings {
			names = append(names, "config settings."+name+"."+key)
		}
		for _, script := range must(fs.Glob(bundled, name+"/*.lua")) {
			code := string(must(fs.ReadFile(bundled, script)))
			names = slices.Concat(names, matches(`dlmp\.export\("(\w+)"`, code, "export "+name+"."), matches(`dlmp\.events\.emit\("(\w+)"`, code, "event "+name+":"))
		}
	}
	return names
}

func configNames(prefix string, table reflect.Type) (names []string) {
	for field := range table.Fields() {
		switch key, kind := prefix+field.Tag.Get("toml"), field.Type; {
		case key == prefix:
		case kind.Kind() == reflect.Struct:
			names = append(names, configNames(key+".", kind)...)
		case kind.Kind() == reflect.Map && kind.Elem().Kind() == reflect.Pointer:
			names = append(names, configNames(key+".ID.", kind.Elem().Elem())...)
		default:
			names = append(names, key)
		}
	}
	return names
}

func commandNames(command *kong.Node) []string {
	prefix := "command " + command.FullPath()
	names := []string{prefix}
	for _, flag := range command.Flags {
		if names = append(names, prefix+" --"+flag.Name); flag.Short != 0 {
			names = append(names, fmt.Sprintf("%s -%c", prefix, flag.Short))
		}
	}
	for _, value := range command.Positional {
		if value.Enum != "" {
			names = append(names, matches(`([^,]+)`, value.Enum, prefix+" ")...)
		}
	}
	for _, below := range command.Children {
		names = append(names, commandNames(below)...)
	}
	return names
}

// documentedRoutes are those that the manual gives to programs and to people's bookmarks.
const documentedRoutes = `
	GET /play  GET /host  GET /login  GET /account  GET /admin  GET /healthz  GET /server.json  GET /.well-known/jwks.json  GET /ws  GET /voice  GET /link
	GET /assets/bridge/bridge.js  GET /assets/css/tokens.css  GET /assets/css/base.css
	GET /login/game  POST /login/game  POST /login/game/second-factor  POST /login/game/register  POST /login/game/recover  POST /login/game/resume
	POST /login/game/forget  POST /login/game/guest  POST /login/game/manage  POST /login/game/code  POST /login/game/code/poll
	POST /login/game/steam  POST /login/game/steam/link`

// servedNames asks a running server.
func servedNames(t *testing.T) (names []string) {
	s := startServer(t, nil)
	for route := range slices.Chunk(strings.Fields(documentedRoutes), 2) {
		request := must(http.NewRequest(route[0], s.URL+route[1], nil))
		request.Header.Set("Accept", "application/json")
		response := must(s.HTTP.Do(request))
		var refusal struct{ Error string }
		_, _ = json.NewDecoder(response.Body).Decode(&refusal), response.Body.Close()
		if response.StatusCode == http.StatusMethodNotAllowed || (response.StatusCode == http.StatusNotFound && refusal.Error != "unknown_server") {
			t.Errorf("%s: %s", route, response.Status)
		}
		names = append(names, "route "+strings.Join(route, " "))
	}
	return slices.Concat(names,
		matches(`(?m)^export (?:async )?function (\w+)`, s.get("/assets/bridge/bridge.js"), "bridge "),
		matches(`(?m)^\s*(--[\w-]+):`, s.get("/assets/css/tokens.css"), "css "),
		matches(`"(\w+)":`, s.get("/server.json"), "server.json "),
		matches(`(?m)^([a-z][\w-]*) `, s.Console("help"), "console "))
}

// attributeNames are those that the manual gives to views and the bridge's code knows, so one goes if either drops it.
func attributeNames() []string {
	var code strings.Builder
	for _, path := range must(filepath.Glob("../../web/bridge/*.js")) {
		code.Write(regexp.MustCompile(`(?m)^\s*(//|/?\*).*`).ReplaceAll(must(os.ReadFile(path)), nil))
	}
	const attribute = `\b(data-[a-z-]+)`
	known := matches(attribute, code.String(), "view ")
	return slices.DeleteFunc(matches(attribute, source("docs/view-markup.md"), "view "), func(name string) bool { return !slices.Contains(known, name) })
}

// apiNames reads the matchmaking API's description, which its own tests hold to its routes.
func apiNames() (names []string) {
	var description struct{ Paths map[string]map[string]any }
	must(0, yaml.Unmarshal([]byte(source("authsite/matchmaking/api/openapi.yaml")), &description))
	for path, methods := range description.Paths {
		for method := range methods {
			if method != "parameters" {
				names = append(names, "route "+strings.ToUpper(method)+" /api/v1"+path)
			}
		}
	}
	return names
}

// vectorNames keep a vector from being rewritten along with its codec.
func vectorNames() []string {
	names := []string{fmt.Sprintf("vector tunnel1 %.6x", sha256.Sum256([]byte(source("gameserver/transport/udp/testdata/tunnel1.json"))))}
	for _, path := range must(filepath.Glob("../../gameserver/protocol/testdata/*.json")) {
		var vectors []struct{ Name, Hex string }
		must(0, json.Unmarshal(must(os.ReadFile(path)), &vectors))
		for _, v := range vectors {
			names = append(names, fmt.Sprintf("vector %s %s %.6x", strings.TrimSuffix(filepath.Base(path), ".json"), v.Name, sha256.Sum256([]byte(v.Hex))))
		}
	}
	return names
}

func parsePackage(folder string) (parsed []*ast.File) {
	for _, path := range must(filepath.Glob(filepath.Join("../..", folder, "*.go"))) {
		if !strings.HasSuffix(path, "_test.go") {
			parsed = append(parsed, must(parser.ParseFile(token.NewFileSet(), path, nil, parser.SkipObjectResolution)))
		}
	}
	return parsed
}

// goNames lists the exported declarations of the public packages, with their types.
func goNames() (names []string) {
	for _, folder := range []string{"cmd/app", "views", "authsite/token", "gameserver/client"} {
		for _, file := range parsePackage(folder) {
			ast.FileExports(file)
			for _, declaration := range file.Decls {
				for _, name := range declared(declaration) {
					names = append(names, "go "+folder+" "+name)
				}
			}
		}
	}
	return names
}

func declared(declaration ast.Decl) (names []string) {
	for node := range ast.Preorder(declaration) {
		if function, ok := node.(*ast.FuncType); ok {
			dropNames(function.Params)
			dropNames(function.Results)
		}
	}
	if function, ok := declaration.(*ast.FuncDecl); ok {
		name := function.Name.Name
		if function.Recv != nil {
			name = strings.TrimPrefix(types.ExprString(function.Recv.List[0].Type), "*") + "." + name
		}
		if !token.IsExported(name) {
			return nil
		}
		return []string{name + " " + types.ExprString(function.Type)}
	}
	for _, spec := range declaration.(*ast.GenDecl).Specs {
		switch spec := spec.(type) {
		case *ast.ValueSpec:
			for _, name := range spec.Names {
				names = append(names, name.Name)
			}
		case *ast.TypeSpec:
			names = append(names, declaredType(spec)...)
		}
	}
	return names
}

func declaredType(spec *ast.TypeSpec) []string {
	record, ok := spec.Type.(*ast.StructType)
	if !ok {
		return []string{spec.Name.Name + " " + types.ExprString(spec.Type)}
	}
	names := []string{spec.Name.Name + " struct"}
	for _, field := range record.Fields.List {
		if len(field.Names) == 0 {
			names = append(names, spec.Name.Name+" embeds "+types.ExprString(field.Type))
		}
		for _, name := range field.Names {
			names = append(names, spec.Name.Name+"."+name.Name+" "+types.ExprString(field.Type))
		}
	}
	return names
}

// dropNames leaves the types of parameters, which are all that a caller depends on.
func dropNames(list *ast.FieldList) {
	if list == nil {
		return
	}
	var bare []*ast.Field
	for _, field := range list.List {
		bare = append(bare, slices.Repeat([]*ast.Field{{Type: field.Type}}, max(len(field.Names), 1))...)
	}
	list.List = bare
}
