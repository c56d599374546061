package app_test

import (
	"bytes"
	"io"
	"maps"
	"mime/multipart"
	"net/http"
	"net/url"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/unicode/norm"

	"dlmp/authsite/sitetest"
	"dlmp/cmd/app"
	"dlmp/gameserver/client"
)

// saving is how an editor writes a file.
type saving struct {
	encoding encoding.Encoding
	lineEnd  string
}

var (
	savings = map[string]saving{
		"UTF-8 with BOM and CRLF":    {unicode.UTF8BOM, "\r\n"},
		"UTF-16LE with BOM and CRLF": {unicode.UTF16(unicode.LittleEndian, unicode.UseBOM), "\r\n"},
		"UTF-16BE with BOM":          {unicode.UTF16(unicode.BigEndian, unicode.UseBOM), "\n"},
		"UTF-16LE":                   {unicode.UTF16(unicode.LittleEndian, unicode.IgnoreBOM), "\n"},
		"UTF-16BE with CRLF":         {unicode.UTF16(unicode.BigEndian, unicode.IgnoreBOM), "\r\n"},
	}
	windows1252 = saving{charmap.Windows1252, "\r\n"}
)

func (s saving) text(content string) string {
	return must(s.encoding.NewEncoder().String(strings.ReplaceAll(content, "\n", s.lineEnd)))
}

// files also spells the names as macOS does, with each accent apart from its letter.
func (s saving) files(content files) files {
	saved := files{}
	for name, text := range content {
		saved[norm.NFD.String(name)] = s.text(text)
	}
	return saved
}

const plainMap = "{\"version\": 1,\n\"name\": \"Île\",\n\"objects\": [{\"id\": \"o\", \"position\": [0, 0, -1], \"size\": [90, 90, 2]}]}\n"

// bistro has a file of every kind that people edit. Each has its first accent on line 2.
var bistro = files{
	"server.toml": "[server]\nname = \"Café\" # à nous\n[game]\nresources = [\"login\", \"bistro\"]\n",
	"resources/bistro/resource.toml": `scripts = ["server.lua"]
map = "cartes/l'île verte.json"
[views.menu]
template = "vues été/menu.html"
styles = ['vues été\thème clair.css']
scripts = ["vues été/à la carte.js"]
files = ["vues été/*.json"]
`,
	"resources/bistro/server.lua": `dlmp.commands.add("menu", { help = "" }, function(player)
  dlmp.views.open(player, "menu", { dish = dlmp.db.one("SELECT name FROM dishes").name, word = "Voilà " .. require("mots.bon appétit") })
end)
`,
	"resources/bistro/mots/bon appétit.lua":              "return [[un\nthé]]\n",
	"resources/bistro/migrations/sqlite/001 entrées.sql": "CREATE TABLE dishes (name TEXT);\nINSERT INTO dishes VALUES ('crêpe');\n",
	"resources/bistro/vues été/menu.html":                "<p>{{.word}}</p>\n<p>Goûtez: {{.dish}}</p>\n",
	"resources/bistro/vues été/thème clair.css":          "p::after {\ncontent: \"€\" }\n",
	"resources/bistro/vues été/à la carte.js":            "document.title =\n\"Menü\";\n",
	"resources/bistro/vues été/prix fixés.json":          "[\n\"5 €\"]\n",
	"resources/bistro/cartes/l'île verte.json":           plainMap,
	"resources/bistro/tests/première commande_test.lua": `dlmp.test.case("menu", function()
  local zoe = dlmp.test.join("Zoé")
  dlmp.test.say(zoe, "/menu")
  dlmp.test.equal(dlmp.test.text(zoe, "menu"), "Voilà un thé Goûtez: crêpe")
end)
`,
	"à part/un essai.lua": "print(#[[a\né]])\n",
	"à part/meta.xml":     "<meta><map src=\"course.map\"/>\n<info name=\"Côte\"/></meta>\n",
	"à part/course.map":   "<map>\n<spawnpoint id=\"départ\" posX=\"0\" posY=\"0\" posZ=\"1\"/>\n<checkpoint id=\"c\" posX=\"0\" posY=\"90\" posZ=\"1\"/></map>\n",
	"à part/déjà là.json": "{\"mode\":\n\"été\", \"games\": {\"definitions\": []}}\n",
}

// awkwardDir has spaces, accents and the signs of URLs and patterns, and is too long for a socket's address.
func awkwardDir(t *testing.T) string {
	return filepath.Join(t.TempDir(), "Mes données [été] #1 100%", strings.Repeat("très long ", 12)+"nom")
}

