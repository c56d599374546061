package main

import (
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"

	"dlmp/authsite/matchmaking/api"
)

func read(t *testing.T, path string) string {
	text, err := os.ReadFile(filepath.Join(deployFolder, path))
	must(t, err)
	return string(text)
}

// expect reports each claim that does not hold.
func expect(t *testing.T, subject string, claims map[string]bool) {
	t.Helper()
	for _, claim := range slices.Sorted(maps.Keys(claims)) {
		if !claims[claim] {
			t.Errorf("%s: it is not so that %s", subject, claim)
		}
	}
}

func off(setting *bool) bool { return setting != nil && !*setting }

// listener returns the setting for the listener at a named port.
func (p pod) listener(port string) string {
	for _, named := range p.Ports {
		for variable, address := range map[string]string{"DLMP_WEB_LISTEN": p.config.Web.Listen, "DLMP_METRICS_LISTEN": p.config.Metrics.Listen} {
			if named.Name == port && address == ":"+strconv.Itoa(named.ContainerPort) {
				return variable
			}
		}
	}
	return ""
}

// placeholders stand for the secrets that the README tells the operator to make.
func placeholders(t *testing.T) secrets {
	readme := read(t, "README.md")
	return func(name string) map[string]string {
		if !strings.Contains(readme, "`"+name+"`") {
			t.Errorf("the README does not name the secret %s", name)
		}
		return map[string]string{"postgres_url": "postgres://localhost/dlmp", "redis_url": "redis://localhost"}
	}
}

func TestTheManifestsConfigureThisProgramWithLeastPrivilege(t *testing.T) {
	t.Parallel()
	agreed := map[string]string{} // each set of settings, with a workload that has it
	for folder, workloads := range map[string]int{"base": 6, "overlays/eu": 6, "overlays/na": 1} {
		m := render(t, folder)
		expect(t, folder, map[string]bool{
			"it has all its workloads":       len(m.all("Deployment", "Fleet")) == workloads,
			"it grants nothing cluster-wide": len(m.all("ClusterRole", "ClusterRoleBinding")) == 0,
			"no secret is written in it":     !slices.ContainsFunc(m.all("Secret"), func(o object) bool { return len(o.Data)+len(o.StringData) > 0 }),
		})
		for _, workload := range m.all("Deployment", "Fleet") {
			p, subject := m.pod(workload, placeholders(t)), folder+" "+workload.Metadata.Name
			m.get("Namespace", "", workload.Metadata.Namespace)
			own, shared := p.SecurityContext, p.Spec.SecurityContext
			expect(t, subject, map[string]bool{
				"it runs as no root":                  own.RunAsNonRoot || shared.RunAsNonRoot,
				"it cannot gain privileges":           off(own.AllowPrivilegeEscalation) && slices.Equal(own.Capabilities.Drop, []string{"ALL"}),
				"it is confined":                      own.ReadOnlyRootFilesystem && shared.SeccompProfile.Type == "RuntimeDefault",
				"no service becomes a DLMP_ variable": off(p.Spec.EnableServiceLinks),
				// Agones gives a match server's sidecar an account, and hides its token from the game.
				"it has a token only if it has rights": workload.Kind == "Fleet" && p.Spec.ServiceAccountName == "" ||
					off(p.Spec.AutomountServiceAccountToken) == (m.rights(workload.Metadata.Namespace, p.Spec.ServiceAccountName) == nil),
			})
			if folder != "base" {
				agreed[fmt.Sprint(p.Image, " ", p.config.Site.URL+p.config.Web.PublicURL, " ", p.config.Matchmaking.APIURL)] = subject
			}
			if workload.Kind == "Fleet" {
				checkFleet(t, subject, m, workload, p)
			}
		}
	}
	if len(agreed) != 1 || strings.Contains(fmt.Sprint(agreed), ".invalid") {
		t.Errorf("the overlays must give every Pod the same image and origins, but have %v", agreed)
	}
}

