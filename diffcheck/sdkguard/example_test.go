package sdkguard_test

import (
	"context"
	"fmt"
	"strconv"
	"time"

	"github.com/hashicorp/go-cty/cty"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
)

var unknown = cty.UnknownVal(cty.Number)

func newDisk() *schema.Resource {
	return &schema.Resource{Schema: map[string]*schema.Schema{
		"size": {Type: schema.TypeInt, Required: true},
		"iops": {Type: schema.TypeInt, Optional: true, Computed: true},
		"name": {Type: schema.TypeString, Optional: true},
	}}
}

// resize plans a new size for a disk of size 20.
func resize(r *schema.Resource, size cty.Value) *terraform.InstanceDiff {
	config := cty.ObjectVal(map[string]cty.Value{"size": size, "iops": cty.NullVal(cty.Number), "name": cty.NullVal(cty.String), "id": cty.NullVal(cty.String)})
	state := &terraform.InstanceState{ID: "disk", Attributes: map[string]string{"size": "20", "iops": "200"}, RawConfig: config}
	diff, err := r.SimpleDiff(context.Background(), state, terraform.NewResourceConfigShimmed(config, r.CoreConfigSchema()), nil)
	if err != nil {
		panic(err)
	}
	return diff
}

func ExampleLookup() {
	r := newDisk()
	r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		size, err := sdkguard.Lookup(d, "size")
		name, _ := sdkguard.Lookup(d, "name")
		fmt.Println(d.Get("size"), size, name)
		return err
	}
	resize(r, cty.NumberIntVal(0))
	resize(r, unknown)
	// Output:
	// 0 known unset
	// 0 unknown unset
}

func ExampleForceNewIf() {
	r := newDisk()
	r.CustomizeDiff = sdkguard.ForceNewIf("size", func(_ context.Context, d *schema.ResourceDiff, _ any) bool {
		return d.Get("size").(int) > 100
	})
	fmt.Println(resize(r, cty.NumberIntVal(30)).RequiresNew(), resize(r, cty.NumberIntVal(200)).RequiresNew(), resize(r, unknown).RequiresNew())
	// Output: false true true
}

func ExampleDependsOn() {
	r := newDisk()
	r.CustomizeDiff = sdkguard.DependsOn("iops", "size")
	fmt.Println(resize(r, cty.NumberIntVal(20)).Empty(), resize(r, cty.NumberIntVal(30)).Attributes["iops"].NewComputed)
	// Output: true true
}

func ExampleSuppress() {
	r := newDisk()
	r.Schema["size"].DiffSuppressFunc = sdkguard.Suppress(func(_, old, new string, _ *schema.ResourceData) bool {
		before, _ := strconv.Atoi(old)
		after, _ := strconv.Atoi(new)
		return after < before
	})
	fmt.Println(resize(r, cty.NumberIntVal(10)).Empty(), resize(r, unknown).Empty())
	// Output: true false
}

func ExampleReadBack() {
	reads := 0
	read := func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		reads++
		if reads == 1 {
			d.SetId("") // the API does not show the object yet
		}
		return nil
	}

	// As at the end of Create:
	d := (&schema.Resource{}).TestResourceData()
	d.MarkNewResource()
	d.SetId("queue-1")
	diags := sdkguard.ReadBack(read, time.Minute)(context.Background(), d, nil)
	fmt.Println(d.Id(), diags.HasError(), reads)
	// Output: queue-1 false 2
}
