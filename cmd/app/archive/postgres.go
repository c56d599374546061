package archive

import (
	"context"
	"errors"
	"fmt"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/jackc/pgx/v5"

	"dlmp/authsite/database"
	"dlmp/gameserver/storage"
)

const (
	connectTimeout = 10 * time.Second
	lockTimeout    = "60s"
)

// postgres is a connection as the operator's role, and the way to run PostgreSQL's programs on the same database.
type postgres struct {
	conn *pgx.Conn
	url  string
}

func connectPostgres(ctx context.Context, address string) (postgres, error) {
	config, err := pgx.ParseConfig(address)
	if err != nil {
		return postgres{}, errors.New("the PostgreSQL URL is not valid") // The parser's message may quote the password.
	}
	config.RuntimeParams = map[string]string{"application_name": "dlmp backup", "search_path": database.Schema, "idle_in_transaction_session_timeout": "0"}
	config.ConnectTimeout = connectTimeout
	conn, err := pgx.ConnectConfig(ctx, config)
	return postgres{conn, address}, storage.WithoutURL(err)
}

var majorVersion = regexp.MustCompile(`\d+`)

func major(text string) int {
	number, _ := strconv.Atoi(majorVersion.FindString(text)) // 0 is older than any
	return number
}

// program is an installed pg_dump or pg_restore.
type program struct {
	path    string
	version int
}

// otherPlaces are where Debian and Red Hat keep the programs of each version.
var otherPlaces = []string{"/usr/lib/postgresql/*/bin", "/usr/pgsql-*/bin"}

// findProgram returns the oldest one that is new enough, since a newer one writes SQL that an older server may refuse.
func findProgram(ctx context.Context, name string, needed int) (program, error) {
	var paths []string
	for _, pattern := range otherPlaces {
		more, _ := filepath.Glob(filepath.Join(pattern, name)) // The pattern is well formed.
		paths = append(paths, more...)
	}
	if path, err := exec.LookPath(name); err == nil {
		paths = append(paths, path)
	}
	var found []program
	for _, path := range paths {
		if said, err := exec.CommandContext(ctx, path, "--version").Output(); err == nil { //nolint:gosec // It is the operator's PATH.
			found = append(found, program{path, major(string(said))})
		}
	}
	if len(found) == 0 {
		return program{}, fmt.Errorf("data on PostgreSQL needs %s, which is not on PATH; install the client programs of PostgreSQL %d (postgresql-client-%[2]d)", name, needed)
	}
	slices.SortStableFunc(found, func(a, b program) int { return a.version - b.version })
	if i := slices.IndexFunc(found, func(p program) bool { return p.version >= needed }); i >= 0 {
		return found[i], nil
	}
	newest := found[len(found)-1]
	return program{}, fmt.Errorf("%s is version %d, which is too old; install the client programs of PostgreSQL %d or later", newest.path, newest.version, needed)
}

// libpqVariables are the options of a URL that the programs get too.
var libpqVariables = map[string]string{
	"sslmode": "PGSSLMODE", "sslrootcert": "PGSSLROOTCERT", "sslcert": "PGSSLCERT", "sslkey": "PGSSLKEY", "sslsni": "PGSSLSNI",
	"channel_binding": "PGCHANNELBINDING", "target_session_attrs": "PGTARGETSESSIONATTRS", "options": "PGOPTIONS",
}

// run runs a program as a role. The login goes in its environment, since any user can read a command line.
func (p postgres) run(ctx context.Context, tool program, role, password string, args ...string) error {
	config := p.conn.Config()
	hosts, ports := []string{config.Host}, []string{fmt.Sprint(config.Port)}
	for _, fallback := range config.Fallbacks {
		if host, port := fallback.Host, fmt.Sprint(fallback.Port); host != hosts[len(hosts)-1] || port != ports[len(ports)-1] {
			hosts, ports = append(hosts, host), append(ports, port)
		}
	}
	command := exec.CommandContext(ctx, tool.path, append([]string{"--no-password", "--dbname=postgresql://"}, args...)...) //nolint:gosec // See findProgram.
	command.Env = append(os.Environ(), "PGHOST="+strings.Join(hosts, ","), "PGPORT="+strings.Join(ports, ","), "PGDATABASE="+config.Database,
		"PGUSER="+role, "PGPASSWORD="+password, fmt.Sprint("PGCONNECT_TIMEOUT=", connectTimeout.Seconds()))
	_, query, _ := strings.Cut(p.url, "?")
	options, _ := url.ParseQuery(query) // The driver has parsed it.
	for option, variable := range libpqVariables {
		if options.Has(option) {
			command.Env = append(command.Env, variable+"="+options.Get(option))
		}
	}
	return finish(command)
}

func finish(command *exec.Cmd) error {
	var said strings.Builder
	command.Stderr = &said
	if err := command.Run(); err != nil {
		return fmt.Errorf("%s failed (%w): %.1000s", filepath.Base(command.Path), err, strings.Join(strings.Fields(said.String()), " "))
	}
	return nil
}

// postgresSnapshot is a transaction whose snapshot pg_dump adopts.
type postgresSnapshot struct {
	postgres
	tool program
	id   string
}

func openSnapshot(ctx context.Context, address string) (*postgresSnapshot, error) {
	p, err := connectPostgres(ctx, address)
	if err != nil {
		return nil, err
	}
	tool, err := findProgram(ctx, "pg_dump", major(p.conn.PgConn().ParameterStatus("server_version")))
	if err != nil {
		return nil, errors.Join(err, p.conn.Close(ctx))
	}
	return &postgresSnapshot{postgres: p, tool: tool}, nil
}

const beginReading = `BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY`

// lockTables opens the transaction, but not yet its snapshot, and keeps TRUNCATE and ALTER TABLE off the schemas' tables until it ends.
// They would leave a table empty to an older snapshot, and pg_dump takes its own locks only once it has started.
func (s *postgresSnapshot) lockTables(ctx context.Context, schemas []string) error {
	var tables *string
	err := s.conn.QueryRow(ctx, `SELECT string_agg(format('%I.%I', nspname, relname), ', ' ORDER BY c.oid)
		FROM pg_class c JOIN pg_namespace n ON n.oid = relnamespace WHERE relkind IN ('r', 'p') AND nspname::text = ANY ($1)`, schemas).Scan(&tables)
	if err != nil || tables == nil {
		return err
	}
	_, err = s.conn.Exec(ctx, beginReading+`; SET LOCAL lock_timeout = '`+lockTimeout+`'; LOCK TABLE `+*tables+` IN ACCESS SHARE MODE`)
	return err
}

func (s *postgresSnapshot) begin(ctx context.Context) error {
	if idle := s.conn.PgConn().TxStatus() == 'I'; idle {
		if _, err := s.conn.Exec(ctx, beginReading); err != nil {
			return err
		}
	}
	return s.conn.QueryRow(ctx, `SELECT pg_export_snapshot()`).Scan(&s.id)
}

func (s *postgresSnapshot) dump(ctx context.Context, to string, schemas []string, m *Manifest) error {
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	// The site's unlogged tables hold only what its running processes tell each other.
	args := []string{"--format=custom", "--compress=0", "--no-sync", "--strict-names", "--lock-wait-timeout=" + lockTimeout, "--snapshot=" + s.id, "--file=" + to}
	if schemas[0] == database.Schema {
		args = append(args, "--no-unlogged-table-data")
	}
	for _, schema := range schemas {
		args = append(args, "--schema="+schema)
	}
	m.PgDump = max(m.PgDump, s.tool.version)
	config := s.conn.Config()
	return s.run(ctx, s.tool, config.User, config.Password, args...)
}
