package app_test

import (
	"context"
	"encoding/json"
	"io"
	"net/http"
	"strings"
	"testing"

	"github.com/coder/websocket"
	"github.com/coder/websocket/wsjson"

	"dlmp/cmd/app"
)

// startPreview runs `dlmp preview` until the test ends, and returns the URL that it prints.
func startPreview(t *testing.T, dir string, args ...string) string {
	t.Helper()
	out, printed := io.Pipe()
	ctx, cancel := context.WithCancel(context.Background())
	var log lockedBuffer
	code := make(chan int, 1)
	go func() {
		defer printed.Close()
		code <- app.Run(ctx, app.Options{}, app.Process{Args: append([]string{"preview", "--json", "--dir", dir}, args...), Stdout: printed, Stderr: &log})
	}()
	t.Cleanup(func() {
		if cancel(); <-code != 0 {
			t.Errorf("dlmp preview failed: %s", &log)
		}
	})
	var started struct{ URL string }
	if err := json.NewDecoder(out).Decode(&started); err != nil || started.URL == "" {
		t.Fatalf("dlmp preview did not start: %v", err)
	}
	return started.URL
}

func TestThePreviewSaysWhyItCannotStart(t *testing.T) {
	dir := t.TempDir()
	taken := strings.Trim(strings.TrimPrefix(startPreview(t, dir), "http:"), "/")
	for args, want := range map[string]string{
		"shpo":              "did you mean shop",
		"arsenal":           "arsenal has no view",
		"--listen :0":       "give a loopback address",
		"--listen 8090":     "give a loopback address",
		"--listen " + taken: "leave it out to get a free port",
	} {
		_, stderr, code := dlmp(t, nil, append([]string{"preview", "--dir", dir}, strings.Fields(args)...)...)
		if code != 1 || !strings.Contains(stderr, want) {
			t.Errorf("dlmp preview %s: exit %d, %q; want %q", args, code, stderr, want)
		}
	}
}

func TestThePreviewAnswersOnlyItsOwnPage(t *testing.T) {
	address := startPreview(t, t.TempDir())
	for _, c := range []struct {
		path, host string
		want       int
	}{
		{"views/shop/shop/views/shop.css", "", http.StatusOK},
		{"views/shop/shop/views/shop.css", "rebound.example", http.StatusMisdirectedRequest},
		{"views/shop/shop/server.lua", "", http.StatusNotFound},
	} {
		request, _ := http.NewRequest(http.MethodGet, address+c.path, nil)
		request.Host, request.Close = c.host, true
		response, err := http.DefaultClient.Do(request)
		if err != nil {
			t.Fatal(err)
		}
		if response.Body.Close(); response.StatusCode != c.want {
			t.Errorf("%s with the host %q: got %s, want %d", c.path, c.host, response.Status, c.want)
		}
		if policy := response.Header.Get("Content-Security-Policy"); c.want == http.StatusOK && !strings.HasPrefix(policy, "sandbox allow-scripts allow-forms;") {
			t.Errorf("%s has the policy %q", c.path, policy)
		}
	}
	for _, origin := range []string{"null", "http://other.example"} {
		_, response, _ := websocket.Dial(patience(t), address+"ws", &websocket.DialOptions{HTTPHeader: http.Header{"Origin": {origin}}})
		if response == nil || response.StatusCode != http.StatusForbidden {
			t.Errorf("a socket from %s was not refused: %v", origin, response)
		}
	}
}

func TestThePreviewsStateIsAsFromLua(t *testing.T) {
	dir := files{
		"resources/a/resource.toml": `views.v = { template = "v.html", sample.n = 2.0 }`,
		"resources/a/v.html":        `{{len .}} {{printf "%T" .n}}`,
	}.writeTo(t, t.TempDir())
	conn, _, err := websocket.Dial(patience(t), startPreview(t, dir)+"ws", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = conn.CloseNow() }()
	for _, c := range []struct {
		state any
		want  string
	}{
		{nil, "1 int64"},
		{`{"n": 1.5}`, "1 float64"},
		{`{"n": 1e6, "gone": null}`, "1 int64"},
		{`{"n": []}`, "1 map[string]interface {}"},
		{"{\n\"n\": ,\n}", "state:2: invalid character ','"},
		{``, "state:1: unexpected end"},
		{`[]`, "state:1: expected an object"},
	} {
		if err := wsjson.Write(patience(t), conn, map[string]any{"type": "show", "resource": "a", "view": "v", "state": c.state}); err != nil {
			t.Fatal(err)
		}
		var reply struct{ Type, Content, Error string }
		for reply.Type != "shown" {
			if err := wsjson.Read(patience(t), conn, &reply); err != nil {
				t.Fatal(err)
			}
		}
		if got := reply.Content + reply.Error; !strings.HasPrefix(got, c.want) {
			t.Errorf("the state %v gave %q, want %q", c.state, got, c.want)
		}
	}
}