func onDisk(dir, name string) string { return filepath.Join(dir, norm.NFD.String(name)) }

func wantIn(t *testing.T, got string, parts ...string) {
	t.Helper()
	if !containsAll(got, parts...) {
		t.Errorf("want %q in %.2000s", parts, got)
	}
}

func bodyOf(response *http.Response, err error) string {
	defer must(response, err).Body.Close()
	return string(must(io.ReadAll(response.Body)))
}

// admit is Join without a spawn, which takes a game mode.
func (s *testServer) admit(name string) *client.Client {
	c := s.Dial()
	must(0, c.Login(patience(s.t), client.Credentials{Name: name, Password: password, Register: true}))
	return c
}

// uploadMap returns the page that follows. The server's HTTP client must be the owner's.
func (s *testServer) uploadMap(content string) string {
	var body bytes.Buffer
	form, hidden := multipart.NewWriter(&body), sitetest.HiddenFields(s.get("/admin/maps"))
	_, _ = form.WriteField("csrf", hidden.Get("csrf")), form.WriteField("server", hidden.Get("server"))
	_, _ = io.WriteString(must(form.CreateFormFile("file", "ma carte à moi.json")), content)
	_ = form.Close()
	return bodyOf(s.HTTP.Post(s.URL+"/admin/maps/upload", form.FormDataContentType(), &body))
}

func (s *testServer) consoleScript(script string) (stderr string, code int) {
	var errs lockedBuffer
	code = app.Run(patience(s.t), app.Options{}, app.Process{
		Args: []string{"console", "--dir", s.Dir}, Stdin: strings.NewReader(script), Stdout: io.Discard, Stderr: &errs,
	})
	return errs.String(), code
}

//ci:norace
func TestFilesAsPeopleSaveThemWorkInEveryCommand(t *testing.T) {
	for name, saved := range savings {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			dir := saved.files(bistro).writeTo(t, awkwardDir(t))
			wantIn(t, succeed(t, "check", "--dir", dir), "login, bistro.\n")
			wantIn(t, succeed(t, "test", "bistro", "--dir", dir), "1 passed")
			wantIn(t, succeed(t, "lua", onDisk(dir, "à part/un essai.lua")), "4\n")
			imported, run := onDisk(dir, "à part/côte à côte.json"), onDisk(dir, "à part/déjà là.json")
			wantIn(t, succeed(t, "import", onDisk(dir, "à part"), "-o", imported), ": Côte\nGames: 1.")
			succeed(t, "export", imported, "-o", run)
			wantIn(t, string(must(os.ReadFile(run))), `"été"`, `"Côte"`)
			wantIn(t, succeed(t, "import", run, "-o", imported), "Games: 1.")

			s := serveDir(t, dir, "--dev")
			ada := s.admit("Ada")
			_ = ada.Command("menu")
			awaitView(t, ada, "bistro.menu", "<p>Voilà un\nthé</p>\n<p>Goûtez: crêpe</p>")
			wantIn(t, s.get("/server.json")+s.Console("map"), `"Café"`, "Île")
			wantIn(t, s.get("/views/bistro/menu/"), "vues%20%C3%A9t%C3%A9/th%C3%A8me%20clair.css")
			for _, file := range []string{"vues été/thème clair.css", "vues été/à la carte.js", "vues été/prix fixés.json"} {
				for _, spelt := range []string{file, norm.NFD.String(file)} {
					if got := s.get((&url.URL{Path: "/views/bistro/menu/" + spelt}).String()); got != bistro["resources/bistro/"+file] {
						t.Errorf("%s is served as %q", file, got)
					}
				}
			}
			saved.files(files{"resources/bistro/vues été/menu.html": "Fermé\n{{.dish}}"}).writeTo(t, dir)
			awaitView(t, ada, "bistro.menu", "Fermé\ncrêpe")

			s.useOwnerLink()
			form := sitetest.With(sitetest.HiddenFields(s.get("/admin/configuration")), "key", "server.name", "server.name", "Thé vert")
			bodyOf(s.HTTP.PostForm(s.URL+"/admin/configuration", form))
			if got := string(must(os.ReadFile(filepath.Join(dir, "server.toml")))); got != saved.text(strings.Replace(bistro["server.toml"], "Café", "Thé vert", 1)) {
				t.Errorf("the panel left server.toml as %q", got)
			}
			wantIn(t, s.uploadMap(saved.text(strings.Replace(plainMap, "Île", "Forêt", 1))), "Forêt")

			archive, restored := onDisk(dir, "à part/copie de sûreté.tar.gz"), awkwardDir(t)
			succeed(t, "backup", "--dir", dir, archive)
			succeed(t, "restore", "--dir", restored, archive)
			s = serveDir(t, restored)
			bo := s.admit("Bo")
			_ = bo.Command("menu")
			awaitView(t, bo, "bistro.menu", "Fermé\ncrêpe")
			wantIn(t, s.get("/server.json")+s.Console("map"), `"Thé vert"`, "Forêt")
		})
	}
}

