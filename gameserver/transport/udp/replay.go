package udp

// replayWindow is how far behind the newest counter a datagram may arrive.
const replayWindow = 1024

// replays remembers which of the last counters have been seen.
type replays struct {
	next uint64 // one past the newest
	seen [replayWindow / 64]uint64
}

func (r *replays) fresh(counter uint64) bool {
	if counter >= r.next {
		return true
	}
	word, bit := r.place(counter)
	return r.next-counter <= replayWindow && *word&bit == 0
}

// mark takes a fresh counter, once its datagram has proved authentic.
func (r *replays) mark(counter uint64) {
	if counter >= r.next {
		for skipped := range min(counter-r.next, replayWindow) {
			word, bit := r.place(r.next + skipped)
			*word &^= bit
		}
		r.next = counter + 1
	}
	word, bit := r.place(counter)
	*word |= bit
}

func (r *replays) place(counter uint64) (word *uint64, bit uint64) {
	return &r.seen[counter%replayWindow/64], 1 << (counter % 64)
}
