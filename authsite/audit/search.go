package audit

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"dlmp/authsite/database"
)

// MaxSearchWords is how many words of a search count. Further ones are ignored.
const MaxSearchWords = 8

// Filter chooses entries. Its zero value chooses all.
type Filter struct {
	// Words must all be found, in any case, among the names, ids, action and detail.
	Words  string
	Action string
	// From is included and Until is not.
	From, Until time.Time
	// Before is an entry's id. Only older ones are chosen.
	Before int64
}

// Search returns up to limit entries, newest first.
func Search(ctx context.Context, q database.Querier, f Filter, limit int) ([]Entry, error) {
	conditions, args := []string{"TRUE"}, []any{limit}
	require := func(applies bool, condition string, value any) {
		if applies {
			args = append(args, value)
			conditions = append(conditions, fmt.Sprintf(condition, len(args)))
		}
	}
	for i, word := range strings.Fields(database.Fold(f.Words)) {
		require(i < MaxSearchWords, `words LIKE $%d ESCAPE '\'`, database.Containing(word))
	}
	require(f.Action != "", `action = $%d`, f.Action)
	require(!f.From.IsZero(), `created_at >= $%d`, f.From.UnixMilli())
	require(!f.Until.IsZero(), `created_at < $%d`, f.Until.UnixMilli())
	require(f.Before > 0, `id < $%d`, f.Before)
	entries, err := database.All(ctx, q, func(scan database.Scan) (e Entry, err error) {
		err = scan(&e.ID, database.Time(&e.At), &e.Actor.ID, &e.Actor.Name, &e.Actor.Address,
			&e.Action, &e.ServerID, &e.TargetID, &e.TargetName, &e.Detail, &e.Outcome)
		return e, err
	}, `SELECT id, created_at, actor_id, actor_name, actor_address, action, server_id, target_id, target_name, detail, outcome
		FROM audit_log WHERE `+strings.Join(conditions, " AND ")+` ORDER BY id DESC LIMIT $1`, args...)
	if err != nil {
		return nil, fmt.Errorf("search the audit log: %w", err)
	}
	return entries, nil
}

// Actions lists those that the log has, sorted.
func Actions(ctx context.Context, q database.Querier) ([]string, error) {
	actions, err := database.All(ctx, q, database.One[string], `SELECT DISTINCT action FROM audit_log`)
	slices.Sort(actions)
	return actions, err
}
