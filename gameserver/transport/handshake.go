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
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport/udp"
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

// exchange runs a handshake in lockstep, before a session takes the socket. Its packets say nothing of the lanes.
// Over datagrams the client repeats each of its packets until it is answered, and the server answers each repeat.
type exchange struct {
	socket         socket
	side           protocol.Side
	token          protocol.Token // zero before the Welcome
	sent, received uint32
	last           []byte // the packet to repeat
}

func (x *exchange) send(m protocol.Message) (err error) {
	x.sent++
	x.last, err = protocol.AppendMessage(protocol.AppendEnvelope(nil, protocol.Header{Token: x.token, Sequence: x.sent}, nil), m, x.side)
	if err != nil {
		return err
	}
	return x.socket.write(x.last)
}

// expect reads a packet that holds an M and nothing else.
func expect[M protocol.Message](x *exchange) (none M, _ error) {
	if x.side == protocol.Client && x.socket.lossy() {
		defer repeat(x.socket, x.last)()
	}
	for {
		data, err := x.socket.read()
		if err != nil {
			return none, err
		}
		p, err := protocol.DecodePacket(data, x.side.Other())
		if err != nil {
			return none, err
		}
		var only protocol.Message
		if len(p.Direct) == 1 && len(p.Chunk) == 0 {
			only = p.Direct[0]
		}
		switch m := any(only).(type) {
		case *protocol.Disconnect:
			return none, m
		case M:
			if x.received = p.Sequence; x.side == protocol.Client {
				x.token = p.Token
			}
			return m, nil
		}
		_, repeated := only.(*protocol.Hello)
		switch {
		case x.socket.lossy() && x.side == protocol.Client: // an old answer, or play that has overtaken the Welcome
		case x.socket.lossy() && repeated:
			_ = x.socket.write(x.last) // a closed socket ends the next read
		default:
			return none, fmt.Errorf("the handshake expected %v", protocol.KindOf(none))
		}
	}
}

func repeat(s socket, packet []byte) (stop func()) {
	stopped := make(chan struct{})
	go func() {
		for {
			select {
			case <-stopped:
				return
			case <-time.After(udp.Repeat):
				_ = s.write(packet) // a closed socket ends the read
			}
		}
	}()
	return func() { close(stopped) }
}

// challenge is the server's half, between the Hello and the Welcome. It returns the device key that the client proved.
func (x *exchange) challenge(hello *protocol.Hello, key ed25519.PrivateKey, addresses []string) (ed25519.PublicKey, error) {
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
	return proof.DeviceKey[:], nil
}

// refuse tells the client why its handshake failed, and returns when the socket is closed.
func (x *exchange) refuse(err error) {
	defer x.socket.close()
	defer time.AfterFunc(linger, x.socket.close).Stop()
	if revision, ok := errors.AsType[*protocol.RevisionError](err); ok {
		x.last = revision.Packet()
		err = x.socket.write(x.last)
	} else {
		why := malformed(err)
		if refusal, ok := errors.AsType[*protocol.Disconnect](err); ok {
			why = *refusal
		}
		why.Reason = protocol.Line(why.Reason, protocol.MaxText)
		err = x.send(&why)
	}
	for err == nil || errors.Is(err, errMalformedFrame) {
		if _, err = x.socket.read(); err == nil && x.socket.lossy() {
			err = x.socket.write(x.last)
		}
	}
}

// DeviceKeys returns the device key for a server, whose own key has been proved. An error ends the handshake.
type DeviceKeys func(server ed25519.PublicKey) (ed25519.PrivateKey, error)

// ask is the client's half. Resume is the token of the session to go on with, or zero.
func (x *exchange) ask(address string, resume protocol.Token, keys DeviceKeys) (*protocol.Welcome, error) {
	hello := &protocol.Hello{Capabilities: protocol.Supported, Address: address, Resume: resume}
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
