package udp

import (
	"bytes"
	"crypto/ed25519"
	"encoding/hex"
	"encoding/json"
	"os"
	"testing"
)

func TestAHandshakeKeepsItsRecordedBytes(t *testing.T) {
	data, err := os.ReadFile("testdata/tunnel1.json")
	if err != nil {
		t.Fatal(err)
	}
	var recorded map[string]string
	if err := json.Unmarshal(data, &recorded); err != nil {
		t.Fatal(err)
	}
	given := func(name string) []byte {
		value, _ := hex.DecodeString(recorded[name])
		return value
	}
	check := func(name string, got []byte) {
		t.Helper()
		if !bytes.Equal(got, given(name)) {
			t.Errorf("%s is %x, recorded %s", name, got, recorded[name])
		}
	}
	key, id, channel := ed25519.NewKeyFromSeed(given("server_seed")), tunnelID(given("id")), Channel(given("channel")[0])
	static := staticKey(key)
	check("server_key", key[ed25519.SeedSize:])
	check("server_key_x25519", static.Public)

	o := newOpening(channel, static.Public, bytes.NewReader(append(id[:], given("client_ephemeral_private")...)))
	check("open", o.datagram)
	o.take(given("cookie"), home)
	check("open_with_cookie", o.datagram)

	state := handshake(id, channel, static, bytes.NewReader(given("server_ephemeral_private")))
	if _, _, _, err := state.ReadMessage(nil, o.datagram[openNoiseAt:]); err != nil {
		t.Fatal(err)
	}
	opened, in, out, _ := state.WriteMessage(appendPrefix(nil, typeOpened, id), nil)
	check("opened", opened)
	up, down := in.UnsafeKey(), out.UnsafeKey()
	check("client_to_server_key", up[:])
	check("server_to_client_key", down[:])

	client, _ := o.take(opened, home)
	server := newTunnel(id, home, out, in)
	check("client_data_0", sealed(client, typeData, string(given("payload"))))
	check("client_moved_1", sealed(client, typeMoved, string(given("cookie")[prefixSize:])))
	check("server_data_0", sealed(server, typeData, string(given("payload"))))
	check("server_close_1", sealed(server, typeData, ""))
}
