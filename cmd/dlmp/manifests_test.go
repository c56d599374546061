package main

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"

	"go.yaml.in/yaml/v4"

	"dlmp/cmd/app/config"
	"dlmp/gameserver/testtool"
)

const (
	deployFolder = "../../docs/deploy"
	// workDir is the image's.
	workDir          = "/srv/dlmp"
	controlNamespace = "dlmp-control"
	serviceAccount   = "/var/run/secrets/kubernetes.io/serviceaccount"
)

type (
	// object has the fields that the tests read, of every kind.
	object struct {
		Kind             string
		Metadata         metadata
		Data, StringData map[string]string
		Rules            []struct{ APIGroups, Resources, Verbs []string }
		RoleRef          struct{ Kind, Name string }
		Subjects         []metadata
		Spec             json.RawMessage
	}
	metadata struct {
		Name, Namespace     string
		Labels, Annotations map[string]string
	}
	podTemplate struct {
		Metadata metadata
		Spec     struct {
			ServiceAccountName                               string
			AutomountServiceAccountToken, EnableServiceLinks *bool
			SecurityContext                                  security
			Containers                                       []container
			Volumes                                          []volume
		}
	}
	container struct {
		Image string
		Args  []string
		Env   []struct {
			Name, Value string
			ValueFrom   struct{ ConfigMapKeyRef, SecretKeyRef *struct{ Name, Key string } }
		}
		EnvFrom []struct{ ConfigMapRef struct{ Name string } }
		Ports   []struct {
			Name          string
			ContainerPort int
		}
		VolumeMounts                                []struct{ Name, MountPath, SubPath string }
		SecurityContext                             security
		StartupProbe, LivenessProbe, ReadinessProbe struct{ HTTPGet struct{ Path, Port string } }
	}
	security struct {
		RunAsNonRoot, ReadOnlyRootFilesystem bool
		AllowPrivilegeEscalation             *bool
		Capabilities                         struct{ Drop []string }
		SeccompProfile                       struct{ Type string }
	}
	volume struct {
		Name      string
		ConfigMap *struct{ Name string }
		Secret    *struct{ SecretName string }
		EmptyDir  *struct{}
	}
	fleetSpec struct {
		Template struct {
			Spec struct {
				Ports []struct {
					Name, PortPolicy, Protocol string
					ContainerPort, HostPort    int
				}
				Template podTemplate
			}
		}
	}
)

