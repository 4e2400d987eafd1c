package sweep

import (
	"regexp"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/change"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/faults"
)

// Every variation starts the provider twice more.
const maxVariations = 6

// variations gives each optional map of strings in the provider's block one more entry, as
// default_tags.tags is the usual place for an unknown there.
func variations(b *survey.Block) (all []*survey.Block) {
	if b.Name == "" {
		return nil
	}
	root, _ := draft.Root(b.Schema.Block)
	written := draft.FromValue(root, b.AtApply, nil)
	for _, slot := range root.Slots() {
		if !slot.IsStringMap() || slot.Required || len(all) == maxVariations {
			continue
		}
		with := withHolders(written, slot)
		if with == nil || !with.Sound() {
			continue
		}
		entry := slot.Place().To("default_key")
		known := with.With(entry, &draft.Draft{Shape: slot.Elem, Leaf: cty.StringVal("default-1")})
		unknown := known.UnknownAt(entry)
		all = append(all, &survey.Block{
			Text:      strings.TrimSpace(unknown.HCL("provider", b.Name)),
			KnownText: strings.TrimSpace(known.HCL("provider", b.Name)),
			AtPlan:    unknown.AtPlan().Value(),
			AtApply:   unknown.AtApply().Value(),
			Secrets:   b.Secrets,
			Varied:    "provider." + slot.Path(),
		})
	}
	return all
}

// crashedOn reports that Configure has panicked on a variation.
func crashedOn(b *survey.Block, crash *client.Crash, schemas *tfschema.Provider) survey.Finding {
	secrets := b.Secrets.Clone()
	f := survey.Finding{Finding: secrets.Finding(change.Crashed(crash)), Trigger: faults.Unknown(b.Varied)}
	f.Address = config.DefaultProvider
	f.Case.Steps = []survey.Step{{Config: b.Text}}
	f.Shown.Steps = []survey.Step{{Config: secrets.Masks().HCL(b.Text, schemas)}}
	return f
}

var aboutDefaults = regexp.MustCompile(`default|label|annotation|^tag`)

// withHolders adds slot, empty, and the blocks around it. It returns nil where a new block
// might switch something on, as assume_role would for assume_role.tags.
func withHolders(d *draft.Draft, slot *draft.Shape) *draft.Draft {
	if slot.Parent == nil || d.At(slot.Place()) != nil {
		return d
	}
	if len(slot.Members) > 1 && !aboutDefaults.MatchString(slot.Named().Name) {
		return nil
	}
	return withHolders(d, slot.Parent).With(slot.Place(), &draft.Draft{Shape: slot})
}
