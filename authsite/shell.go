package authsite

import (
	"context"
	"errors"
	"time"

	"dlmp/authsite/audit"
	"dlmp/authsite/database"
	"dlmp/authsite/servers"
)

// IssueEnrolment is [Site.EnrolmentToken] for the shell. It works on the database, whether or not a site has that open.
func IssueEnrolment(ctx context.Context, source database.Source) (string, error) {
	db, err := database.Open(ctx, source)
	if err != nil {
		return "", err
	}
	secret, err := servers.NewRegistry(db).InviteServer(ctx, audit.Shell, time.Now())
	return secret, errors.Join(err, db.Close())
}
