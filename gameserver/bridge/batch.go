package bridge

import (
	"crypto/sha256"
	"fmt"
	"strings"
	"sync"

	"dlmp/gameserver/protocol"
)

// batchSize is how many renders are handed off together. Handing off costs more than a small render,
// but no viewer in a batch is shown anything until all of it is done.
const batchSize = 64

// A round is the renders of one view that one [Bridge.Flush] starts. Those with equal states are made once.
type round struct {
	view *View
	jobs []job

	mu    sync.Mutex
	first map[digest]*job // by state
}

// A job is the render of one opening. Off the step, open and results are not touched.
type job struct {
	open    *Open
	results []*protocol.ViewResult
	state   map[string]any

	once sync.Once
	rendering
}

// A rendering is what came of a state.
type rendering struct {
	content string
	digest  digest // of the content
	err     error
}

// run renders some of the round's jobs, off the step's goroutine. Several calls may run at once.
func (r *round) run(batch []job) {
	scratch := make([]byte, 0, 512)
	for i := range batch {
		j := &batch[i]
		maker := j
		if len(r.jobs) > 1 {
			var comparable bool
			if scratch, comparable = appendValue(scratch[:0], j.state); comparable {
				maker = r.claim(sha256.Sum256(scratch), j)
			}
		}
		maker.once.Do(func() {
			maker.content, maker.err = r.render(maker.state)
			scratch = append(scratch[:0], maker.content...)
			maker.digest = sha256.Sum256(scratch)
		})
		if maker != j {
			j.rendering = maker.rendering
		}
	}
}

// claim returns the first job that came with a state.
func (r *round) claim(state digest, j *job) *job {
	r.mu.Lock()
	defer r.mu.Unlock()
	if earlier := r.first[state]; earlier != nil {
		return earlier
	}
	if r.first == nil {
		r.first = make(map[digest]*job, min(len(r.jobs), batchSize))
	}
	r.first[state] = j
	return j
}

func (r *round) render(state map[string]any) (string, error) {
	content, err := r.view.Render(state)
	content = strings.ToValidUTF8(content, "\ufffd")
	if err == nil && len(content) > protocol.MaxViewContent {
		err = fmt.Errorf("the content is over the limit of %d KiB", protocol.MaxViewContent>>10)
	}
	return content, err
}
