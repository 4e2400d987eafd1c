package plantest

import (
	"fmt"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/binary"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/statefile"
)

// State is one object as a state file holds it. Only JSON is needed.
type State struct {
	JSON    string `json:"json"`    // its "attributes"
	Version int64  `json:"version"` // its "schema_version"
	// Private is its "private", decoded from base64.
	Private         string `json:"private,omitempty"`
	Identity        string `json:"identity,omitempty"` // as JSON
	IdentityVersion int64  `json:"identity_version,omitempty"`
	// Sensitive is its "sensitive_attributes", as JSON. No report shows those values.
	Sensitive string `json:"sensitive,omitempty"`
	// Address is where a state file has it, such as "module.a.acme_thing.b[0]".
	Address string `json:"address,omitempty"`
}

// ReadStates returns one provider's objects in a terraform.tfstate, by type. provider is
// its name, such as "acme", or the path of its binary.
func ReadStates(file, provider string) (map[string][]State, error) {
	read, err := statefile.Read(file)
	if err != nil {
		return nil, err
	}
	name := binary.ProviderName(provider)
	states := map[string][]State{}
	for _, r := range read.Resources {
		for _, instance := range r.Instances {
			if r.Mode == "managed" && r.ProviderName(instance) == name {
				states[r.Type] = append(states[r.Type], State(r.State(instance)))
			}
		}
	}
	if len(states) == 0 {
		return nil, fmt.Errorf("%s has no resource of a provider named %q", file, name)
	}
	return states, nil
}
