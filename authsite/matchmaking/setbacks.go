package matchmaking

import (
	"maps"
	"slices"
	"time"
)

// Fault is how a region has failed a ticket.
type Fault string

// The faults.
const (
	NoServer Fault = "no_server" // a match there never got a working server
	NoRoute  Fault = "no_route"  // its servers have no route that the ticket's client can follow
)

const (
	// RegionRest is how long a ticket avoids a region that gave its match no server. It doubles each time, maxDoublings times.
	RegionRest   = time.Minute
	maxDoublings = 4
	// RouteMemory is how long a region's servers are taken to lack a route that one of them lacked.
	RouteMemory = 10 * time.Minute
)

// Setback keeps a ticket out of one region for a while. It changes only as the ticket comes to wait.
type Setback struct {
	Fault Fault     `json:"fault"`
	Until time.Time `json:"until"`
	// Count is how often the region has given the ticket no server.
	Count int `json:"count,omitempty"`
}

// Reachable lists the ticket's regions, in order, but for those that its client is known to have no route to.
func (t Ticket) Reachable(now time.Time) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Latencies)), func(region string) bool { return t.faultOf(region, now) == NoRoute })
}

// Avoids reports whether the ticket keeps out of one of its regions. It goes back to one that gave no server if it has none better.
func (t Ticket) Avoids(region string, now time.Time) bool {
	fault := t.faultOf(region, now)
	if fault != NoServer {
		return fault == NoRoute
	}
	for other := range t.Latencies {
		if t.faultOf(other, now) == "" {
			return true
		}
	}
	return false
}

// Avoided lists the regions that the ticket [Ticket.Avoids], in order.
func (t Ticket) Avoided(now time.Time) []string {
	return slices.DeleteFunc(slices.Sorted(maps.Keys(t.Setbacks)), func(region string) bool { return !t.Avoids(region, now) })
}

func (t Ticket) faultOf(region string, now time.Time) Fault {
	if s := t.Setbacks[region]; s.Until.After(now) {
		return s.Fault
	}
	return ""
}

// failInRegion is [change.fail] for a fault of the region's, which the players' tickets then avoid.
func (c *change) failInRegion(fault string) error {
	c.touch()
	for _, p := range c.Participants {
		c.writes.Queue(`
			UPDATE tickets SET setbacks = setbacks || (
				SELECT jsonb_build_object($2::text, jsonb_build_object(
					'fault', $3::text, 'count', earlier + 1, 'until', $4::timestamptz + $5::interval * (1 << least(earlier, $6))))
				FROM coalesce((setbacks -> $2::text ->> 'count')::int, 0) earlier)
			WHERE id = $1`, p.Ticket, c.Region, NoServer, c.now, RegionRest, maxDoublings)
	}
	return c.fail(fault)
}
