package app_test

import (
	"bytes"
	"crypto/ed25519"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"net/http"
	"net/url"
	"slices"
	"strings"
	"testing"

	"github.com/coder/websocket"
)

// firstClient speaks revision 1 as docs/protocol.md and docs/login.md give it. It shares no code with the server,
// so a change that is made to both ends of the Go and browser clients still fails here. Never adapt it.
type firstClient struct {
	t      *testing.T
	socket *websocket.Conn

	token                    [16]byte
	sequence, received, sent uint32
	lane                     []byte
	messages                 [][]byte
}

func counted(data ...[]byte) []byte {
	whole := slices.Concat(data...)
	return append(binary.AppendUvarint(nil, uint64(len(whole))), whole...)
}

// cutCounted returns nil if data does not hold all that its count says.
func cutCounted(data []byte) (item, rest []byte) {
	size, width := binary.Uvarint(data)
	if width <= 0 || len(data) < width+int(size) {
		return nil, data
	}
	return data[width:][:size], data[width+int(size):]
}

func (c *firstClient) send(kind byte, fields ...[]byte) {
	var chunk []byte
	direct := counted([]byte{kind}, slices.Concat(fields...))
	if kind >= 16 {
		chunk, direct = direct, nil
	}
	c.sequence++
	counters := must(binary.Append(nil, binary.LittleEndian, []uint32{c.sequence, c.received, c.sent}))
	c.sent += uint32(len(chunk))
	must(0, c.socket.Write(patience(c.t), websocket.MessageBinary, slices.Concat([]byte{1, 0}, c.token[:], counters, counted(chunk), direct)))
}

// await returns the fields of the next message of a kind.
func (c *firstClient) await(kind byte) []byte {
	for {
		for len(c.messages) > 0 {
			message := c.messages[0]
			if c.messages = c.messages[1:]; message[0] == kind {
				return message[1:]
			} else if message[0] == 5 {
				c.t.Fatalf("disconnected: %q", message)
			}
		}
		_, packet, err := c.socket.Read(patience(c.t))
		if err != nil || !bytes.HasPrefix(packet, []byte{1, 0}) {
			c.t.Fatalf("got %x, %v", packet, err)
		}
		copy(c.token[:], packet[2:])
		chunk, direct := cutCounted(packet[30:])
		if known := int(c.received - binary.LittleEndian.Uint32(packet[26:])); len(chunk) > 0 && known < len(chunk) {
			c.lane, c.received = append(c.lane, chunk[known:]...), c.received+uint32(len(chunk)-known)
		}
		for _, stream := range []*[]byte{&c.lane, &direct} {
			for message, rest := cutCounted(*stream); message != nil; message, rest = cutCounted(rest) {
				c.messages, *stream = append(c.messages, message), rest
			}
		}
	}
}

func TestAClientOfTheFirstRevisionLogsInSpawnsAndChats(t *testing.T) {
	t.Parallel()
	s, encode := startServer(t, nil), base64.RawURLEncoding.EncodeToString
	var info struct {
		Key, WebSocket string
		Protocol       struct{ Oldest int }
	}
	if must(0, json.Unmarshal([]byte(s.get("/server.json")), &info)); info.Protocol.Oldest != 1 {
		t.Fatalf("the server offers %+v", info)
	}
	socket, _, err := websocket.Dial(patience(t), s.URL+info.WebSocket, &websocket.DialOptions{HTTPClient: s.HTTP})
	defer func() { _ = must(socket, err).CloseNow() }()
	socket.SetReadLimit(1 << 20)
	c := &firstClient{t: t, socket: socket}

	nonce, address := bytes.Repeat([]byte{7}, 32), []byte(strings.TrimPrefix(s.URL, "https://"))
	c.send(1, make([]byte, 4), nonce, counted(address), make([]byte, 16))
	challenge := c.await(2)
	statement := func(side string) []byte {
		return slices.Concat([]byte("dlmp "+side+" v1\n"), challenge[:32], nonce, challenge[32:64], address)
	}
	if encode(challenge[:32]) != info.Key || !ed25519.Verify(challenge[:32], statement("server"), challenge[64:]) {
		t.Fatalf("the challenge %x does not prove the key %s", challenge, info.Key)
	}
	public, device, _ := ed25519.GenerateKey(nil)
	c.send(3, public, ed25519.Sign(device, statement("device")))
	c.await(4)

	loginURL, rest := cutCounted(c.await(64))
	loginNonce, _ := cutCounted(rest)
	request := must(http.NewRequest(http.MethodPost, string(loginURL)+"/register", strings.NewReader(url.Values{
		"name": {"Ada"}, "password": {password}, "audience": {info.Key}, "nonce": {string(loginNonce)}, "device": {encode(public)},
		"signature": {encode(ed25519.Sign(device, []byte("dlmp login v1\n"+info.Key+"\n"+string(loginNonce))))},
	}.Encode())))
	request.Header = http.Header{"Content-Type": {"application/x-www-form-urlencoded"}, "Accept": {"application/json"}}
	response := must(s.HTTP.Do(request))
	defer response.Body.Close()
	var answer struct{ Token string }
	must(0, json.NewDecoder(response.Body).Decode(&answer))
	c.send(16, counted([]byte(answer.Token)))
	admitted := c.await(65)

	hash, _ := cutCounted(c.await(66))
	if level := s.get("/maps/" + string(hash) + ".json"); !strings.Contains(level, `"version":1`) {
		t.Errorf("the map is %.80s", level)
	}
	c.send(17)
	c.await(69)
	c.send(18, counted([]byte("hello")))
	if line, want := c.await(74), slices.Concat(admitted, counted([]byte("hello"))); !bytes.Equal(line, want) {
		t.Errorf("the chat line is %q, want %q", line, want)
	}
}
