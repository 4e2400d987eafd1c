package sdkguard_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

type attrs = map[string]*schema.Schema

func optional(t schema.ValueType, elem any) *schema.Schema {
	return &schema.Schema{Type: t, Optional: true, Elem: elem}
}

func computed(s *schema.Schema) *schema.Schema {
	s.Computed = true
	return s
}

// newResource has an attribute of each kind, and stores what is planned.
func newResource() *schema.Resource {
	text := func() *schema.Schema { return optional(schema.TypeString, nil) }
	number := func() *schema.Schema { return optional(schema.TypeInt, nil) }
	texts := func(t schema.ValueType) *schema.Schema { return optional(t, &schema.Schema{Type: schema.TypeString}) }
	blocks := func(t schema.ValueType, a attrs) *schema.Schema { return optional(t, &schema.Resource{Schema: a}) }
	return &schema.Resource{
		Schema: attrs{
			"name": text(), "size": number(), "on": optional(schema.TypeBool, nil),
			"tags": texts(schema.TypeMap), "list": texts(schema.TypeList), "set": texts(schema.TypeSet),
			"disk": blocks(schema.TypeList, attrs{"name": text(), "size": number()}),
			"rule": blocks(schema.TypeSet, attrs{
				"name": text(), "port": number(), "mode": {Type: schema.TypeString, Optional: true, Default: "tcp"},
				"sub": blocks(schema.TypeSet, attrs{"x": text()}),
			}),
			"arn":  {Type: schema.TypeString, Computed: true},
			"zone": computed(text()), "zones": computed(texts(schema.TypeSet)),
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			d.SetId("x")
			return diag.FromErr(errors.Join(d.Set("zone", d.Get("zone")), d.Set("zones", d.Get("zones"))))
		},
		ReadContext: schema.NoopContext, UpdateContext: schema.NoopContext, DeleteContext: schema.NoopContext,
	}
}

// play applies the bodies in turn, in which "; " is a line break. It returns the
// action planned for the last, or why the run failed.
func play(t *testing.T, r *schema.Resource, bodies ...string) string {
	t.Helper()
	if err := r.InternalValidate(nil, true); err != nil {
		t.Fatal(err)
	}
	var action diffcheck.Action
	var steps []plantest.Step
	for _, body := range bodies {
		steps = append(steps, plantest.Step{
			Config: "resource \"t_r\" \"x\" {\n" + strings.ReplaceAll(body, "; ", "\n") + "\n}",
			After:  func(o plantest.Outcome) error { action = o.Planned["t_r.x"]; return nil },
		})
	}
	report, err := plantest.Run(t.Context(), plantest.Proto5(func() (tfprotov5.ProviderServer, error) {
		return (&schema.Provider{ResourcesMap: map[string]*schema.Resource{"t_r": r}}).GRPCProvider(), nil
	}, plantest.Replans(0)), steps...)
	if err == nil {
		err = report.Err()
	}
	switch {
	case err != nil:
		return "fails: " + err.Error()
	case action == "":
		return string(diffcheck.NoOp)
	}
	return string(action)
}

// expect wants an action exactly, or a failure that holds want.
func expect(t *testing.T, what, got, want string) {
	t.Helper()
	if reason, failed := strings.CutPrefix(got, "fails: "); got != want && (!failed || !strings.Contains(want, " ") || !strings.Contains(reason, want)) {
		t.Errorf("%s: got %s, want %s", what, got, want)
	}
}
