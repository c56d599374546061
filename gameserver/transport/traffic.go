package transport

import "sync/atomic"

// Flow counts packets in one direction, and their bytes without the carrier's own framing.
type Flow struct {
	Packets, Bytes atomic.Uint64
}

func (f *Flow) count(packet []byte) {
	f.Packets.Add(1)
	f.Bytes.Add(uint64(len(packet)))
}

// Traffic is all that a [Listener]'s clients have sent and been sent.
type Traffic struct {
	In, Out Flow
	Resent  atomic.Uint64 // packets that repeated a lost part of a lane
	Resumes atomic.Uint64 // sessions taken up on a new socket
}

// Traffic returns the counters, which go on counting.
func (l *Listener) Traffic() *Traffic { return &l.traffic }

type countedSocket struct {
	socket
	traffic *Traffic
}

func (s countedSocket) read() ([]byte, error) {
	packet, err := s.socket.read()
	if err == nil {
		s.traffic.In.count(packet)
	}
	return packet, err
}

func (s countedSocket) write(packet []byte) error {
	err := s.socket.write(packet)
	if err == nil {
		s.traffic.Out.count(packet)
	}
	return err
}
