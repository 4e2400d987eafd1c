package exercise

import (
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"
	"sync"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/statefile"
	"github.com/tfsteady/tfsteady/internal/option"
	"github.com/tfsteady/tfsteady/internal/text"
)

// A journal is a Terraform state with a module for each configuration that has objects.
// docs/formats.md specifies it.
type journal struct {
	name string

	mu      sync.Mutex
	modules map[string]module
	serial  int
}

// A module is the objects of one configuration, each after those that it needs.
type module struct {
	origin  moduleOrigin
	objects []apply.Object
}

type moduleOrigin struct {
	File  string `json:"file"`
	Token string `json:"token"`
	// Providers is the fingerprint of the provider blocks.
	Providers string `json:"providers"`
}

const (
	journalLineage = "tfsteady-journal-1"
	originType     = `["object",{"file":"string","providers":"string","token":"string"}]`
	modulePrefix   = "module."
	private        = 0o600
)

// newJournal claims the file, so that two runs cannot share it. With no name it is a temporary one.
func newJournal(name string) (*journal, error) {
	var file *os.File
	var err error
	if name == "" {
		file, err = os.CreateTemp("", "tfsteady-journal-*.tfstate")
	} else {
		file, err = os.OpenFile(name, os.O_WRONLY|os.O_CREATE|os.O_EXCL, private)
	}
	if errors.Is(err, fs.ErrExist) {
		if _, err := readJournal(name); err != nil {
			return nil, err
		}
		return nil, option.Needs(option.Clean, "", fmt.Errorf("the journal %s exists: another run is at work, or an earlier one has left objects", name))
	}
	if err != nil {
		return nil, option.Invalid(option.Journal, "", err)
	}
	j := &journal{name: file.Name(), modules: map[string]module{}}
	return j, errors.Join(file.Close(), j.write())
}

// put replaces the objects of one configuration.
func (j *journal) put(c *configuration, objects []apply.Object) error {
	j.mu.Lock()
	defer j.mu.Unlock()
	j.modules[c.token] = module{origin: moduleOrigin{File: c.Name, Token: c.token, Providers: c.providers}, objects: objects}
	if len(objects) == 0 {
		delete(j.modules, c.token)
	}
	return j.write()
}

func (j *journal) holds(c *configuration) bool {
	j.mu.Lock()
	defer j.mu.Unlock()
	return len(j.modules[c.token].objects) > 0
}

// close removes a journal that is empty.
func (j *journal) close() error {
	if len(j.modules) > 0 {
		return nil
	}
	if err := os.Remove(j.name); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return option.Invalid(option.Journal, "", err)
	}
	return nil
}

func (j *journal) write() error {
	j.serial++
	file := statefile.File{Version: statefile.Version, Serial: j.serial, Lineage: journalLineage, Outputs: map[string]statefile.Output{}, Resources: []statefile.Resource{}}
	for _, token := range slices.Sorted(maps.Keys(j.modules)) {
		origin, _ := json.Marshal(j.modules[token].origin) // it has only strings
		file.Outputs[token] = statefile.Output{Value: origin, Type: json.RawMessage(originType)}
		for _, object := range j.modules[token].objects {
			file.Resources = withObject(file.Resources, modulePrefix+token, object)
		}
	}
	data, err := json.MarshalIndent(file, "", "  ")
	if err == nil {
		err = text.WriteFile(j.name, string(data)+"\n", private)
	}
	if err != nil {
		return option.Invalid(option.Journal, "", err)
	}
	return nil
}

func withObject(resources []statefile.Resource, module string, object apply.Object) []statefile.Resource {
	state := object.State
	instance := statefile.Instance{
		Key: json.RawMessage(strings.TrimSuffix(strings.TrimPrefix(object.Address.Key, "["), "]")), SchemaVersion: state.Version, Attributes: json.RawMessage(state.JSON),
		Identity: json.RawMessage(state.Identity), IdentityVersion: state.IdentityVersion, Private: []byte(state.Private),
	}
	for _, needed := range object.Needs {
		instance.Dependencies = append(instance.Dependencies, module+"."+needed)
	}
	for i, r := range resources {
		if r.Module == module && r.Type == object.Address.Type && r.Name == object.Address.Name {
			resources[i].Instances = append(r.Instances, instance)
			return resources
		}
	}
	name, _, _ := strings.Cut(object.Address.Type, "_")
	provider := fmt.Sprintf("provider[%q]%s", "hashicorp/"+name, strings.TrimPrefix(object.Provider, config.DefaultProvider))
	return append(resources, statefile.Resource{
		Module: module, Mode: "managed", Type: object.Address.Type, Name: object.Address.Name, Provider: provider, Instances: []statefile.Instance{instance},
	})
}

// readJournal refuses any other state, since cleaning that would destroy somebody's objects.
func readJournal(name string) (*journal, error) {
	j := &journal{name: name, modules: map[string]module{}}
	file, err := statefile.Read(name)
	if err == nil && file.Lineage != journalLineage {
		err = errors.New("no exercise has written it")
	}
	if err == nil {
		err = j.take(file)
	}
	if err != nil {
		return nil, option.Invalid(option.Journal, "", fmt.Errorf("%s is damaged or no journal, and is kept: %w", name, err))
	}
	return j, nil
}

func (j *journal) take(file *statefile.File) error {
	j.serial = file.Serial
	for _, r := range file.Resources {
		token := strings.TrimPrefix(r.Module, modulePrefix)
		m := j.modules[token]
		if err := json.Unmarshal(file.Outputs[token].Value, &m.origin); err != nil || m.origin.Token != token {
			return fmt.Errorf("it does not say where %s comes from", r.Module)
		}
		for _, instance := range r.Instances {
			object, err := objectOf(r, instance)
			if err != nil {
				return err
			}
			m.objects = append(m.objects, object)
		}
		j.modules[token] = m
	}
	return nil
}

func objectOf(r statefile.Resource, instance statefile.Instance) (apply.Object, error) {
	object := apply.Object{Provider: strings.TrimSuffix(config.DefaultProvider+"."+r.ProviderAlias(instance), "."), State: r.State(instance)}
	for _, needed := range instance.Dependencies {
		object.Needs = append(object.Needs, strings.TrimPrefix(needed, r.Module+"."))
	}
	var err error
	object.Address, err = config.ParseAddress(strings.TrimPrefix(object.State.Address, r.Module+"."))
	return object, errors.Join(err, object.State.Check())
}
