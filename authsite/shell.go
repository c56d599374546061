package authsite

import (
	"context"
	"errors"
	"time"

	"dlmp/authsite/database"
	"dlmp/authsite/servers"
)

// IssueEnrolment is [Site.EnrolmentToken] for the shell. It works on the database, whether or not a site has that open.
func IssueEnrolment(ctx context.Context, path string) (string, error) {
	db, err := database.Open(ctx, path)
	if err != nil {
		return "", err
	}
	secret, err := servers.NewRegistry(db).IssueEnrolment(ctx, time.Now())
	return secret, errors.Join(err, db.Close())
}
