package redistest_test

import (
	"bufio"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/redis/go-redis/v9"

	"dlmp/authsite/matchmaking/redistest"
)

func TestTheServerGoesWhenTheTestBinaryIsKilled(t *testing.T) {
	if server := redistest.New(t); os.Getenv("REDISTEST_VICTIM") != "" {
		fmt.Println(server.URL)
		_, _ = io.Copy(io.Discard, os.Stdin)
		return
	}
	victim := exec.CommandContext(t.Context(), os.Args[0], "-test.run=^"+t.Name()+"$")
	victim.Env = append(os.Environ(), "REDISTEST_VICTIM=1")
	_, _ = victim.StdinPipe()
	output, _ := victim.StdoutPipe()
	if err := victim.Start(); err != nil {
		t.Fatal(err)
	}
	line, _ := bufio.NewReader(output).ReadString('\n')
	socket := strings.TrimPrefix(strings.TrimSpace(line), "unix://")
	client := redis.NewClient(&redis.Options{Network: "unix", Addr: socket, MaxRetries: -1})
	defer client.Close()
	if err := client.Ping(t.Context()).Err(); err != nil {
		t.Fatal(err)
	}

	_ = victim.Process.Kill()
	_ = victim.Wait()

	giveUp := time.After(time.Minute)
	for poll := time.Tick(5 * time.Millisecond); ; {
		if _, err := os.Stat(filepath.Dir(socket)); os.IsNotExist(err) {
			break
		}
		select {
		case <-poll:
		case <-giveUp:
			t.Fatal("the server's folder was left behind")
		}
	}
	if client.Ping(t.Context()).Err() == nil {
		t.Error("the server still answers on its open connection")
	}
}
