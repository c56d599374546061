package matchmaking

// Refusal is a request that the record does not allow. Its message is fit for a player.
type Refusal struct { //nolint:errname // it is sent as it is
	Code    string `json:"code"`
	Message string `json:"message"`
}

func (r *Refusal) Error() string { return r.Message }

// Every refusal by a [Store].
var (
	ErrUnknownPlaylist = &Refusal{"unknown_playlist", "There is no such playlist."}
	ErrBadLatencies    = &Refusal{"bad_latencies", "Give a latency from 0 to 10,000 ms for at least one region, and only for regions that exist."}
	ErrBadRoutes       = &Refusal{"bad_routes", "List the routes that your client can follow, each once: direct, websocket or relay."}
	ErrNoRegion        = &Refusal{"no_usable_region", "The servers in your regions cannot be reached from this client. Choose another region, or try again later."}
	ErrAlreadyQueued   = &Refusal{"already_queued", "You are already in a queue or a match."}
	ErrPenalised       = &Refusal{"penalised", "You cannot queue until your penalty is over."}
	ErrUnknownTicket   = &Refusal{"unknown_ticket", "You have no such ticket."}
	ErrAlreadyMatched  = &Refusal{"already_matched", "A match has been found for you, so it is too late to cancel."}
	ErrUnknownMatch    = &Refusal{"unknown_match", "There is no such match, or you are not in it."}
	ErrTooLate         = &Refusal{"too_late", "The match is past that point."}
	ErrNotRunning      = &Refusal{"not_running", "The match has no server to join."}
	ErrKeyReused       = &Refusal{"idempotency_key_reused", "This idempotency key was used for another request."}

	ErrNotBound    = &Refusal{"not_bound", "The match has no server yet."}
	ErrWrongServer = &Refusal{"wrong_server", "The match is not this server's."}
	ErrServerUsed  = &Refusal{"server_used", "This server's key has been bound before."}
	ErrBadRoute    = &Refusal{"bad_route", "The route is empty or malformed."}
	ErrNoRelay     = &Refusal{"no_relay", "The region requires a relay route, and the server has none."}
	ErrUnreachable = &Refusal{"unreachable", "A player's client can follow none of this server's routes. Browsers need match.websocket_url."}
	ErrBadResult   = &Refusal{"bad_result", "The result does not fit the roster."}
	ErrConflict    = &Refusal{"conflicting_result", "The match already has another result."}
)
