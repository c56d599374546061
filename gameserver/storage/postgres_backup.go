package storage

import (
	"context"
	"fmt"

	"github.com/jackc/pgx/v5/pgconn"
)

// SchemaName returns the name of a resource's schema and role on PostgreSQL.
func SchemaName(server, resource string) string { return newRole(server, nil, resource).name }

// Resources lists the resources of one server that have a schema in conn's database, running or not.
func Resources(ctx context.Context, conn *pgconn.PgConn, server string) ([]string, error) {
	result := conn.ExecParams(ctx, `SELECT nspname, obj_description(oid, 'pg_namespace') FROM pg_namespace ORDER BY 2`, nil, nil, nil, nil).Read()
	if result.Err != nil {
		return nil, postgresError(conn, result.Err)
	}
	var resources []string
	for _, row := range result.Rows {
		if resource := string(row[1]); SchemaName(server, resource) == string(row[0]) {
			resources = append(resources, resource)
		}
	}
	return resources, nil
}

// Restorer refills the namespaces of a stopped server on PostgreSQL.
type Restorer struct{ cluster *cluster }

// NewRestorer checks the connection and its rights, as [Open] does.
func NewRestorer(ctx context.Context, options Options) (*Restorer, error) {
	c, err := openCluster(ctx, options)
	return &Restorer{c}, err
}

// Restore makes a resource's role and its empty schema, has load fill that, and puts the wall back.
//
// load must log in as the role that it is given. A dump holds the resource's own functions, which run as rows are loaded,
// and must not run with the operator's rights.
func (r *Restorer) Restore(ctx context.Context, resource string, load func(role, password string) error) error {
	if !resourceName.MatchString(resource) {
		return fmt.Errorf("%q is not a resource name", resource)
	}
	own := newRole(r.cluster.server, r.cluster.secret, resource)
	run := func(sql string) func(context.Context, *pgconn.PgConn) error {
		return func(ctx context.Context, conn *pgconn.PgConn) error { return execute(ctx, conn, sql) }
	}
	asOperator := func(steps ...func(context.Context, *pgconn.PgConn) error) error {
		for _, step := range steps {
			if err := r.cluster.asOperator(ctx, step); err != nil {
				return fmt.Errorf("setting up the PostgreSQL role and schema %s: %w", own.name, err)
			}
		}
		return nil
	}
	if err := asOperator(own.provision, run("DROP TABLE "+own.ledger())); err != nil { // the dump has the ledger
		return err
	}
	if err := load(own.name, own.password); err != nil {
		return err
	}
	return asOperator(run("ALTER TABLE "+own.ledger()+" OWNER TO CURRENT_USER"), own.provision)
}
