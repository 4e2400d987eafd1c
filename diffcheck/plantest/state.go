package plantest

import (
	"encoding/json"
	"fmt"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client/binary"
	"github.com/tfsteady/tfsteady/internal/text"
)

const maxState = 256 << 20

// stateFile is the part of terraform.tfstate that a sweep uses.
type stateFile struct {
	Version   int
	Resources []struct {
		Mode, Type, Provider string
		Instances            []struct {
			SchemaVersion int64 `json:"schema_version"`
			Attributes    json.RawMessage
		}
	}
}

// ReadStates returns one provider's objects in a state file, by type.
func ReadStates(name, executable string) (map[string][]State, error) {
	states := map[string][]State{}
	content, err := text.ReadFile(name, maxState)
	if err != nil {
		return nil, err
	}
	var file stateFile
	if err := json.Unmarshal([]byte(content), &file); err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if file.Version != 4 {
		return nil, fmt.Errorf("%s is no state of version 4, such as terraform state pull prints", name)
	}
	provider, found := binary.ProviderName(executable), 0
	for _, r := range file.Resources {
		if r.Mode != "managed" || !strings.Contains(r.Provider, "/"+provider+`"]`) {
			continue
		}
		for _, instance := range r.Instances {
			found++
			states[r.Type] = append(states[r.Type], State{JSON: string(instance.Attributes), Version: instance.SchemaVersion})
		}
	}
	if found == 0 {
		return nil, fmt.Errorf("%s has no resource of a provider named %q, as the binary is", name, provider)
	}
	return states, nil
}
