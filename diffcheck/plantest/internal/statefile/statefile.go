// Package statefile reads and writes the parts of terraform.tfstate that plantest needs.
//
//	file, err := statefile.Read("terraform.tfstate")
//	state := file.Resources[0].State(file.Resources[0].Instances[0])
package statefile

import (
	"cmp"
	"encoding/json"
	"fmt"
	"regexp"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/internal/text"
)

// Version is the only one since Terraform 0.12.
const Version = 4

const maxBytes = 256 << 20

// A File is a whole state.
type File struct {
	Version   int               `json:"version"`
	Serial    int               `json:"serial"`
	Lineage   string            `json:"lineage,omitempty"`
	Outputs   map[string]Output `json:"outputs"`
	Resources []Resource        `json:"resources"`
}

// An Output is a value and its type.
type Output struct {
	Value json.RawMessage `json:"value"`
	Type  json.RawMessage `json:"type"`
}

// A Resource is the objects of one block.
type Resource struct {
	Module    string     `json:"module,omitempty"`
	Mode      string     `json:"mode"`
	Type      string     `json:"type"`
	Name      string     `json:"name"`
	Provider  string     `json:"provider"`
	Instances []Instance `json:"instances"`
}

// An Instance is one object.
type Instance struct {
	Key     json.RawMessage `json:"index_key,omitempty"`
	Deposed string          `json:"deposed,omitempty"`
	// OpenTofu writes the provider here if that has for_each.
	Provider        string          `json:"provider,omitempty"`
	SchemaVersion   int64           `json:"schema_version"`
	Attributes      json.RawMessage `json:"attributes"`
	Sensitive       json.RawMessage `json:"sensitive_attributes,omitempty"`
	Identity        json.RawMessage `json:"identity,omitempty"`
	IdentityVersion int64           `json:"identity_schema_version,omitempty"`
	Private         []byte          `json:"private,omitempty"`
	Dependencies    []string        `json:"dependencies,omitempty"`
}

// Read names the file in its errors.
func Read(name string) (*File, error) {
	content, err := text.ReadFile(name, maxBytes)
	if err != nil {
		return nil, err
	}
	var file File
	if err := json.Unmarshal([]byte(content), &file); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if file.Version != Version {
		return nil, fmt.Errorf("%s is no state of version 4, such as terraform state pull prints", name)
	}
	return &file, nil
}

var providerAddress = regexp.MustCompile(`provider\["[^"]*?([^"/]+)"\](?:\.([\w-]+))?`)

func (r Resource) provider(instance Instance) (name, alias string) {
	if found := providerAddress.FindStringSubmatch(cmp.Or(instance.Provider, r.Provider)); found != nil {
		return found[1], found[2]
	}
	return "", ""
}

// ProviderName is "acme" for provider["example.test/a/acme"].east.
func (r Resource) ProviderName(instance Instance) string {
	name, _ := r.provider(instance)
	return name
}

// ProviderAlias is "east" for that.
func (r Resource) ProviderAlias(instance Instance) string {
	_, alias := r.provider(instance)
	return alias
}

// State returns one of the resource's objects.
func (r Resource) State(instance Instance) client.State {
	address := strings.TrimPrefix(r.Module+"."+r.Type+"."+r.Name, ".")
	if len(instance.Key) > 0 {
		address += "[" + string(instance.Key) + "]"
	}
	return client.State{
		JSON:            string(instance.Attributes),
		Version:         instance.SchemaVersion,
		Private:         string(instance.Private),
		Identity:        unlessEmpty(instance.Identity),
		IdentityVersion: instance.IdentityVersion,
		Sensitive:       unlessEmpty(instance.Sensitive),
		Address:         address,
	}
}

func unlessEmpty(data json.RawMessage) string {
	if value := string(data); value != "null" && value != "[]" {
		return value
	}
	return ""
}
