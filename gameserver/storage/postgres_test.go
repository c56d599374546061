package storage_test

import (
	"net"
	"net/url"
	"path/filepath"
	"strings"
	"testing"

	"dlmp/gameserver/storage"
	"dlmp/gameserver/storage/pgtest"
)

func TestServersThatShareADatabaseShareNoData(t *testing.T) {
	f := onPostgres(t)
	first := storage.SchemaName(f.options.Server, "shop")
	f.open("shop", numbers).do(add, 1)
	f.options.Server += " second"
	db := f.open("shop", numbers)
	db.do(all).is()
	f.says(db.try("SELECT n FROM "+first+".numbers"), "permission denied")
	if got := f.direct(f.options.PostgresURL, "SELECT n FROM "+first+".numbers"); got != "[[1]]" {
		t.Errorf("the operator, who makes the backups, sees %s", got)
	}
}

// Were the name to change, every server would lose sight of its data.
func TestRoleNamesAreStable(t *testing.T) {
	if got := storage.SchemaName("server", "my-shop"); got != "dlmp_my_shop_301ce8b62cd31841" {
		t.Errorf("got %s", got)
	}
}

func TestANewSecretLosesNothing(t *testing.T) {
	f := onPostgres(t)
	f.open("shop", numbers).do(add, 1)
	f.options.Secret = []byte("another")
	f.open("shop", numbers).do(all).is(1)
}

func TestSessionChangesEndWithTheirStatement(t *testing.T) {
	f := onPostgres(t)
	const meddle = `SELECT set_config('search_path', 'public', false), set_config('bytea_output', 'escape', false),
		set_config('default_transaction_read_only', 'on', false), set_config('standard_conforming_strings', 'off', false),
		set_config('client_encoding', 'LATIN1', false), pg_advisory_lock(1)`
	check := func(c caller, n int) {
		c.do(`INSERT INTO numbers VALUES (?) RETURNING '\', ?, length(?)`, n, []byte{1}, "龍").is(`\`, []byte{1}, 1)
		c.do("SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND pid = pg_backend_pid()").is(0)
	}
	db := f.open("shop", meddle+";"+numbers+";"+meddle)
	check(db.caller, 1)
	db.do(meddle)
	check(db.caller, 2)
	tx := db.begin()
	tx.do(meddle)
	check(tx.caller, 3)
	f.ok(tx.end(true))
}

func (f *fixture) cutConnection() {
	f.direct(f.options.PostgresURL, "SELECT pg_terminate_backend(pid, 10000) FROM pg_stat_activity WHERE usename = '"+
		storage.SchemaName(f.options.Server, "shop")+"'")
}

func TestAResourceCannotLockItselfOut(t *testing.T) {
	f := onPostgres(t)
	name := storage.SchemaName(f.options.Server, "shop")
	db := f.open("shop", numbers)
	database := db.do("SELECT current_database()").Rows[0][0].(string)
	db.do("ALTER ROLE CURRENT_USER PASSWORD 'forgotten'")
	db.do("ALTER ROLE CURRENT_USER SET local_preload_libraries = 'missing'")
	db.do("ALTER ROLE CURRENT_USER IN DATABASE " + database + " SET local_preload_libraries = 'missing'")
	f.says(db.try("ALTER ROLE CURRENT_USER NOLOGIN"), "permission denied")
	f.says(db.try("DROP SCHEMA "+name+" CASCADE"), "must be owner")
	f.says(db.try("ALTER SCHEMA "+name+" RENAME TO gone"), "must be owner")
	db.do("REVOKE ALL ON SCHEMA " + name + " FROM CURRENT_USER")
	f.cutConnection()
	db.do(add, 1)
	db.Close()
	f.open("shop", numbers, "INSERT INTO numbers VALUES (2)").do(all).is(1, 2)
}

func TestALostConnectionIsReportedAndHeals(t *testing.T) {
	f := onPostgres(t)
	db := f.open("shop", numbers)

	f.cutConnection() // While idle, nobody notices.
	db.do(add, 1)

	f.failsWith(db.try("INSERT INTO numbers SELECT 2 WHERE pg_terminate_backend(pg_backend_pid())"), storage.ErrConnection)

	tx := db.begin()
	tx.do(add, 3)
	f.cutConnection()
	f.says(tx.try(add, 4), "no connection", "rolled back")
	f.says(tx.end(true), "rolled back")

	tx = db.begin()
	tx.do(add, 5)
	f.cutConnection()
	f.says(tx.end(true), "may or may not")

	superuser := pgtest.AsSuperuser(t, f.options.PostgresURL)
	operator := strings.Trim(f.direct(f.options.PostgresURL, "SELECT current_user"), "[]")
	f.cutConnection()
	f.direct(superuser, "ALTER ROLE "+operator+" CONNECTION LIMIT 0")
	f.says(db.try(add, 6), "no connection", "too many connections")
	f.direct(superuser, "ALTER ROLE "+operator+" CONNECTION LIMIT -1")
	db.do(all).is(1)
}

func TestOpenSaysWhatIsWrongAndNeverThePassword(t *testing.T) {
	f := onPostgres(t)
	good, err := url.Parse(f.options.PostgresURL)
	f.ok(err)
	operator := good.User.Username()
	password, _ := good.User.Password()
	refused := func(address, want string) {
		t.Helper()
		options := f.options
		options.PostgresURL = address
		_, err := storage.Open(t.Context(), options)
		if f.says(err, want); err != nil && strings.Contains(err.Error(), password) {
			t.Errorf("%q shows the password", err)
		}
	}
	refused(strings.Replace(good.String(), password, password+"x", 1), "refused the user name or password")
	refused(strings.Replace(good.String(), "/"+operator+"?", "/"+password+"?", 1), "no database of that name")
	refused(strings.Replace(good.String(), password, password+"%zz", 1), "URL is not valid")
	refused(good.String()+"&connect_timeout="+password, "URL is not valid")
	refused("postgres://a:"+password+"@/a?host="+url.QueryEscape(filepath.Join(good.Query().Get("host"), "none")), "cannot be reached")

	rude, err := net.Listen("tcp", "127.0.0.1:0")
	f.ok(err)
	defer rude.Close()
	go func() {
		for conn, err := rude.Accept(); err == nil; conn, err = rude.Accept() {
			conn.Close()
		}
	}()
	refused("postgres://a:"+password+"@"+rude.Addr().String()+"/a", "the URL's host")

	superuser := pgtest.AsSuperuser(t, good.String())
	for _, c := range [][2]string{
		{"GRANT CREATE ON SCHEMA public TO PUBLIC", "REVOKE CREATE ON SCHEMA public"},
		{"REVOKE CREATE ON DATABASE " + operator + " FROM " + operator, "may not create schemas"},
		{"ALTER ROLE " + operator + " NOCREATEROLE", "may not create roles"},
	} {
		f.direct(superuser, c[0])
		refused(good.String(), c[1])
	}
}

func TestADatabaseClosedToThePublicStillWorks(t *testing.T) {
	f := onPostgres(t)
	database := strings.Trim(f.direct(f.options.PostgresURL, "SELECT current_database()"), "[]")
	f.direct(f.options.PostgresURL, "REVOKE ALL ON DATABASE "+database+" FROM PUBLIC; DROP SCHEMA public")
	f.open("shop", numbers).do(add, 1)
}
