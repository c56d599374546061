package views_test

import (
	"errors"
	"strings"
	"testing"

	"dlmp/views"
)

// page takes 64 KiB, and so ends a template that would loop for long.
type page struct{ strings.Builder }

func (p *page) Write(data []byte) (int, error) {
	if p.Len() > 64<<10 || len(data) == 0 && p.WriteByte(' ') != nil {
		return 0, errors.New("the page is full")
	}
	return p.Builder.Write(data)
}

func FuzzNoTemplateLetsItsStateBecomeMarkup(f *testing.F) {
	for _, seed := range []string{
		`<p title="{{.name}}">{{range .list}}{{.}}{{else}}-{{end}}</p>`, `<script>let a = {{.name}}</script><a href={{.name}}>`,
		`{{define "x"}}{{printf "%s" .}}{{end}}{{template "x" .name}}`, `<p {{if .name}}>`,
	} {
		f.Add(seed)
	}
	const markup = "<img src=x onerror=alert(1)>"
	f.Fuzz(func(t *testing.T, text string) {
		component, err := views.ParseHTML("shop/", views.Source{Name: "a.html", Text: text})
		if err != nil {
			if !strings.HasPrefix(err.Error(), "shop/") {
				t.Fatalf("the error has no place: %v", err)
			}
			return
		}
		var out page
		if drawn, err := component(map[string]any{"name": markup, "list": []any{markup, int64(1)}}); err == nil {
			_ = drawn.Render(t.Context(), &out)
		}
		if strings.Contains(out.String(), markup) {
			t.Fatalf("got %s", &out)
		}
	})
}
