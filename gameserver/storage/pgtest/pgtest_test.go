//go:build unix

package pgtest_test

import (
	"bufio"
	"fmt"
	"io"
	"net/url"
	"os"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5/pgconn"

	"dlmp/gameserver/storage/pgtest"
)

func ask(t *testing.T, address, sql string) (string, error) {
	conn, err := pgconn.Connect(t.Context(), address)
	if err != nil {
		return "", err
	}
	defer conn.Close(t.Context())
	results, err := conn.Exec(t.Context(), sql).ReadAll()
	if err != nil {
		return "", err
	}
	return fmt.Sprintf("%s", results[len(results)-1].Rows), nil
}

func TestEachDatabaseIsFreshAndItsOwnerIsNoSuperuser(t *testing.T) {
	for range 2 {
		got, err := ask(t, pgtest.URL(t), `CREATE TABLE once (n int);
			SELECT rolsuper, rolcreaterole FROM pg_roles WHERE rolname = current_user`)
		if got != "[[f t]]" {
			t.Fatalf("got %s, %v", got, err)
		}
	}
}

func TestLoginsAreRealAndNoPortIsOpen(t *testing.T) {
	address := pgtest.URL(t)
	if got, err := ask(t, pgtest.AsSuperuser(t, address), "SHOW listen_addresses"); got != "[[]]" {
		t.Errorf("listens on %s, %v", got, err)
	}
	wrong, _ := url.Parse(address)
	wrong.User = url.UserPassword(wrong.User.Username(), "wrong")
	if _, err := ask(t, wrong.String(), "SELECT 1"); err == nil || !strings.Contains(err.Error(), "28P01") {
		t.Errorf("a wrong password gave %v", err)
	}
}

func TestTheServerGoesWhenTheTestBinaryIsKilled(t *testing.T) {
	address := pgtest.URL(t)
	if os.Getenv("PGTEST_VICTIM") != "" {
		fmt.Println(address)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "PGTEST_VICTIM=1")
	_, _ = victim.StdinPipe()
	output, _ := victim.StdoutPipe()
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	address = strings.TrimSpace(line)
	conn, err := pgconn.Connect(t.Context(), address)
	if err != nil {
		t.Fatal(err)
	}
	defer conn.Close(t.Context())

	_ = victim.Process.Kill()
	_ = victim.Wait()

	if err := conn.Exec(t.Context(), "SELECT pg_sleep(60)").Close(); err == nil {
		t.Fatal("the server kept running")
	}
	parsed, _ := url.Parse(address)
	giveUp := time.After(time.Minute)
	for poll := time.Tick(10 * time.Millisecond); ; {
		if _, err := os.Stat(parsed.Query().Get("host")); os.IsNotExist(err) {
			return
		}
		select {
		case <-poll:
		case <-giveUp:
			t.Fatal("the server's folder was left behind")
		}
	}
}
