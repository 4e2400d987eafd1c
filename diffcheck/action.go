package diffcheck

import "github.com/tfsteady/tfsteady/internal/tfmsg"

// Action is what a plan does to a resource, under Terraform's name for it.
type Action string

// The actions. DeleteThenCreate and CreateThenDelete are the two replacements.
const (
	NoOp             Action = "NoOp"
	Create           Action = "Create"
	Read             Action = "Read"
	Update           Action = "Update"
	DeleteThenCreate Action = "DeleteThenCreate"
	CreateThenDelete Action = "CreateThenDelete"
	Delete           Action = "Delete"
)

func (a Action) replaces() bool { return a == DeleteThenCreate || a == CreateThenDelete }

// Actions compares the planned action with the one planned again during apply.
// An Update may become a NoOp, and a replacement is seen again as a Create.
func Actions(planned, final Action) []Finding {
	f := Finding{Check: CheckFinalPlan, Message: tfmsg.ProviderChangedAction.Text(string(planned), string(final))}
	switch {
	case planned == final, planned == Update && final == NoOp, planned.replaces() && final == Create:
		return nil
	case planned.replaces() && final.replaces():
		f.Message = tfmsg.ActionChanged.Text(string(planned), string(final))
		f.Fault = FaultTerraform
	case planned == Update && final.replaces():
		f.because(CauseReplacementChanged)
	}
	return []Finding{f}
}