// manifests are what Kustomize makes of one folder.
type manifests struct {
	t       *testing.T
	objects []object
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func render(t *testing.T, folder string) manifests {
	t.Helper()
	program, err := exec.LookPath(cmp.Or(os.Getenv("KUSTOMIZE"), "kustomize"))
	if err != nil {
		testtool.Missing(t, "this test needs kustomize, 5 or later: put it on PATH, or its path in KUSTOMIZE")
	}
	var warnings bytes.Buffer
	cmd := exec.Command(program, "build", filepath.Join(deployFolder, folder))
	cmd.Stderr = &warnings
	text, err := cmd.Output()
	if err != nil || warnings.Len() > 0 {
		t.Fatalf("kustomize build %s: %v\n%s", folder, err, &warnings)
	}
	m := manifests{t: t}
	for documents := yaml.NewDecoder(bytes.NewReader(text)); ; {
		var tree any
		err := documents.Decode(&tree)
		if errors.Is(err, io.EOF) {
			return m
		}
		must(t, err)
		document, err := json.Marshal(tree)
		must(t, err)
		m.objects = append(m.objects, decode[object](t, document))
	}
}

func decode[T any](t *testing.T, document []byte) (value T) {
	t.Helper()
	must(t, json.Unmarshal(document, &value))
	return value
}

func (m manifests) all(kinds ...string) []object {
	return slices.DeleteFunc(slices.Clone(m.objects), func(o object) bool { return !slices.Contains(kinds, o.Kind) })
}

func (m manifests) get(kind, namespace, name string) object {
	m.t.Helper()
	i := slices.IndexFunc(m.objects, func(o object) bool {
		return o.Kind == kind && o.Metadata.Namespace == namespace && o.Metadata.Name == name
	})
	if i < 0 {
		m.t.Fatalf("there is no %s %s/%s", kind, namespace, name)
	}
	return m.objects[i]
}

// pod is a workload's one container, with its files beneath root.
type pod struct {
	podTemplate
	container
	root    string
	environ []string
	config  config.Config
	// writable are the folders that it may change.
	writable []string
}

// secrets gives the contents of one that the operator makes.
type secrets func(name string) map[string]string

// pod does a kubelet's part for a Deployment or a Fleet, and loads the configuration as dlmp will.
func (m manifests) pod(workload object, secret secrets) pod {
	t := m.t
	t.Helper()
	p := pod{podTemplate: decode[struct{ Template podTemplate }](t, workload.Spec).Template, root: t.TempDir()}
	if workload.Kind == "Fleet" {
		p.podTemplate = decode[fleetSpec](t, workload.Spec).Template.Spec.Template
	}
	if len(p.Spec.Containers) != 1 {
		t.Fatalf("%s has %d containers", workload.Metadata.Name, len(p.Spec.Containers))
	}
	p.container = p.Spec.Containers[0]
	configMap := func(name string) map[string]string { return m.get("ConfigMap", workload.Metadata.Namespace, name).Data }
	for _, from := range p.EnvFrom {
		for name, value := range configMap(from.ConfigMapRef.Name) {
			p.environ = append(p.environ, name+"="+value)
		}
	}
	for _, v := range p.Env {
		if ref := v.ValueFrom.ConfigMapKeyRef; ref != nil {
			v.Value = configMap(ref.Name)[ref.Key]
		} else if ref := v.ValueFrom.SecretKeyRef; ref != nil {
			v.Value = secret(ref.Name)[ref.Key]
		}
		if p.environ = append(p.environ, v.Name+"="+v.Value); v.Value == "" {
			t.Errorf("%s of %s has no value", v.Name, workload.Metadata.Name)
		}
	}
	p.mount(t, workDir, "", nil)
	for _, mount := range p.VolumeMounts {
		switch v := p.Spec.Volumes[slices.IndexFunc(p.Spec.Volumes, func(v volume) bool { return v.Name == mount.Name })]; {
		case v.ConfigMap != nil:
			p.mount(t, mount.MountPath, mount.SubPath, configMap(v.ConfigMap.Name))
		case v.Secret != nil:
			p.mount(t, mount.MountPath, mount.SubPath, secret(v.Secret.SecretName))
		case v.EmptyDir != nil:
			p.mount(t, mount.MountPath, "", nil)
			p.writable = append(p.writable, p.root+mount.MountPath)
		default:
			t.Errorf("the volume %s of %s ties it to a node or a provider", v.Name, workload.Metadata.Name)
		}
	}
	var err error
	p.config, err = config.Load(p.root+workDir, p.environ)
	must(t, err)
	return p
}

func (p pod) mount(t *testing.T, path, only string, files map[string]string) {
	if only != "" {
		path, files = filepath.Dir(path), map[string]string{filepath.Base(path): files[only]}
	}
	must(t, os.MkdirAll(p.root+path, 0o700))
	for name, text := range files {
		must(t, os.WriteFile(filepath.Join(p.root, path, name), []byte(text), 0o600))
	}
}

// rights lists what a service account may do, each as "namespace group resource verb".
func (m manifests) rights(namespace, account string) (rights []string) {
	for _, binding := range m.all("RoleBinding") {
		if !slices.ContainsFunc(binding.Subjects, func(s metadata) bool { return s.Namespace == namespace && s.Name == account }) {
			continue
		}
		for _, rule := range m.get(binding.RoleRef.Kind, binding.Metadata.Namespace, binding.RoleRef.Name).Rules {
			for _, group := range rule.APIGroups {
				for _, resource := range rule.Resources {
					for _, verb := range rule.Verbs {
						rights = append(rights, binding.Metadata.Namespace+" "+group+" "+resource+" "+verb)
					}
				}
			}
		}
	}
	return rights
}
