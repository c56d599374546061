package storage

import (
	"context"
	"crypto/hmac"
	"crypto/pbkdf2"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/hex"
	"fmt"
	"strings"

	"github.com/jackc/pgx/v5/pgconn"
)

// role is a resource's login. Its schema has the same name, which needs no quotes.
type role struct {
	name     string
	password string
	resource string
}

// newRole's name has at most 5+40+1+16 bytes; PostgreSQL cuts names at 63.
// The hash keeps apart servers, and also the resources a-b and a_b.
func newRole(server string, secret []byte, resource string) role {
	hash := sha256.Sum256([]byte(resource + "\x00" + server))
	name := fmt.Sprintf("dlmp_%s_%x", strings.ReplaceAll(resource, "-", "_"), hash[:8])
	return role{name, hex.EncodeToString(mac(secret, "dlmp storage password\x00"+name)), resource}
}

// provisioning creates what is missing, and undoes what a role can do to itself: change its password and its settings.
// The operator owns the schema and the ledger, so the role cannot drop or rename them, nor let another role in.
// The schema's comment is how a backup finds the resource's name.
// The operator joins the role so that pg_dump works, and so that it may end the role's runaway statements.
const provisioning = `
DO $$ BEGIN
	IF NOT EXISTS (SELECT FROM pg_roles WHERE rolname = '{role}') THEN
		CREATE ROLE {role};
	END IF;
	IF NOT pg_has_role('{role}', 'USAGE') THEN
		GRANT {role} TO CURRENT_USER;
	END IF;
	IF NOT has_database_privilege('{role}', current_database(), 'CONNECT') THEN
		EXECUTE format('GRANT CONNECT ON DATABASE %I TO {role}', current_database());
	END IF;
	EXECUTE format('ALTER ROLE {role} IN DATABASE %I RESET ALL', current_database());
END $$;
ALTER ROLE {role} RESET ALL;
ALTER ROLE {role} LOGIN PASSWORD '{verifier}';
CREATE SCHEMA IF NOT EXISTS {role};
COMMENT ON SCHEMA {role} IS '{resource}';
GRANT USAGE, CREATE ON SCHEMA {role} TO {role};
CREATE TABLE IF NOT EXISTS {ledger} ` + ledgerColumns + `;
REVOKE ALL ON {ledger} FROM {role};
GRANT SELECT ON {ledger} TO {role}`

func (r role) provision(ctx context.Context, conn *pgconn.PgConn) error {
	verifier, err := scramVerifier(r.password)
	if err != nil {
		return err
	}
	return execute(ctx, conn, strings.NewReplacer("{role}", r.name, "{resource}", r.resource, "{ledger}", r.ledger(), "{verifier}", verifier).Replace(provisioning))
}

func (r role) ledger() string { return r.name + "." + ledger }

// scramVerifier is the form in which PostgreSQL stores a password (RFC 5803). Sending that keeps the password out of its logs.
func scramVerifier(password string) (string, error) {
	const iterations = 4096
	salt := []byte(rand.Text())
	salted, err := pbkdf2.Key(sha256.New, password, salt, iterations, sha256.Size)
	if err != nil {
		return "", err
	}
	stored := sha256.Sum256(mac(salted, "Client Key"))
	encode := base64.StdEncoding.EncodeToString
	return fmt.Sprintf("SCRAM-SHA-256$%d:%s$%s:%s", iterations, encode(salt), encode(stored[:]), encode(mac(salted, "Server Key"))), nil
}

func mac(key []byte, message string) []byte {
	h := hmac.New(sha256.New, key)
	h.Write([]byte(message))
	return h.Sum(nil)
}
