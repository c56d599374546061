package app_test

import (
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"dlmp/gameserver/client"
)

func TestALauncherPinsItsServerAndGuardsItsKeys(t *testing.T) {
	dir, listen := filepath.Join(t.TempDir(), "keys"), "DLMP_WEB_LISTEN=127.0.0.1:"+freePort(t)
	s := startServer(t, nil, listen)
	dial := func(o client.Options) (*client.Client, error) {
		o.HTTPClient = s.HTTP
		c, err := client.Dial(patience(t), s.URL, o)
		if err == nil {
			t.Cleanup(c.Close)
		}
		return c, err
	}
	refused := func(o client.Options, advice ...string) error {
		t.Helper()
		_, err := dial(o)
		if err == nil || !containsAll(err.Error(), advice...) {
			t.Fatalf("got %v, want an error with %q", err, advice)
		}
		return err
	}
	kept := func(pattern string) []string { return must(filepath.Glob(filepath.Join(dir, pattern))) }
	launcher := client.Options{KeyDir: dir}

	first := must(dial(launcher))
	if err := first.Login(patience(t), client.Credentials{Name: "Ada", Password: password, Register: true, Remember: true}); err != nil {
		t.Fatal(err)
	}
	if err := must(dial(launcher)).Login(patience(t), client.Remembered{}); err != nil {
		t.Fatalf("the device key did not last: %v", err)
	}
	old, key, pin := first.ServerKey(), kept("*.key")[0], kept("*.server")[0]
	if _, described := s.fetch("/server.json"); !strings.Contains(described, `"`+old+`"`) {
		t.Errorf("%s is not in %s", old, described)
	}
	if runtime.GOOS != "windows" {
		for path, mode := range map[string]os.FileMode{key: 0o640, pin: 0o602, dir: 0o777} {
			private := must(os.Stat(path)).Mode().Perm()
			_ = os.Chmod(path, mode)
			_ = refused(launcher, path, "chmod")
			_ = os.Chmod(path, private)
		}
	}
	_ = refused(client.Options{ServerKey: old + "="}, "not 43 characters")

	s.Stop()
	s = startServer(t, nil, listen)
	changed, _ := errors.AsType[*client.ServerKeyError](refused(launcher, s.URL, old, "delete "+pin))
	if changed == nil || changed.Want != old || len(kept("*.key")) != 1 {
		t.Fatalf("got %+v, with the keys %q", changed, kept("*.key"))
	}
	for _, carrier := range []client.Transport{client.WebSocket, client.UDP} {
		_ = refused(client.Options{Transport: carrier, ServerKey: old, DeviceKey: func(ed25519.PublicKey) (ed25519.PrivateKey, error) {
			return nil, errors.New("a server with the wrong key was to be shown a device key")
		}}, changed.Got, "operator")
	}
	must(dial(client.Options{KeyDir: dir, ServerKey: changed.Got}))
	if must(dial(launcher)).ServerKey() != changed.Got || len(kept("*")) != 3 {
		t.Errorf("after the new key was pinned, the folder holds %q", kept("*"))
	}
	_ = os.WriteFile(pin, nil, 0o600)
	_ = refused(launcher, pin, "damaged")
}
