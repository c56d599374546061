//go:build unix

package app_test

import (
	"bufio"
	"bytes"
	"crypto/tls"
	"crypto/x509"
	"io"
	"mime/multipart"
	"net"
	"net/http"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
	"time"

	"dlmp/authsite/link"
	"dlmp/authsite/sitetest"
	"dlmp/cmd/app/archive"
	"dlmp/cmd/app/certs"
	"dlmp/cmd/app/datadir"
	"dlmp/gameserver/client"
	"dlmp/gameserver/testtool"
)

// nginxMain stands for the nginx.conf of a system, and keeps every file in the test's folder.
const nginxMain = `daemon off; master_process off; pid nginx.pid; events {}
http {
	client_body_temp_path temp; proxy_temp_path temp; fastcgi_temp_path temp; uwsgi_temp_path temp; scgi_temp_path temp;
	include dlmp.conf;
}`

func freeAddress() string {
	listener := must(net.Listen("tcp", "127.0.0.1:0"))
	defer listener.Close()
	return listener.Addr().String()
}

// startBehindNginx follows docs/install.md. It changes only the host's name, the addresses and the paths of files.
func startBehindNginx(t *testing.T) (s *testServer, accessLog string, errorLog *lockedBuffer) {
	program, err := exec.LookPath("nginx")
	if err != nil {
		testtool.Missing(t, "install nginx, and put it on PATH, to test the reverse-proxy guide")
	}
	home := must(datadir.Open(t.TempDir()))
	defer home.Close()
	certificate := must(certs.Generated(home, nil, time.Now()))
	front, back := freeAddress(), freeAddress()
	_, port, _ := net.SplitHostPort(front)
	accessLog = home.Path("access.log")
	localise := strings.NewReplacer(
		"/etc/letsencrypt/live/play.example.com/fullchain.pem", home.Path(certs.GeneratedFile),
		"/etc/letsencrypt/live/play.example.com/privkey.pem", home.Path(certs.GeneratedKeyFile),
		"/var/log/nginx/dlmp.log", accessLog, "https://play.example.com", "https://localhost:"+port, "play.example.com", "localhost",
		"listen 443", "listen "+front, "listen 80", "listen "+freeAddress(), "listen [::]", "# listen [::]", "127.0.0.1:8443", back,
	).Replace
	guide := string(must(os.ReadFile("../../docs/install.md")))
	settings := regexp.MustCompile("(?s)## Behind nginx.*?```toml\n(.*?)```").FindStringSubmatch(guide)[1]
	s = startServer(t, files{"server.toml": localise(settings)}, "DLMP_WEB_LISTEN="+back, "DLMP_GAME_UDP_LISTEN=off")

	files{"nginx.conf": nginxMain, "dlmp.conf": localise(string(must(os.ReadFile("../../docs/install/nginx.conf"))))}.writeTo(t, home.Root())
	nginx, said := exec.Command(program, "-p", home.Root(), "-c", "nginx.conf", "-e", "stderr"), &lockedBuffer{}
	nginx.Stderr = said
	must(0, nginx.Start())
	t.Cleanup(func() {
		_, _ = nginx.Process.Kill(), nginx.Wait()
		t.Log(said)
	})

	// The player has another address than the proxy, where the system has more than one on loopback.
	player, roots := &net.Dialer{LocalAddr: &net.TCPAddr{IP: playerAddress()}}, x509.NewCertPool()
	roots.AddCert(must(x509.ParseCertificate(certificate.Certificate[1])))
	s.HTTP = &http.Client{Transport: &http.Transport{DialContext: player.DialContext, ForceAttemptHTTP2: true, TLSClientConfig: &tls.Config{RootCAs: roots}}}
	t.Cleanup(s.HTTP.CloseIdleConnections)
	poll(t, "nginx to listen", func() bool {
		if strings.Contains(said.String(), "[emerg]") {
			t.FailNow()
		}
		response, err := s.HTTP.Get(s.URL + "/healthz")
		return err == nil && response.Body.Close() == nil
	})
	return s, accessLog, said
}

func playerAddress() net.IP {
	if runtime.GOOS == "linux" {
		return net.IPv4(127, 0, 0, 2)
	}
	return net.IPv4(127, 0, 0, 1)
}

func TestTheGuidesNginxCarriesLoginPlayVoiceThePanelAndLargeFiles(t *testing.T) {
	s, accessLog, errorLog := startBehindNginx(t)
	onRadio := func(name string) talker {
		c := s.Join(name)
		_ = c.Command("radio 7")
		await(t, c, "the radio", func(s *client.State) bool { return s.Voice.TalksOn != 0 })
		return talker{c, must(c.OpenVoice(patience(t))), t}
	}
	ada, bo := onRadio("Ada"), onRadio("Bo")
	ada.say("hello", true)
	bo.next("hello")
	if players := s.Console("--json", "players"); strings.Count(players, `"address":"`+playerAddress().String()) != 2 {
		t.Errorf("the players are %s", players)
	}

	s.get(strings.TrimPrefix(s.OwnerURL, s.URL))
	s.useOwnerLink()
	events := must(s.HTTP.Do(must(http.NewRequestWithContext(patience(t), http.MethodGet, s.URL+"/admin/events", nil))))
	defer events.Body.Close()
	if first, err := bufio.NewReader(events.Body).ReadString('\n'); !strings.HasPrefix(first, "event: ") || events.ProtoMajor != 2 {
		t.Errorf("over %s the dashboard's stream began with %q, %v", events.Proto, first, err)
	}

	hidden := sitetest.HiddenFields(s.get("/admin/maps"))
	for padding, want := range map[int]string{2 << 20: "Uploaded", link.MaxMapFile: "16 MiB"} {
		var body bytes.Buffer
		form := multipart.NewWriter(&body)
		_, _ = form.WriteField("csrf", hidden.Get("csrf")), form.WriteField("server", hidden.Get("server"))
		_, _ = io.WriteString(must(form.CreateFormFile("file", "mine.json")), strings.Repeat(" ", padding)+`{"version":1,"name":"Uploaded"}`)
		_ = form.Close()
		response := must(s.HTTP.Post(s.URL+"/admin/maps/upload", form.FormDataContentType(), &body))
		if page := string(must(io.ReadAll(response.Body))); response.Body.Close() != nil || !strings.Contains(page, want) {
			t.Errorf("a map of %d bytes got %s: %s", padding, response.Status, page)
		}
	}
	if inUse := s.Console("map"); !strings.Contains(inUse, "Uploaded") {
		t.Errorf("the map is %s", inUse)
	}
	download := must(s.HTTP.PostForm(s.URL+"/admin/backup", sitetest.HiddenFields(s.get("/admin/backup"))))
	defer download.Body.Close()
	must(archive.Save(t.Context(), filepath.Join(t.TempDir(), "backup.tar.gz"), download.Body))

	events.Body.Close()
	s.Stop()
	must(s.HTTP.Get(s.OwnerURL)).Body.Close()
	logged := func() string { return string(must(os.ReadFile(accessLog))) + errorLog.String() }
	poll(t, "nginx to log its failure", func() bool { return strings.Contains(logged(), `GET "/setup" 502`) })
	if log := logged(); strings.Contains(log, "token") {
		t.Errorf("nginx logged %s", log)
	}
	if log := s.Log(); strings.Contains(log, "trusted_proxies") || strings.Contains(log, "X-Forwarded-For") {
		t.Error("the server warned about its proxy")
	}
}
