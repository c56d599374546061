package moderation

import (
	"context"
	"time"

	"dlmp/authsite/database"
)

// Export is what an account's owner gets of their record. It leaves out the staff's notes and names.
type Export struct {
	Visits   []Visit    `json:"visits"`
	Bans     []Sanction `json:"bans"`
	Mutes    []Sanction `json:"mutes"`
	Warnings []Sanction `json:"warnings"`
	Kicks    []Sanction `json:"kicks"`
}

// Sanction is a ban, mute, warning or kick in an [Export].
type Sanction struct {
	// ID is that of a ban.
	ID             string    `json:"id,omitempty"`
	Reason         string    `json:"reason"`
	CreatedAt      time.Time `json:"created_at"`
	EndsAt         time.Time `json:"ends_at,omitzero"`
	LiftedAt       time.Time `json:"lifted_at,omitzero"`
	AcknowledgedAt time.Time `json:"acknowledged_at,omitzero"`
}

// ExportOf returns an account's part of its data export. No list in it is nil.
func ExportOf(ctx context.Context, q database.Querier, accountID string) (Export, error) {
	visits, err := visitsOf(ctx, q, accountID)
	if err != nil {
		return Export{}, err
	}
	bans, err := bansOf(ctx, q, accountID)
	if err != nil {
		return Export{}, err
	}
	entries, err := entriesOf(ctx, q, accountID)
	ofKind := func(kind Kind) []Sanction {
		list := []Sanction{}
		for _, e := range entries {
			if e.Kind == kind {
				list = append(list, Sanction{Reason: e.Text, CreatedAt: e.CreatedAt, EndsAt: e.EndsAt, LiftedAt: e.LiftedAt, AcknowledgedAt: e.AcknowledgedAt})
			}
		}
		return list
	}
	return Export{
		Visits: append([]Visit{}, visits...),
		Bans: each(bans, func(b Ban) Sanction {
			return Sanction{ID: b.ID, Reason: b.Reason, CreatedAt: b.CreatedAt, EndsAt: b.EndsAt, LiftedAt: b.LiftedAt}
		}),
		Mutes: ofKind(KindMute), Warnings: ofKind(KindWarning), Kicks: ofKind(KindKick),
	}, err
}