func TestAFileInALegacyEncodingIsNamedWithItsLineByWhateverReadsIt(t *testing.T) {
	const cause = ":2: the file is not UTF-8"
	for name := range bistro {
		dir := bistro.writeTo(t, t.TempDir())
		files{name: windows1252.text(bistro[name])}.writeTo(t, dir)
		in := func(name string) string { return filepath.Join(dir, name) }
		args, special := map[string][]string{
			"à part/un essai.lua": {"lua", in(name)},
			"à part/meta.xml":     {"import", in("à part"), "-o", in("out.json")},
			"à part/course.map":   {"import", in("à part"), "-o", in("out.json")},
			"à part/déjà là.json": {"export", in("à part"), "-o", in(name)},
			"server.toml":         {"serve"},
		}[name]
		if strings.Contains(name, "/tests/") {
			args = []string{"test", "bistro"}
		} else if !special {
			args = []string{"check"}
		}
		refuses(t, strings.TrimPrefix(name, "resources/")+cause, append(args, "--dir", dir)...)
	}

	s := startServer(t, bistro, "--dev")
	ada := s.admit("Ada")
	const script = "resources/bistro/server.lua"
	files{script: windows1252.text(bistro[script])}.writeTo(t, s.Dir)
	awaitLine(t, ada, "bistro/server.lua"+cause)
	s.useOwnerLink()
	wantIn(t, s.uploadMap(windows1252.text(plainMap)), "the file is not UTF-8")
	files{"server.toml": windows1252.text(bistro["server.toml"])}.writeTo(t, s.Dir)
	wantIn(t, s.get("/admin/configuration"), "server.toml"+cause)
}

func TestAConsoleScriptWorksAsSavedOrNamesTheCause(t *testing.T) {
	s := startServer(t, nil)
	ada := s.admit("Ada")
	all := maps.Clone(savings)
	all["Windows-1252"] = windows1252
	for name, saved := range all {
		stderr, code := s.consoleScript(saved.text("say Voilà " + name + "!\n"))
		switch {
		case !strings.Contains(name, "BOM"):
			wantIn(t, stderr, "line 1: the input is not UTF-8")
		case code != 0:
			t.Errorf("%s: %s", name, stderr)
		default:
			awaitLine(t, ada, "Voilà "+name+"!")
		}
	}
}

func TestAMisnamedFileOrFolderIsNamed(t *testing.T) {
	cases := map[string]string{
		"server.toml.txt":                     "Warning: server.toml.txt is not read; the configuration must be named server.toml",
		"resources/shop2/resource.toml.txt":   "Warning: resources/shop2/resource.toml.txt is not read",
		"resources/shop2/shop2/resource.toml": "Warning: resources/shop2/shop2/resource.toml is not read",
		"resources/mon café/resource.toml":    `"mon café" is not a resource's name`,
		"resources/shop - Copy/resource.toml": `"shop - Copy" is not a resource's name`,
	}
	if runtime.GOOS == "linux" { // the others refuse such a name, and ignore case
		cases["resources/r/caf\xe9.lua"] = `"r/caf\xe9.lua": the name is not UTF-8`
		cases["resources/caf\xe9/resource.toml"] = `"caf\xe9" is not a resource's name`
		cases["resources/shop2/Resource.toml"] = "Warning: resources/shop2/Resource.toml is not read"
	}
	all := files{"resources/r/resource.toml": ""}
	for name, want := range cases {
		stdout, stderr, _ := dlmp(t, nil, "check", "--dir", files{name: "", "resources/r/resource.toml": ""}.writeTo(t, t.TempDir()))
		wantIn(t, stdout+stderr, want)
		all[name] = ""
	}
	s := startServer(t, all)
	wantIn(t, strings.Join(s.Warnings, "\n"), "server.toml.txt is not read", "resource.toml.txt is not read")
	wantIn(t, s.Console("resources"), `"mon café" is not a resource's name`)
}
