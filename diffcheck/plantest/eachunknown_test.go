package plantest_test

import (
	"context"
	"errors"
	"fmt"
	"testing"

	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// uniqueNames is a resource on an API that refuses a second object of one name.
func uniqueNames(cloud map[string]bool, creates *int, opts ...plantest.Option) plantest.Provider {
	f := fields{"name": text(required, forceNew), "note": text(), "zones": optional(schema.TypeList), "echo": text(computed), "disk": block(schema.TypeList, fields{"size": text()})}
	r := sdkResource(f, func(d *schema.ResourceDiff, _ any) error {
		return d.SetNew("echo", fmt.Sprint("-", d.Get("disk.1.size")))
	})
	r.CreateContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		name := d.Get("name").(string)
		if cloud[name] {
			return diag.Errorf("%s exists", name)
		}
		*creates++
		cloud[name] = true
		d.SetId(name)
		return nil
	}
	r.DeleteContext = func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		delete(cloud, d.Id())
		return nil
	}
	r.Importer = &schema.ResourceImporter{StateContext: func(_ context.Context, d *schema.ResourceData, _ any) ([]*schema.ResourceData, error) {
		if !cloud[d.Id()] {
			return nil, errors.New("it is gone")
		}
		return []*schema.ResourceData{d}, d.Set("name", d.Id())
	}}
	return plantest.Proto5(func() (tfprotov5.ProviderServer, error) { return sdkServer(resources{"acme_thing": r}), nil }, opts...)
}

func TestEachUnknown(t *testing.T) {
	scenario := steps(thing("name = \"a\"; note = <<-E; text; E; disk { size = 1 }; disk { size = 2 }; depends_on = []"))
	creates := 0
	plantest.Test(t, uniqueNames(map[string]bool{}, &creates), scenario...)

	creates = 0
	p := uniqueNames(map[string]bool{}, &creates, plantest.EachUnknown())
	report, err := plantest.Run(t.Context(), p, scenario...)
	equal(t, message(err), "")
	equal(t, triggered(report), []string{"final_plan .echo <- acme_thing.a.disk[1].size"})
	equal(t, creates, 4) // as written, and for three of the four arguments
	contains(t, report.String(), "acme_thing.a.disk[1].size is unknown at plan", "size = unknown(2)")
}

func TestEachUnknownLeavesWhatItCannotTry(t *testing.T) {
	cloud, creates := map[string]bool{"old": true}, 0
	config := thing(`name = "old"; zones = ["x"]`) + named("b", `count = length(acme_thing.a.zones); name = "b"`)
	plantest.Test(t, uniqueNames(cloud, &creates, plantest.EachUnknown()), plantest.Step{Config: config, Import: map[string]string{"acme_thing.a": "old"}})
	// An unknown name would have replaced the imported object, and unknown zones make the count unknown.
	equal(t, creates, 2)
	equal(t, cloud, map[string]bool{"old": true, "b": true})
}

func TestEachUnknownDestroysWhatWasSetAside(t *testing.T) {
	cloud, creates := map[string]bool{}, 0
	const createFirst = "; lifecycle { create_before_destroy = true }"
	// With the size unknown, the second step stops at b, before the first a is deleted.
	scenario := steps(thing(`name = "1"`+createFirst), named("b", `name = "b"; disk {}; disk { size = 1 }; note = "n"`)+thing(`name = "2"`+createFirst))
	report, err := plantest.Run(t.Context(), uniqueNames(cloud, &creates, plantest.EachUnknown()), append(scenario, steps(named("c", `name = "c"`))...)...)
	equal(t, fmt.Sprint(err, len(counted(report))), "<nil> 1")
	equal(t, cloud, map[string]bool{"c": true})
}
