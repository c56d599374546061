package link_test

import (
	"bytes"
	"encoding/json"
	"os"
	"reflect"
	"testing"

	"dlmp/authsite/link"
)

// A site and its game servers are upgraded one by one, so each must go on reading what version 1 sends. The key in the file is for tests only.
func TestEveryMessageOfVersion1IsStillReadAndWritten(t *testing.T) {
	data, err := os.ReadFile("testdata/version1.jsonl")
	if err != nil {
		t.Fatal(err)
	}
	var all link.Message
	for line := range bytes.Lines(data) {
		var m link.Message
		for _, into := range []*link.Message{&m, &all} {
			if err := json.Unmarshal(line, into); err != nil {
				t.Fatalf("%s: %v", line, err)
			}
		}
		// A member that is added later must be left out when it is empty.
		if again, err := json.Marshal(m); err != nil || !bytes.Equal(again, bytes.TrimSpace(line)) {
			t.Errorf("%s is written as %s (%v)", line, again, err)
		}
	}
	for field, value := range reflect.ValueOf(all).Fields() {
		if value.IsZero() {
			t.Fatalf("no vector for %s", field.Name)
		}
	}
	if refusal := all.Hello.Check(*all.Challenge); refusal != nil {
		t.Errorf("the recorded hello: %v", refusal)
	}
	if got, want := all.Rulings[0].Standing.Digest(), all.Roster.Players[0].Standing; got != want {
		t.Errorf("a standing's digest is %s, recorded %s", got, want)
	}
}
