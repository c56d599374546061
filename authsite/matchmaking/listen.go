package matchmaking

import (
	"context"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/database"
)

const (
	// listenPatience is how long a listener waits in silence before it checks its connection.
	listenPatience = 5 * time.Second
	relistenPause  = time.Second
)

// Listen calls heard with each notification on a channel until ctx ends, on a connection of its own. Each time that it has
// connected it calls missed, since anything may have happened before that. Neither should wait.
func (s *Store) Listen(ctx context.Context, channel string, heard func(payload string), missed func()) {
	for ctx.Err() == nil {
		s.listenUntilLost(ctx, channel, heard, missed)
		database.Await(ctx, nil, relistenPause)
	}
}

func (s *Store) listenUntilLost(ctx context.Context, channel string, heard func(string), missed func()) {
	connecting, cancel := context.WithTimeout(ctx, listenPatience)
	defer cancel()
	conn, err := pgx.ConnectConfig(connecting, s.Pool.Config().ConnConfig)
	if err != nil {
		return
	}
	defer func() { _ = conn.Close(connecting) }()
	if _, err := conn.Exec(connecting, `LISTEN `+pgx.Identifier{channel}.Sanitize()); err != nil {
		return
	}
	for missed(); err == nil; {
		waiting, cancel := context.WithTimeout(ctx, listenPatience)
		notification, silence := conn.WaitForNotification(waiting)
		if cancel(); silence == nil {
			heard(notification.Payload)
			continue
		}
		pinging, cancel := context.WithTimeout(ctx, listenPatience)
		err = conn.Ping(pinging)
		cancel()
	}
}
