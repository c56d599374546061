package api

import "time"

// Description is openapi.yaml.
var Description = description

// Operations lists the routes, each as "operation METHOD path".
func (a *API) Operations() (all []string) {
	for _, r := range a.routes() {
		all = append(all, r.operation+" "+r.method+" "+r.path)
	}
	return all
}

// Hurry sets the intervals, and leaves no rest between batches. Call it before Run.
func (a *API) Hurry(patience, others time.Duration) {
	a.pace = pace{patience: patience, beat: others, presence: others, review: others, service: usualPace.service}
}

// BeatEvery sets how often the process says that it is in service. Call it before Run.
func (a *API) BeatEvery(d time.Duration) { a.pace.service = d }

// SocketsOf counts an account's sockets that have said hello.
func (a *API) SocketsOf(account string) int { return len(a.hub.sockets(account)) }

// MaxGroup is how many applications share a transaction.
const MaxGroup = maxGroup

// FillGroups has the next group of applications wait until it is full. Call it before Run.
func (a *API) FillGroups() { a.applications.left = time.Now().Add(time.Hour) }

// FillArrivals is [API.FillGroups] for the reading of sessions.
func (a *API) FillArrivals() { a.arrivals.left = time.Now().Add(time.Hour) }

// Boarding counts the applications that wait for their group to leave.
func (a *API) Boarding() int {
	a.applications.mu.Lock()
	defer a.applications.mu.Unlock()
	if a.applications.boarding == nil {
		return 0
	}
	return len(a.applications.boarding.in)
}
