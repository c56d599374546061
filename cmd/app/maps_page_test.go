package app_test

import (
	"bytes"
	"fmt"
	"io"
	"mime/multipart"
	"net/http"
	"net/http/cookiejar"
	"net/url"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/authsite/sitetest"
	"dlmp/cmd/app/savedmaps"
	"dlmp/gameserver/client"
)

func TestAnAdminReplacesTheMapOfAServerApartAndLosesNothing(t *testing.T) {
	site := startSite(t)
	game := site.startGame("North")
	ada := game.Join("Ada")
	browser := &http.Client{Transport: site.HTTP.Transport, Jar: must(cookiejar.New(nil))}
	read := func(response *http.Response, err error) string {
		defer must(response, err).Body.Close()
		return string(must(io.ReadAll(response.Body)))
	}
	want := func(got string, parts ...string) {
		t.Helper()
		if !containsAll(got, parts...) {
			t.Fatalf("want %q in %.3000s", parts, got)
		}
	}
	read(browser.PostForm(site.URL+"/setup", url.Values{"name": {"Owner"}, "password": {password}, "token": must(url.Parse(site.OwnerURL)).Query()["token"]}))
	hidden := sitetest.HiddenFields(read(browser.Get(site.URL + "/admin/maps")))
	upload := func(csrf, content string) string {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		_, _ = form.WriteField("csrf", csrf), form.WriteField("server", hidden.Get("server"))
		_, _ = io.WriteString(must(form.CreateFormFile("file", "mine.json")), content)
		_ = form.Close()
		return read(browser.Post(site.URL+"/admin/maps/upload", form.FormDataContentType(), &body))
	}
	plain := func(name string) string {
		return fmt.Sprintf(`{"version":1,"name":%q,"objects":[{"id":"o","position":[0,0,-1],"size":[900,900,2]}]}`, name)
	}

	csrf := hidden.Get("csrf")
	upload("forged", plain("Forged"))
	want(upload(csrf, strings.Replace(plain("Bad"), "900,2", "0,2", 1)), "objects[0].size[1]")
	want(game.Console("map"), "revision 1")
	want(upload(csrf, strings.Repeat(" ", 1<<20)+plain("<First>")), "&lt;First&gt;")
	want(upload(csrf, plain("Second")), "Second", "Map 1")
	game.Join("Bo") // though the map has no spawn points
	poll(t, "Ada to have the new map", func() (has bool) {
		_ = ada.Play(func(g *client.Game) {
			solids, ready := g.Solids()
			if !ready {
				t.Error("Ada was without a map")
			}
			lowest, _ := solids.Lowest()
			has = lowest == -2 && solids.Obstructed([3]float64{440, 440, 5}, [3]float64{440, 440, -5}, 0)
		})
		return has
	})
	want(read(browser.Get(site.URL+"/admin/maps/download?file=1")), "<First>")
	want(read(browser.Get(site.URL+"/admin/maps/download?file=run")), `"definitions"`)
	want(read(browser.PostForm(site.URL+"/admin/maps/revert", hidden)), "Map 2", "In use as the file of")
	read(browser.PostForm(site.URL+"/admin/maps/restore", sitetest.With(hidden, "number", "2")))
	want(read(browser.Get(site.URL+"/admin/maps/download?file=map")), `"Second"`)
	want(read(browser.Get(site.URL+"/admin/audit")), "map.upload", "map.revert", "map.restore", "map.download")

	archive, restored := filepath.Join(t.TempDir(), "backup.tar.gz"), t.TempDir()
	succeed(t, "backup", "--dir", game.Dir, archive)
	succeed(t, "restore", "--dir", restored, archive)
	store := savedmaps.In(restored)
	if doc, _, err := store.Load("freeroam"); doc == nil || doc.Name != "Second" || len(store.Kept("freeroam")) != 2 {
		t.Errorf("restored %v, %v, and %v", doc, err, store.Kept("freeroam"))
	}

	// Another server starts on those files, and check names the fault in one that is damaged.
	dir := t.TempDir()
	if err := os.CopyFS(filepath.Join(dir, "data", "maps"), os.DirFS(filepath.Join(restored, "data", "maps"))); err != nil {
		t.Fatal(err)
	}
	want(serveDir(t, dir).Console("map"), "Second")
	files{"data/maps/freeroam.json": strings.Replace(plain("Damaged"), "900,2", "0,2", 1)}.writeTo(t, dir)
	stdout, stderr, code := dlmp(t, nil, "check", "--dir", dir)
	if want(stdout+stderr, "freeroam.json", "objects[0].size[1]"); code == 0 {
		t.Error("check passed a damaged map")
	}
	damaged := startServer(t, files{"data/maps/freeroam.json": `{"version": 1, "objects": [`})
	visitor := damaged.visitAsNewOwner()
	poll(t, "the dashboard's warning", func() bool {
		return strings.Contains(must(visitor.get(damaged, "/admin")), "The saved map cannot be read")
	})
	page := must(visitor.get(damaged, "/admin/maps"))
	if want(page, "<code>data/maps/freeroam.json: line 1", "Repair that file"); strings.Count(page, "cannot be read") != 1 {
		t.Errorf("the page does not name the damage once:\n%s", page)
	}
}
