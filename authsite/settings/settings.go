// Package settings stores the switches that admins set in the panel. Every site process reads them from the database
// at each use, so a change holds at once. Of ours it imports only database.
package settings

import (
	"context"
	"fmt"
	"strconv"

	"dlmp/authsite/database"
)

// Switch is a setting that is off until someone turns it on. Its value is the name under which it is stored.
type Switch string

// The switches.
const (
	// Guests lets players in with no credential but their device.
	Guests Switch = "guests"
	// AllowList admits only staff and the accounts on the list.
	AllowList Switch = "allow_list"
	// StaffSecondFactor withholds all authority from an account that one secret alone logs in to.
	StaffSecondFactor Switch = "staff_second_factor"
)

// On reports whether the switch is on.
func (s Switch) On(ctx context.Context, q database.Querier) (bool, error) {
	var on bool
	err := q.QueryRowContext(ctx, `SELECT EXISTS (SELECT 1 FROM settings WHERE name = $1 AND value = 'true')`, string(s)).Scan(&on)
	if err != nil {
		return false, fmt.Errorf("read the setting %s: %w", s, err)
	}
	return on, nil
}

// Set turns the switch on or off.
func (s Switch) Set(ctx context.Context, q database.Querier, on bool) error {
	_, err := q.ExecContext(ctx, `INSERT INTO settings (name, value) VALUES ($1, $2) ON CONFLICT (name) DO UPDATE SET value = excluded.value`,
		string(s), strconv.FormatBool(on))
	if err != nil {
		return fmt.Errorf("store the setting %s: %w", s, err)
	}
	return nil
}
