package localcluster

import (
	"cmp"
	"encoding/json"
	"fmt"
	"mime"
	"net/http"
	"slices"
	"strings"
	"time"
)

const nodeName = "local"

// allocation is a request. As in Agones, unknown fields are ignored, and so are its name and ?dryRun.
type allocation struct {
	Metadata struct{ Name string }
	Spec     struct {
		Selectors  []selector
		Scheduling string
		Metadata   struct {
			Labels      map[string]string `json:"labels,omitempty"`
			Annotations map[string]string `json:"annotations,omitempty"`
		}
	}
}

type selector struct {
	MatchLabels      map[string]string `json:"matchLabels,omitempty"`
	MatchExpressions []requirement     `json:"matchExpressions,omitempty"`
	GameServerState  State             `json:"gameServerState"`
}

func (s selector) requirements() []requirement {
	all := slices.Clone(s.MatchExpressions)
	for key, value := range s.MatchLabels {
		all = append(all, requirement{key, "In", []string{value}})
	}
	return all
}

// check fills in the defaults, and returns what is invalid.
func (a *allocation) check() []cause {
	spec := &a.Spec
	causes := slices.Concat(labelFaults("spec.metadata.labels", spec.Metadata.Labels), annotationFaults("spec.metadata.annotations", spec.Metadata.Annotations))
	if spec.Scheduling = cmp.Or(spec.Scheduling, "Packed"); spec.Scheduling != "Packed" && spec.Scheduling != "Distributed" {
		causes = append(causes, invalid("spec.scheduling", spec.Scheduling, "must be Packed or Distributed"))
	}
	if len(spec.Selectors) == 0 { // which takes any Ready server of any fleet
		spec.Selectors = []selector{{}}
	}
	for i := range spec.Selectors {
		s, field := &spec.Selectors[i], fmt.Sprintf("spec.selectors[%d]", i)
		if s.GameServerState = cmp.Or(s.GameServerState, Ready); s.GameServerState != Ready && s.GameServerState != Allocated {
			causes = append(causes, invalid(field+".gameServerState", string(s.GameServerState), "must be Ready or Allocated"))
		}
		for _, r := range s.requirements() {
			if !r.valid() {
				causes = append(causes, invalid(field, r.Key, "is no valid requirement"))
			}
		}
	}
	return causes
}

func (c *Cluster) serveAllocation(w http.ResponseWriter, r *http.Request) {
	var a allocation
	if kind, _, _ := mime.ParseMediaType(r.Header.Get("Content-Type")); kind != "application/json" {
		http.Error(w, "no serializer for the content type", http.StatusInternalServerError)
		return
	}
	if err := json.NewDecoder(http.MaxBytesReader(w, r.Body, maxBody)).Decode(&a); err != nil {
		http.Error(w, "the body cannot be decoded: "+err.Error(), http.StatusInternalServerError)
		return
	}
	if causes := a.check(); len(causes) > 0 {
		var reasons []string
		for _, c := range causes {
			reasons = append(reasons, c.Field+": "+c.Message)
		}
		writeStatus(w, http.StatusUnprocessableEntity, "Invalid", fmt.Sprintf("GameServerAllocation.allocation.agones.dev %q is invalid: %s", a.Metadata.Name, strings.Join(reasons, ", ")),
			object{"name": a.Metadata.Name, "group": "allocation.agones.dev", "kind": "GameServerAllocation", "causes": causes})
		return
	}
	fault := c.nextFault()
	if !c.wait(fault) { // for which the caller's hanging up is no reason to stop
		hangUp()
	}
	status, name := object{"state": "UnAllocated", "gameServerName": "", "source": ""}, a.Metadata.Name
	switch fault.Outcome {
	case Unavailable:
		http.Error(w, "error trying to reach service: connection refused", http.StatusServiceUnavailable)
		return
	case Contention:
		status["state"] = "Contention"
	case NoCapacity:
	default:
		if s, ok := c.take(&a, fault.Outcome == Raced); ok {
			name, status = s.Name, object{
				"state": Allocated, "gameServerName": s.Name, "ports": s.ports(), "address": loopback, "addresses": addresses(), "nodeName": nodeName,
				"source": "local", "metadata": object{"labels": s.Labels, "annotations": s.Annotations},
			}
		}
	}
	if fault.After != nil {
		fault.After()
	}
	switch fault.Outcome {
	case LostReply:
		hangUp()
	case Broken:
		http.Error(w, "could not update the GameServer", http.StatusInternalServerError)
	default:
		writeJSON(w, http.StatusCreated, object{
			"kind": "GameServerAllocation", "apiVersion": "allocation.agones.dev/v1", "status": status,
			"metadata": object{"name": name, "namespace": Namespace, "creationTimestamp": timestamp(time.Now())},
			"spec":     object{"selectors": a.Spec.Selectors, "scheduling": a.Spec.Scheduling, "metadata": a.Spec.Metadata},
		})
	}
}

// take allocates the oldest server that the first selector with any fits. The state and the metadata are one change.
func (c *Cluster) take(a *allocation, raced bool) (Server, bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.faults.noCapacity {
		return Server{}, false
	}
	for _, wanted := range a.Spec.Selectors {
		for _, s := range c.servers {
			if s.Deleting || s.State != wanted.GameServerState || (raced && s.State == Allocated) || !meets(s.Labels, wanted.requirements()) {
				continue
			}
			s.Labels, s.Annotations = merged(s.Labels, a.Spec.Metadata.Labels), merged(s.Annotations, a.Spec.Metadata.Annotations)
			s.Annotations["agones.dev/last-allocated"] = time.Now().UTC().Format(time.RFC3339Nano)
			s.used, *c.fleets[s.Fleet] = true, fleet{}
			s.become(Allocated)
			return s.snapshot(), true
		}
	}
	return Server{}, false
}
