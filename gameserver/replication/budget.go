package replication

import "math"

// What a pose counts for against a budget, in bytes. It takes that much when those in view are spread over all of
// the default view distance and differ in everything, and about half in a crowd.
const playerCost, vehicleCost = 12, 16

// quotas divides a step's budget between a viewer's players and its driven vehicles, so that both are thinned alike.
func quotas(budget, players, vehicles int) (playerQuota, vehicleQuota int) {
	cost := players*playerCost + vehicles*vehicleCost
	if budget == 0 || cost <= budget {
		return players, vehicles
	}
	return max(players*budget/cost, 2), max(vehicles*budget/cost, 2)
}

// rota is whose turn it is among the things that do not fit a viewer's budget: the id from which to go on.
type rota uint32

// bands is how many ranges of distance choose tells apart. Each is about a tenth longer than the one before.
const bands = 144

func bandOf(s sighting) uint32 {
	const one, dropped = 0x3f800000, 21 // a float's bits are about its logarithm
	return min((max(math.Float32bits(s.distance), one)-one)>>dropped, bands-1)
}

// choose keeps quota of the sightings, in their order. Half are the nearest. The rest take turns in the order
// of their ids, so that whoever stays in view is sent again within twice as many steps as it would take to send everyone.
func (r *rota) choose(seen []sighting, quota int) []sighting {
	if len(seen) <= quota {
		return seen
	}
	var counts [bands]int32
	first := 0
	for _, s := range seen {
		if counts[bandOf(s)]++; s.id < uint32(*r) {
			first++
		}
	}
	edge, onEdge := uint32(0), int32(quota/2) // all within the band at the edge are near, and so many in it
	for ; counts[edge] < onEdge; edge++ {
		onEdge -= counts[edge]
	}
	turns := quota - quota/2
	for _, part := range [...][]sighting{seen[first:], seen[:first]} {
		for i := range part {
			switch s, band := &part[i], bandOf(part[i]); {
			case band < edge:
			case band == edge && onEdge > 0:
				onEdge--
			case turns > 0:
				turns, *r = turns-1, rota(s.id+1)
			default:
				s.index = -1
			}
		}
	}
	chosen := seen[:0]
	for _, s := range seen {
		if s.index >= 0 {
			chosen = append(chosen, s)
		}
	}
	return chosen
}
