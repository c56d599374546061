package cache

import (
	"context"
	"slices"
	"time"

	"github.com/redis/go-redis/v9"
)

const (
	// PresenceLifetime is how long [Cache.Present] lasts. It should be repeated every third of that.
	PresenceLifetime = 30 * time.Second
	// contactLifetime is the longest silence that is not taken for an outage. A shorter outage lets no presence lapse.
	contactLifetime = PresenceLifetime / 2
	// chunk is how many accounts go into one command, so that none holds Redis up.
	chunk = 500
)

const (
	presencePrefix = "dlmp:presence:of:"
	settlingKey    = "dlmp:presence:settling" // exists until everybody has had time to be present again
	runKey         = "dlmp:run"               // the run of the server in which the data began
	contactKey     = "dlmp:contact"           // exists while the roles have been in touch
	wipedKey       = "dlmp:wiped"             // exists until Wiped has told somebody
)

// inspect opens both scripts. It goes by the run's id, since a server that restarts from a snapshot,
// or a replica that takes over, has the keys but may have missed anything.
const inspect = `
local run, contact, settling, wiped = KEYS[1], KEYS[2], KEYS[3], KEYS[4]
local id = string.match(redis.call('INFO', 'server'), 'run_id:(%w+)') or ''
local same = redis.call('SET', run, id, 'GET') == id
local in_touch = redis.call('SET', contact, '', 'PX', ARGV[1], 'GET')
if not same then redis.call('SET', wiped, '') end
if not (same and in_touch) then redis.call('SET', settling, '', 'PX', ARGV[2]) end
`

var (
	wipedScript  = redis.NewScript(inspect + `return redis.call('DEL', wiped)`)
	absentScript = redis.NewScript(inspect + `
		local places = {}
		if redis.call('EXISTS', settling) == 0 then
			for place, present in ipairs(redis.call('MGET', unpack(KEYS, 5))) do
				if not present then places[#places + 1] = place - 1 end
			end
		end
		return places`)
)

// Present notes that the players are listening, for [PresenceLifetime].
func (c *Cache) Present(ctx context.Context, accounts ...string) error {
	return c.send(ctx, func(p redis.Pipeliner) {
		for _, account := range accounts {
			p.SetEx(ctx, presencePrefix+account, "", PresenceLifetime)
		}
	})
}

// Absent returns those of the accounts whose presence has lapsed, in their order. It names nobody until Redis has been whole
// for longer than presence lasts: not flushed, not restarted, and reached by Absent or [Cache.Wiped] at least every 15 seconds.
func (c *Cache) Absent(ctx context.Context, accounts []string) ([]string, error) {
	var absent []string
	for some := range slices.Chunk(accounts, chunk) {
		places, err := c.run(ctx, absentScript, some).Int64Slice()
		if err != nil {
			return nil, err
		}
		for _, place := range places {
			absent = append(absent, some[place])
		}
	}
	return absent, nil
}

// Wiped reports whether Redis has been flushed or restarted, or is new. Of all processes, it tells one, once.
func (c *Cache) Wiped(ctx context.Context) (bool, error) {
	return c.run(ctx, wipedScript, nil).Bool()
}

func (c *Cache) run(ctx context.Context, script *redis.Script, accounts []string) *redis.Cmd {
	ctx, cancel := context.WithTimeout(ctx, patience)
	defer cancel()
	keys := []string{runKey, contactKey, settlingKey, wipedKey}
	for _, account := range accounts {
		keys = append(keys, presencePrefix+account)
	}
	return script.Run(ctx, c.client, keys, contactLifetime.Milliseconds(), (PresenceLifetime + time.Second).Milliseconds())
}
