package plantest

import (
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// reproduction writes out steps that are redacted already.
func reproduction(steps []Step) string {
	var b strings.Builder
	for i, step := range steps {
		fmt.Fprintf(&b, "# step %d\n", i+1)
		if step.ExpectError != nil {
			b.WriteString("# which is expected to fail\n")
		}
		if step.Provider != nil && i > 0 {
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

// redacted is a step that stands alone: its HCL has the provider's block and the variables'
// values. It leaves everything out if the provider has not even given its schemas.
func (step taken) redacted(masks *redact.Masks) Step {
	shown, schemas := step.Step, step.schemas
	shown.Config, shown.Variables, shown.Import, shown.State = "", nil, nil, nil
	if schemas == nil {
		return shown
	}
	if step.ExpectError != nil && masks.Text(step.ExpectError.String()) != step.ExpectError.String() {
		shown.ExpectError = regexp.MustCompile("") // it quotes a secret
	}
	shown.Config = masks.HCL(config.Standalone(step.Config, step.inputs), schemas)
	shown.Import = maps.Clone(step.Import)
	for address, id := range step.Import {
		shown.Import[address] = masks.Text(id)
	}
	shown.State = maps.Clone(step.State)
	for _, address := range slices.Sorted(maps.Keys(step.State)) {
		shown.State[address] = State(masks.State(client.State(step.State[address]), schemaAt(address, schemas)))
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
