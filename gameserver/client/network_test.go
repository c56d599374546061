package client_test

import (
	"math/rand/v2"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
)

// network describes the path between each client and the server.
type network struct {
	budget    int // of poses, as in gameserver.Rules
	roundTrip time.Duration
	jitter    time.Duration // each packet, each way, is early or late by up to this
	loss      float64       // of packets, each way
	// On a stream, as under a WebSocket, everything is sent again and a loss holds up all behind it.
	// Otherwise that is so of the reliable lane alone, and a direct message that is lost or overtaken is gone.
	stream bool
	// Nothing gets through for 1 to 4 s, about once in stallEvery.
	stallEvery time.Duration
}

type parcel struct {
	due     time.Duration
	packet  int
	message protocol.Message
}

// link is one client's path.
type link struct {
	network
	random             *rand.Rand
	stallFrom, stallTo time.Duration
	// In a drop, direct messages are lost and the lanes wait. The client knows of it from noticed on.
	dropFrom, noticed, dropTo time.Duration
	up, down                  pipe
}

type pipe struct {
	flying       []parcel // by when they are due
	sent, newest int
	laneDue      time.Duration
}

// send puts messages in one packet.
func (l *link) send(p *pipe, now time.Duration, messages []protocol.Message) {
	if len(messages) == 0 {
		return
	}
	if l.stallEvery > 0 && now >= l.stallTo {
		l.stallFrom = now + time.Duration(l.random.Float64()*2*float64(l.stallEvery))
		l.stallTo = l.stallFrom + time.Second + time.Duration(l.random.Float64()*float64(3*time.Second))
	}
	if l.stallEvery > 0 && now >= l.stallFrom {
		now = l.stallTo
	}
	if now >= l.dropFrom && now < l.dropTo {
		now = l.dropTo
		messages = slices.DeleteFunc(slices.Clone(messages), func(m protocol.Message) bool { return !protocol.KindOf(m).Reliable() })
	}
	due, lost := now+l.roundTrip/2+time.Duration((2*l.random.Float64()-1)*float64(l.jitter)), false
	for timeout := 2 * l.roundTrip; l.random.Float64() < l.loss; timeout *= 2 {
		due, lost = due+timeout, true
	}
	p.sent++
	for _, m := range messages {
		next := parcel{due, p.sent, m}
		if l.stream || protocol.KindOf(m).Reliable() {
			p.laneDue = max(p.laneDue, due)
			next.due = p.laneDue
		} else if lost {
			continue
		}
		at := len(p.flying)
		for at > 0 && p.flying[at-1].due > next.due {
			at--
		}
		p.flying = slices.Insert(p.flying, at, next)
	}
}

// arrived takes what is due by a time.
func (p *pipe) arrived(by time.Duration) (parcels []parcel) {
	for len(p.flying) > 0 && p.flying[0].due <= by {
		next := p.flying[0]
		p.flying = p.flying[1:]
		if p.newest = max(p.newest, next.packet); next.packet == p.newest || protocol.KindOf(next.message).Reliable() {
			parcels = append(parcels, next)
		}
	}
	return parcels
}
