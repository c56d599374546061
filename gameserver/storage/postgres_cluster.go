package storage

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"time"

	"github.com/jackc/pgx/v5/pgconn"
)

// oldestPostgres is the first version in which a role cannot hand its own membership to another.
const oldestPostgres = 15

// maxMessageBytes bounds the memory that one row can take before it is measured. Bytes travel as hex.
const maxMessageBytes = 8 * MaxResultBytes

// cluster is a PostgreSQL database, as the operator's role sees it.
// That role only sets namespaces up, on short connections of its own, and never runs a resource's SQL.
type cluster struct {
	config  *pgconn.Config
	server  string
	secret  []byte
	timeout time.Duration
}

func openCluster(ctx context.Context, options Options) (*cluster, error) {
	if options.Server == "" || len(options.Secret) == 0 {
		return nil, errors.New("storage on PostgreSQL needs the server's id and secret")
	}
	config, err := pgconn.ParseConfig(options.PostgresURL)
	if err != nil {
		// The parser's message quotes the URL, and cannot find the password to hide in a malformed one.
		return nil, errors.New("the PostgreSQL URL is not valid: write postgres://USER:PASSWORD@HOST/DATABASE, " +
			"percent-encode signs in the password, and check its options and the files that they name")
	}
	config.RuntimeParams = map[string]string{"application_name": "dlmp", "client_encoding": "UTF8", "search_path": "pg_catalog"}
	c := &cluster{config: config, server: options.Server, secret: append([]byte{}, options.Secret...), timeout: options.Timeout}
	if err := c.asOperator(ctx, checkRights); err != nil {
		return nil, err
	}
	return c, nil
}

func checkRights(ctx context.Context, conn *pgconn.PgConn) error {
	checks := []struct{ condition, problem string }{
		{
			fmt.Sprintf("current_setting('server_version_num')::int >= %d0000", oldestPostgres),
			fmt.Sprintf("storage needs PostgreSQL %d or later", oldestPostgres),
		},
		{
			"current_setting('server_encoding') = 'UTF8'",
			"the PostgreSQL database must use the UTF8 encoding",
		},
		{
			"rolsuper OR rolcreaterole FROM pg_roles WHERE rolname = current_user",
			"the PostgreSQL role may not create roles, and each resource needs one; run ALTER ROLE … CREATEROLE",
		},
		{
			"has_database_privilege(current_database(), 'CREATE')",
			"the PostgreSQL role may not create schemas, and each resource needs one; run GRANT CREATE ON DATABASE … TO …",
		},
		{
			"NOT EXISTS (SELECT FROM pg_namespace WHERE nspname = 'public' AND has_schema_privilege('public', oid, 'CREATE'))",
			"every PostgreSQL role may create objects in the public schema, so resources could too; run REVOKE CREATE ON SCHEMA public FROM PUBLIC",
		},
	}
	for _, check := range checks {
		ok, err := holds(ctx, conn, check.condition)
		if err != nil {
			return fmt.Errorf("checking PostgreSQL: %w", err)
		}
		if !ok {
			return errors.New(check.problem)
		}
	}
	return nil
}

// holds selects one boolean.
func holds(ctx context.Context, conn *pgconn.PgConn, condition string) (bool, error) {
	result := conn.ExecParams(ctx, "SELECT "+condition, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return false, postgresError(conn, result.Err)
	}
	return len(result.Rows) == 1 && string(result.Rows[0][0]) == "t", nil
}

func execute(ctx context.Context, conn *pgconn.PgConn, sql string) error {
	return postgresError(conn, conn.Exec(ctx, sql).Close())
}

func (c *cluster) asOperator(ctx context.Context, work func(context.Context, *pgconn.PgConn) error) error {
	ctx, cancel := withLimit(ctx, "reaching PostgreSQL", patience(c.timeout))
	defer cancel()
	conn, err := pgconn.ConnectConfig(ctx, c.config.Copy())
	if err != nil {
		return explain(ctx, connectError(err))
	}
	defer hangUp(ctx, conn)
	return explain(ctx, work(ctx, conn))
}

// hangUp also waits for the driver's own clean-up after a broken connection.
func hangUp(ctx context.Context, conn *pgconn.PgConn) {
	_ = conn.Close(ctx)
	select {
	case <-conn.CleanupDone():
	case <-ctx.Done():
	}
}

// connect logs in as the resource's own role. Switching roles on the operator's connection would not do: SQL can switch back.
func (c *cluster) connect(ctx context.Context, resource string) (session, error) {
	r := newRole(c.server, c.secret, resource)
	if err := c.asOperator(ctx, r.provision); err != nil {
		return nil, fmt.Errorf("setting up the PostgreSQL role and schema %s: %w", r.name, err)
	}
	config := c.config.Copy()
	config.User, config.Password = r.name, r.password
	config.MaxProtocolMessageBodyLen = maxMessageBytes
	// RESET ALL returns to these. The two timeouts matter only if this process dies or is cut off.
	config.RuntimeParams = map[string]string{
		"application_name":                    "dlmp " + resource,
		"search_path":                         r.name,
		"client_encoding":                     "UTF8",
		"standard_conforming_strings":         "on",
		"synchronous_commit":                  "on",
		"bytea_output":                        "hex",
		"extra_float_digits":                  "3",
		"DateStyle":                           "ISO, YMD",
		"TimeZone":                            "UTC",
		"statement_timeout":                   milliseconds(2 * migrationTimeout(c.timeout)),
		"idle_in_transaction_session_timeout": milliseconds(2 * patience(c.timeout)),
	}
	conn, err := pgconn.ConnectConfig(ctx, config)
	if err != nil {
		return nil, fmt.Errorf("logging in as %s, which pg_hba.conf must allow by password: %w", r.name, explain(ctx, connectError(err)))
	}
	return &postgresSession{cluster: c, role: r, conn: conn, types: map[string][]uint32{}}, nil
}

func milliseconds(d time.Duration) string {
	return strconv.FormatInt(min(d.Milliseconds(), 1<<31-1), 10)
}
