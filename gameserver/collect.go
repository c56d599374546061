package gameserver

import (
	"cmp"
	"slices"
	"time"

	"dlmp/gameserver/protocol"
	"dlmp/gameserver/transport"
)

// collector is the memory that [Server.collect] uses again at every step.
type collector struct {
	arrivals []transport.Arrival
	order    []turn
}

// turn places an arrival among a step's inputs. It is small and has no pointer, so that it sorts quickly.
type turn struct {
	at            time.Duration
	arrival, peer int32
}

// collect gathers a step's inputs: what the players sent, in the order of arrival, then who left, then the inbox.
// The poses among them are valid until the next call.
func (s *Server) collect() {
	if datagrams := s.datagrams.Load(); datagrams != nil {
		datagrams.Drain()
	}
	s.listener.Drain()
	arrivals, order := s.collector.arrivals[:0], s.collector.order[:0]
	var departures []Input
	for i, p := range s.peers {
		var ended *protocol.Disconnect
		for arrivals, ended = p.conn.Drain(arrivals); len(order) < len(arrivals); {
			order = append(order, turn{arrivals[len(order)].At.Sub(s.epoch), int32(len(order)), int32(i)})
		}
		if why := ended; why != nil {
			s.monitor.disconnects[why.Cause].Add(1)
			departures = append(departures, Input{Do: func() { s.sim.Core.Remove(p.id, *why) }})
			s.peers[i].conn = nil
		}
	}
	slices.SortFunc(order, func(a, b turn) int { return cmp.Or(cmp.Compare(a.at, b.at), int(a.arrival-b.arrival)) })
	s.inputs = s.inputs[:0]
	for _, t := range order {
		s.inputs = append(s.inputs, Input{Player: s.peers[t.peer].id, At: t.at, Message: arrivals[t.arrival].Message})
	}
	s.peers = slices.DeleteFunc(s.peers, func(p peer) bool { return p.conn == nil })
	s.inputs = s.inbox.drain(append(s.inputs, departures...))
	clear(arrivals)
	s.collector = collector{arrivals, order}
}

// flush has the step's packets written, by other goroutines.
func (s *Server) flush() {
	s.listener.Flush(func(yield func(*transport.Conn) bool) {
		for _, p := range s.peers {
			if !yield(p.conn) {
				return
			}
		}
	})
}
