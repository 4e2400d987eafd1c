package story

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/zclconf/go-cty/cty"
	ctyjson "github.com/zclconf/go-cty/cty/json"
	"github.com/zclconf/go-cty/cty/msgpack"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/convert"
)

// InProcess tells the story through plantest.
func (s Story) InProcess(ctx context.Context) error {
	teller := &teller{story: s, server: s.Server}
	// A failure ends a run of plantest. A CLI would go on from the state that the
	// failed apply left, so the next run starts from that.
	for teller.done < len(s.Steps) {
		if err := teller.runUntilFailure(ctx); err != nil {
			return err
		}
	}
	return nil
}

type teller struct {
	story    Story
	server   Server
	done     int    // steps
	applied  string // the state after the last apply, as JSON
	private  string
	warnings string // of the last apply
}

func (t *teller) runUntilFailure(ctx context.Context) error {
	var wrong error
	var steps []plantest.Step
	server := t.server
	for _, step := range t.story.Steps[t.done:] {
		if step.Server != nil {
			server = step.Server
		}
		if len(steps) > 0 && step.Import != "" {
			break // it needs an empty state
		}
		current := server
		converted := t.convert(step, current, func(o Outcome) error {
			wrong = step.judge(t.done, o)
			t.done, t.server = t.done+1, current
			return wrong
		})
		if len(steps) == 0 && step.State == "" && step.Import == "" && t.applied != "" {
			converted.State = map[string]plantest.State{Address: {JSON: t.applied, Private: t.private}}
		}
		steps = append(steps, converted)
	}
	end := t.done + len(steps)
	report, err := plantest.Run(ctx, plantest.Provider{}, steps...)
	if wrong != nil {
		return wrong
	}
	err = errors.Join(err, failures(report))
	if t.done == end {
		return err
	}
	if step := t.story.Steps[t.done]; step.Server != nil {
		t.server = step.Server
	}
	t.done++
	return t.story.Steps[t.done-1].judge(t.done-1, Outcome{Err: err, State: []byte(t.applied), Printed: t.warnings})
}

func (t *teller) convert(step Step, server Server, after func(Outcome) error) plantest.Step {
	provider := plantest.Proto6(func() (tfprotov6.ProviderServer, error) {
		inner, err := server()
		return recorder{inner, t}, err
	})
	converted := plantest.Step{Config: step.config(), Provider: &provider, Import: step.imports(), ExpectNonEmptyPlan: true}
	if step.State != "" {
		converted.State = map[string]plantest.State{Address: {JSON: step.State}}
	}
	converted.Before = func() error {
		if step.Before != nil {
			step.Before()
		}
		return nil
	}
	converted.After = func(o plantest.Outcome) error {
		value := o.State[Address]
		state, err := ctyjson.Marshal(value, value.Type())
		t.applied = string(state)
		return after(Outcome{Err: err, Planned: o.Planned, Next: o.Next, State: state, Printed: t.warnings})
	}
	return converted
}

// headings let a step name a failure as the CLIs do.
var headings = map[diffcheck.Check]string{
	diffcheck.CheckFinalPlan:   "inconsistent final plan: ",
	diffcheck.CheckApplyResult: "inconsistent result after apply: ",
}

// failures are the findings on which a CLI would fail.
func failures(report *plantest.Report) error {
	var errs []error
	for _, f := range report.Findings {
		if !f.Tolerated && f.Check != diffcheck.CheckUnstablePlan {
			errs = append(errs, errors.New(headings[f.Check]+f.String()))
		}
	}
	return errors.Join(errs...)
}

// recorder keeps the state that an apply returns, even beside an error.
type recorder struct {
	tfprotov6.ProviderServer
	teller *teller
}

func (r recorder) ApplyResourceChange(ctx context.Context, req *tfprotov6.ApplyResourceChangeRequest) (*tfprotov6.ApplyResourceChangeResponse, error) {
	resp, err := r.ProviderServer.ApplyResourceChange(ctx, req)
	if err != nil || resp.NewState == nil {
		return resp, err
	}
	r.teller.warnings, r.teller.private = "", string(resp.Private)
	for _, d := range resp.Diagnostics {
		r.teller.warnings += d.Summary + "\n" + d.Detail + "\n"
	}
	schemas, err := r.GetProviderSchema(ctx, &tfprotov6.GetProviderSchemaRequest{})
	if err != nil {
		return nil, err
	}
	ty := convert.TypeFromProto(schemas.ResourceSchemas[req.TypeName].ValueType())
	value, err := msgpack.Unmarshal(resp.NewState.MsgPack, ty)
	if err != nil {
		return nil, err
	}
	if !value.IsNull() {
		state, _ := ctyjson.Marshal(cty.UnknownAsNull(value), ty) // it has just been decoded
		r.teller.applied = string(state)
	}
	return resp, nil
}
