package udp

const (
	// batchSize is how many datagrams one system call moves at most.
	batchSize = 64
	// maxRun keeps a run within the 64 KiB that the kernel takes as one.
	maxRun = 48
)

// Batch gathers datagrams for the tunnels of listeners, to send them with few system calls. One goroutine may use it.
type Batch struct {
	port  port
	last  *Tunnel // whose run may go on
	runs  []run
	bytes []byte
}

// Write is [Tunnel.Write], but the datagram may wait until [Batch.Flush].
func (b *Batch) Write(t *Tunnel, payload []byte) error {
	if err := t.check(payload); err != nil {
		return err
	}
	if t.port != b.port || len(b.runs) == batchSize || len(b.bytes)+MaxDatagram > cap(b.bytes) {
		b.Flush()
		b.port = t.port
	}
	if b.bytes == nil {
		b.bytes = make([]byte, 0, 2*batchSize*MaxDatagram)
	}
	datagram, to := t.seal(b.bytes[len(b.bytes):], typeData, payload)
	b.bytes = b.bytes[:len(b.bytes)+len(datagram)]
	if b.last == t {
		r := &b.runs[len(b.runs)-1]
		if len(r.bytes)%r.size == 0 && len(datagram) <= r.size && len(r.bytes) < maxRun*r.size && r.to == to {
			r.bytes = r.bytes[:len(r.bytes)+len(datagram)]
			return nil
		}
	}
	b.runs, b.last = append(b.runs, run{datagram, len(datagram), to}), t
	return nil
}

// Flush sends what has been written. It may wait for room in the system's buffer, and never for a peer.
func (b *Batch) Flush() {
	if len(b.runs) > 0 {
		b.port.send(b.runs)
	}
	b.runs, b.bytes, b.last = b.runs[:0], b.bytes[:0], nil
}
