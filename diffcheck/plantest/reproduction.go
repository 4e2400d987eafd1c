package plantest

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// reproduction writes out steps that are redacted already.
func reproduction(steps []Step) string {
	var b strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&b, "# step %d\n", i+1)
		if step.Provider != nil {
			b.WriteString("# with another version of the provider\n")
		}
		if step.Before != nil {
			b.WriteString("# after its Before function\n")
		}
		for _, address := range slices.Sorted(maps.Keys(step.Import)) {
			fmt.Fprintf(&b, "# importing %s from %q\n", address, step.Import[address])
		}
		for _, address := range slices.Sorted(maps.Keys(step.State)) {
			fmt.Fprintf(&b, "# starting from a given state of %s\n", address)
		}
		b.WriteString(strings.TrimSpace(step.Config) + "\n")
	}
	return strings.TrimSpace(b.String())
}

// redactedStep leaves everything out if the provider has not even given its schemas.
func redactedStep(step Step, schemas *tfschema.Provider, masks *redact.Masks) Step {
	shown := step
	shown.Config, shown.Import, shown.State = "", nil, nil
	if schemas == nil {
		return shown
	}
	shown.Config = masks.HCL(step.Config, schemas)
	shown.Import = maps.Clone(step.Import)
	for address, id := range step.Import {
		shown.Import[address] = masks.Text(id)
	}
	shown.State = maps.Clone(step.State)
	for _, address := range slices.Sorted(maps.Keys(step.State)) {
		state := step.State[address]
		shown.State[address] = State{JSON: masks.State(state.JSON, schemaAt(address, schemas)), Version: state.Version}
	}
	return shown
}

// schemaAt is nil for an address that the step has refused.
func schemaAt(text string, schemas *tfschema.Provider) *tfschema.Schema {
	address, err := config.ParseAddress(text)
	lazy := config.SchemaOf(schemas, address)
	if err != nil || lazy == nil {
		return nil
	}
	schema, _ := lazy() // it is nil beside an error
	return schema
}
