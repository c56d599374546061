package udp

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"net"
	"net/netip"
	"os"
	"time"

	"github.com/flynn/noise"

	"dlmp/gameserver/transport/kernel"
)

const (
	// Repeat is how long a client waits before it sends a step of a handshake again.
	Repeat = 250 * time.Millisecond

	dialTimeout = 8 * time.Second

	// clientBuffer holds a lane's whole window, or about 200 datagrams, while the client does not read.
	clientBuffer = 256 << 10

	// moveInterval spaces a client's answers to cookies, which anybody who sees its datagrams can forge.
	moveInterval = 50 * time.Millisecond
)

// Dial opens a tunnel to the server with that key, at "host:port". It tries IPv4, then IPv6.
func Dial(ctx context.Context, address string, server ed25519.PublicKey, channel Channel) (*Tunnel, error) {
	public, err := montgomery(server)
	if err != nil {
		return nil, err
	}
	for _, network := range []string{"udp4", "udp6"} {
		conn, dialErr := new(net.Dialer).DialContext(ctx, network, address)
		if dialErr == nil {
			var t *Tunnel
			if t, err = connect(ctx, conn, newOpening(channel, public, rand.Reader)); err == nil {
				return t, nil
			}
		} else if err == nil {
			err = dialErr
		}
	}
	return nil, fmt.Errorf("UDP to %s: %w", address, err)
}

// opening is the client's half of a handshake.
type opening struct {
	id       tunnelID
	state    *noise.HandshakeState
	datagram []byte // what to send until the tunnel is open
}

func newOpening(channel Channel, server []byte, random io.Reader) *opening {
	o := new(opening)
	_, _ = random.Read(o.id[:])
	o.state = handshake(o.id, channel, noise.DHKey{Public: server}, random)
	o.datagram = append(appendPrefix(nil, typeOpen, o.id), byte(channel))
	o.datagram, _, _, _ = o.state.WriteMessage(append(o.datagram, make([]byte, cookieSize)...), nil) // a weak key gets no answer
	return o
}

// take returns the tunnel once it is open, and until then whether there is something new to send.
func (o *opening) take(answer []byte, from netip.AddrPort) (t *Tunnel, news bool) {
	switch {
	case len(answer) < prefixSize || idOf(answer) != o.id:
	case answer[0] == typeCookie && len(answer) == answerSize:
		cookie := o.datagram[openCookieAt:openNoiseAt]
		news = string(cookie) != string(answer[prefixSize:])
		copy(cookie, answer[prefixSize:])
	case answer[0] == typeOpened && len(answer) == openedSize:
		if _, out, in, err := o.state.ReadMessage(nil, answer[prefixSize:]); err == nil {
			t = newTunnel(o.id, from, out, in)
		}
	}
	return t, news
}

var errNoAnswer = errors.New("the server does not answer: a firewall may block its port, it may have another key, or this address has too many connections")

func connect(ctx context.Context, conn net.Conn, o *opening) (t *Tunnel, err error) {
	ctx, cancel := context.WithTimeoutCause(ctx, dialTimeout, errNoAnswer)
	defer cancel()
	remote, _ := netip.ParseAddrPort(conn.RemoteAddr().String())
	buf := make([]byte, MaxDatagram+1)
	for due := true; t == nil; {
		if due {
			_ = conn.SetReadDeadline(time.Now().Add(Repeat))
			_, err = conn.Write(o.datagram)
		}
		var n int
		if err == nil {
			n, err = conn.Read(buf)
		}
		if errors.Is(err, os.ErrDeadlineExceeded) {
			due, err = true, nil
		} else {
			t, due = o.take(buf[:n], remote)
		}
		if t == nil && err == nil {
			err = context.Cause(ctx) // also after an answer, since cookies may never stop coming
		}
		if err != nil {
			_ = conn.Close()
			return nil, err
		}
	}
	if sized, ok := conn.(*net.UDPConn); ok {
		_ = sized.SetReadBuffer(clientBuffer)
	}
	t.dialed = &dialed{conn: kernel.Brief(conn), buf: buf, heardAt: time.Now()}
	t.release = func() { _ = conn.Close() }
	return t, nil
}

// dialed is a client's socket, which the caller of [Tunnel.Read] reads itself.
type dialed struct {
	conn             net.Conn
	buf              []byte
	heardAt, movedAt time.Time
}

func (d *dialed) read(t *Tunnel) ([]byte, error) {
	for late := false; ; {
		n, err := d.conn.Read(d.buf)
		switch datagram := d.buf[:n]; {
		case errors.Is(err, os.ErrDeadlineExceeded) && (!late || time.Since(d.heardAt) < Silence):
			// The deadline is moved only when it strikes. A caller that was away gets a moment to find what waits.
			_ = d.conn.SetReadDeadline(time.Now().Add(max(Silence-time.Since(d.heardAt), Repeat)))
			late = true
		case err != nil:
			t.Close()
			return nil, net.ErrClosed
		case n < prefixSize || idOf(datagram) != t.id:
		case datagram[0] == typeData:
			if payload, _, ok := t.in.open(datagram); ok && len(payload) > 0 {
				d.heardAt = time.Now()
				return payload, nil
			} else if ok {
				t.end(false)
			}
		case datagram[0] == typeCookie && n == answerSize && time.Since(d.movedAt) >= moveInterval:
			d.movedAt = time.Now()
			t.write(typeMoved, datagram[prefixSize:])
		}
	}
}