// checkFleet has the rules of Agones' webhooks and sidecar, which no schema checks.
func checkFleet(t *testing.T, subject string, m manifests, fleet object, p pod) {
	ports := decode[fleetSpec](t, fleet.Spec).Template.Spec.Ports
	scaler := decode[struct {
		FleetName string
		Policy    struct {
			Type   string
			Buffer struct{ BufferSize, MinReplicas, MaxReplicas int }
		}
	}](t, m.get("FleetAutoscaler", fleet.Metadata.Namespace, fleet.Metadata.Name).Spec)
	port, buffer := ports[0], scaler.Policy.Buffer
	expect(t, subject, map[string]bool{
		"its one port is the one that the server looks for": len(ports) == 1 && port.Name == p.config.Match.PortName && port.Protocol == "TCPUDP",
		"that is dynamic, with no host port":                port.PortPolicy == "Dynamic" && port.HostPort == 0,
		"the server listens there for TCP and UDP":          p.config.Web.Listen == ":"+strconv.Itoa(port.ContainerPort) && p.config.Game.UDPListen == "",
		"the sidecar does not":                              !slices.Contains([]int{8080, 9357, 9358}, port.ContainerPort) && p.config.Metrics.Listen == "",
		"the server can reach no store":                     p.config.Site.PostgresURL+p.config.Matchmaking.RedisURL == "",
		"the autoscaler keeps a buffer for this fleet":      scaler.FleetName == fleet.Metadata.Name && scaler.Policy.Type == "Buffer",
		"the buffer is within the maximum":                  0 < buffer.BufferSize && buffer.BufferSize <= buffer.MaxReplicas,
		"the minimum is 0, or from buffer to maximum":       buffer.MinReplicas == 0 || buffer.BufferSize <= buffer.MinReplicas && buffer.MinReplicas <= buffer.MaxReplicas,
	})
}

func TestTheIngressLeadsToTheSiteAndTheAPI(t *testing.T) {
	t.Parallel()
	m := render(t, "overlays/eu")
	rule := decode[struct {
		Rules []struct {
			Host string
			HTTP struct {
				Paths []struct {
					Path    string
					Backend struct {
						Service struct {
							Name string
							Port struct{ Name string }
						}
					}
				}
			}
		}
	}](t, m.get("Ingress", controlNamespace, "dlmp").Spec).Rules[0]
	reached := map[string]string{}
	for _, path := range rule.HTTP.Paths {
		backend := path.Backend.Service
		service := decode[struct {
			Selector map[string]string
			Ports    []struct{ Name, TargetPort string }
		}](t, m.get("Service", controlNamespace, backend.Name).Spec)
		for _, workload := range m.all("Deployment") {
			p := m.pod(workload, placeholders(t))
			labels := maps.Clone(p.Metadata.Labels)
			if maps.Copy(labels, service.Selector); maps.Equal(labels, p.Metadata.Labels) {
				reached[path.Path] += strings.Join(p.Args, " ")
				expect(t, backend.Name, map[string]bool{
					"its port is the web listener's": service.Ports[0].Name == backend.Port.Name && p.listener(service.Ports[0].TargetPort) == "DLMP_WEB_LISTEN",
					"it is at the ingress's host":    p.config.Matchmaking.APIURL == "https://"+rule.Host,
					"it trusts a proxy":              len(p.config.Web.TrustedProxies) > 0,
				})
			}
		}
	}
	if want := map[string]string{"/": "site", api.Prefix: "match api"}; !maps.Equal(reached, want) {
		t.Errorf("the paths reach %v, want %v", reached, want)
	}
}

func TestTheImageIsBuiltWithThisGoFromAllTheSource(t *testing.T) {
	dockerfile, ignored := read(t, "Dockerfile"), read(t, "Dockerfile.dockerignore")
	version := regexp.MustCompile(`(?m)^go (\d+\.\d+)`).FindStringSubmatch(read(t, "../../go.mod"))[1]
	expect(t, "the Dockerfile", map[string]bool{
		"it has go.mod's version":          strings.Contains(dockerfile, "FROM golang:"+version+" "),
		"it works where the Pods mount to": strings.Contains(dockerfile, "\nWORKDIR "+workDir+"\n"),
		"it writes the notices":            strings.Contains(dockerfile, "./cmd/dist -notices -out bin\n"),
		"it holds them and the licence":    strings.Contains(dockerfile, " /src/LICENSE /src/bin/THIRD-PARTY-NOTICES.txt ") && strings.Contains(ignored, "\n!LICENSE\n"),
	})
	sources, err := filepath.Glob("../../*/*.go")
	must(t, err)
	for _, source := range append(sources, "../../cmd/dlmp") {
		if folder := filepath.Base(filepath.Dir(source)); !strings.Contains(ignored, "\n!"+folder+"\n") {
			t.Fatalf("Dockerfile.dockerignore keeps %s from the builder", folder)
		}
	}
}
