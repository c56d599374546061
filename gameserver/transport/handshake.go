package transport

import (
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
	"strings"

	"dlmp/gameserver/protocol"
)

// Address returns the form in which the handshake names the host of a URL: lower-case "host:port".
func Address(u *url.URL) string {
	port := u.Port()
	if port == "" {
		port = "443"
		if u.Scheme == "http" || u.Scheme == "ws" {
			port = "80"
		}
	}
	return net.JoinHostPort(strings.ToLower(u.Hostname()), port)
}

// exchange runs a handshake in lockstep, before a session's goroutines start.
type exchange struct {
	socket socket
	end    *endpoint
}

func (x exchange) send(m protocol.Message) error {
	if err := x.end.queue(m); err != nil {
		return err
	}
	return x.socket.write(x.end.appendPacket(nil, x.end.side.MaxPacket()))
}

// expect reads one packet, which must hold an M and nothing else.
func expect[M protocol.Message](x exchange) (M, error) {
	var none M
	data, err := x.socket.read()
	if err != nil {
		return none, err
	}
	messages, err := x.end.receive(data)
	if err != nil {
		return none, err
	}
	if len(messages) == 1 {
		switch m := any(messages[0]).(type) {
		case *protocol.Disconnect:
			return none, m
		case M:
			return m, nil
		}
	}
	return none, fmt.Errorf("the handshake expected %v", protocol.KindOf(none))
}

// answer is the server's half. It returns the device key that the client proved.
func (x exchange) answer(key ed25519.PrivateKey, addresses []string, stepRate uint8) (ed25519.PublicKey, error) {
	hello, err := expect[*protocol.Hello](x)
	if err != nil {
		return nil, err
	}
	if !slices.Contains(addresses, hello.Address) {
		return nil, &protocol.Disconnect{Cause: protocol.CauseRefused, Reason: fmt.Sprintf(
			"This server does not answer to the address %s. Its operator can add that to game.addresses.",
			protocol.Line(hello.Address, protocol.MaxAddress))}
	}
	challenge := &protocol.Challenge{ServerKey: publicHalf(key)}
	_, _ = rand.Read(challenge.Nonce[:])
	challenge.Signature = [64]byte(ed25519.Sign(key, protocol.ServerStatement(hello, challenge)))
	if err := x.send(challenge); err != nil {
		return nil, err
	}
	proof, err := expect[*protocol.Proof](x)
	if err != nil {
		return nil, err
	}
	if !ed25519.Verify(proof.DeviceKey[:], protocol.DeviceStatement(hello, challenge), proof.Signature[:]) {
		return nil, &protocol.Disconnect{Cause: protocol.CauseRefused, Reason: "The device's signature is wrong."}
	}
	_, _ = rand.Read(x.end.token[:])
	return proof.DeviceKey[:], x.send(&protocol.Welcome{Capabilities: hello.Capabilities & protocol.Supported, StepRate: stepRate})
}

// DeviceKeys returns the device key for a server, whose own key has been proved. An error ends the handshake.
type DeviceKeys func(server ed25519.PublicKey) (ed25519.PrivateKey, error)

// ask is the client's half.
func (x exchange) ask(address string, keys DeviceKeys) (*protocol.Welcome, error) {
	hello := &protocol.Hello{Capabilities: protocol.Supported, Address: address}
	_, _ = rand.Read(hello.Nonce[:])
	if err := x.send(hello); err != nil {
		return nil, err
	}
	challenge, err := expect[*protocol.Challenge](x)
	if err != nil {
		return nil, err
	}
	if !ed25519.Verify(challenge.ServerKey[:], protocol.ServerStatement(hello, challenge), challenge.Signature[:]) {
		return nil, errors.New("the server did not prove its key")
	}
	key, err := keys(challenge.ServerKey[:])
	if err != nil {
		return nil, err
	}
	signature := ed25519.Sign(key, protocol.DeviceStatement(hello, challenge))
	if err := x.send(&protocol.Proof{DeviceKey: publicHalf(key), Signature: [64]byte(signature)}); err != nil {
		return nil, err
	}
	return expect[*protocol.Welcome](x)
}

func publicHalf(key ed25519.PrivateKey) [32]byte { return [32]byte(key[ed25519.SeedSize:]) }
