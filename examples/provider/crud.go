package provider

import (
	"context"
	"errors"

	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/path"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	sdkdiag "github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// crud is the part of an SDKv2 resource that is not boilerplate. Create and
// Update end by reading back, as most providers' do.
type crud struct {
	create, update func(*schema.ResourceData, *client) error
	flatten        func(*schema.ResourceData, *client, *cloud.Object) error
}

func (c crud) resource(attrs map[string]*schema.Schema) *schema.Resource {
	read := func(d *schema.ResourceData, api *client) error {
		o, err := api.Get(d.Id())
		if errors.Is(err, cloud.ErrNotFound) {
			d.SetId("")
			return nil
		} else if err != nil {
			return err
		}
		return c.flatten(d, api, o)
	}
	r := &schema.Resource{
		Schema:        attrs,
		CreateContext: inOrder(c.create, read),
		ReadContext:   inOrder(read),
		DeleteContext: inOrder(func(d *schema.ResourceData, api *client) error { return api.Delete(d.Id()) }),
		Importer:      &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext},
	}
	if c.update != nil {
		r.UpdateContext = inOrder(c.update, read)
	}
	return r
}

func inOrder(steps ...func(*schema.ResourceData, *client) error) func(context.Context, *schema.ResourceData, any) sdkdiag.Diagnostics {
	return func(_ context.Context, d *schema.ResourceData, meta any) sdkdiag.Diagnostics {
		for _, step := range steps {
			if err := step(d, meta.(*client)); err != nil {
				return sdkdiag.FromErr(err)
			}
		}
		return nil
	}
}

// createNamed creates an object whose ID is its name.
func createNamed(d *schema.ResourceData, api *client, o cloud.Object) error {
	name := d.Get("name").(string)
	if err := api.Create(name, o); err != nil {
		return err
	}
	d.SetId(name)
	return nil
}

func immutableString() *schema.Schema {
	return &schema.Schema{Type: schema.TypeString, Required: true, ForceNew: true}
}

func optionalStrings(collection schema.ValueType) *schema.Schema {
	return &schema.Schema{Type: collection, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}}
}

func expandMap(v any) map[string]string {
	out := map[string]string{}
	for k, e := range v.(map[string]any) {
		out[k] = e.(string)
	}
	return out
}

func expandSet(v any) (out []string) {
	for _, e := range v.(*schema.Set).List() {
		out = append(out, e.(string))
	}
	return out
}

// fwBase is the boilerplate of a framework resource.
type fwBase struct {
	name string
	api  client
}

func (r *fwBase) Metadata(_ context.Context, _ resource.MetadataRequest, resp *resource.MetadataResponse) {
	resp.TypeName = "example_fw_" + r.name
}

func (r *fwBase) Configure(_ context.Context, req resource.ConfigureRequest, _ *resource.ConfigureResponse) {
	if api, ok := req.ProviderData.(*client); ok {
		r.api = *api
	}
}

func (r *fwBase) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	failed(&resp.Diagnostics, r.api.Delete(stringAt(ctx, req.State, "id", &resp.Diagnostics)))
}

func (*fwBase) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	resource.ImportStatePassthroughID(ctx, path.Root("id"), req, resp)
}

// refresh returns the object that Read is to flatten, or nil.
func (r *fwBase) refresh(ctx context.Context, resp *resource.ReadResponse) (string, *cloud.Object) {
	id := stringAt(ctx, resp.State, "id", &resp.Diagnostics)
	o, err := r.api.Get(id)
	if errors.Is(err, cloud.ErrNotFound) {
		resp.State.RemoveResource(ctx)
	} else if !failed(&resp.Diagnostics, err) {
		return id, o
	}
	return "", nil
}

type attributes interface {
	GetAttribute(ctx context.Context, at path.Path, target any) diag.Diagnostics
}

func stringAt(ctx context.Context, from attributes, name string, diags *diag.Diagnostics) (s string) {
	diags.Append(from.GetAttribute(ctx, path.Root(name), &s)...)
	return s
}

// failed records err, and reports whether there has been any error.
func failed(diags *diag.Diagnostics, err error) bool {
	if err != nil {
		diags.AddError("Cloud error", err.Error())
	}
	return diags.HasError()
}
