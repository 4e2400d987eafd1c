package widget

import (
	"context"
	"errors"
	"os"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/plugin"
)

// SDK returns the provider acme, with acme_thing on SDKv2.
func (a *API) SDK() *schema.Provider {
	optional := func(ty schema.ValueType) *schema.Schema { return &schema.Schema{Type: ty, Optional: true} }
	thing := &schema.Resource{
		Schema: map[string]*schema.Schema{
			"name":   {Type: schema.TypeString, Required: true, ForceNew: true},
			"parent": {Type: schema.TypeString, Optional: true, ForceNew: true},
			"zone":   {Type: schema.TypeString, Optional: true, ForceNew: !a.has(UpdatesZone)},
			"labels": {Type: schema.TypeList, Optional: true, Elem: &schema.Schema{Type: schema.TypeString}},
			"note":   optional(schema.TypeString), "tier": optional(schema.TypeString), "size": optional(schema.TypeInt), "pinned": optional(schema.TypeBool),
		},
		CreateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			w := a.expand(d)
			exists, err := a.create(w)
			if exists {
				d.SetId(w.Name)
			}
			return diag.FromErr(err)
		},
		UpdateContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			err := a.update(a.expand(d))
			d.Partial(err != nil)
			return diag.FromErr(err)
		},
		ReadContext: a.sdkRead,
		DeleteContext: func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
			return diag.FromErr(a.delete(d.Id()))
		},
	}
	for _, name := range a.extraNames() {
		thing.Schema[name] = optional(schema.TypeString)
	}
	if !a.has(NoImport) {
		thing.Importer = &schema.ResourceImporter{StateContext: schema.ImportStatePassthroughContext}
	}
	return &schema.Provider{
		Schema:       map[string]*schema.Schema{"endpoint": optional(schema.TypeString), "token": {Type: schema.TypeString, Optional: true, Sensitive: true}},
		ResourcesMap: map[string]*schema.Resource{"acme_thing": thing},
	}
}

// configured is nil for an attribute that the configuration leaves out.
func configured[T any](d *schema.ResourceData, name string, v T) *T {
	if d.GetRawConfig().GetAttr(name).IsNull() {
		return nil
	}
	return &v
}

func (a *API) expand(d *schema.ResourceData) *Widget {
	get := func(name string) string { return d.Get(name).(string) }
	w := &Widget{
		Name: get("name"), Parent: get("parent"), Extras: map[string]string{},
		Note: configured(d, "note", get("note")), Tier: configured(d, "tier", get("tier")), Zone: configured(d, "zone", get("zone")),
		Size: configured(d, "size", int64(d.Get("size").(int))), Pinned: configured(d, "pinned", d.Get("pinned").(bool)),
	}
	for _, label := range d.Get("labels").([]any) {
		w.Labels = append(w.Labels, label.(string))
	}
	for _, name := range a.extraNames() {
		w.Extras[name] = get(name)
	}
	return w
}

func (a *API) sdkRead(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	w, err := a.read(d.Id())
	if errors.Is(err, errNotFound) {
		d.SetId("")
		return nil
	}
	if err != nil {
		return diag.FromErr(err)
	}
	isImport := d.Get("name") == ""
	errs := []error{
		d.Set("name", w.Name), d.Set("parent", w.Parent), d.Set("tier", w.Tier), d.Set("size", w.Size), d.Set("pinned", w.Pinned), d.Set("labels", w.Labels),
	}
	if isImport || !a.has(HidesLostNote) {
		errs = append(errs, d.Set("note", w.Note))
	}
	if !a.has(ImportLacksZone) {
		errs = append(errs, d.Set("zone", w.Zone))
	}
	for name, value := range w.Extras {
		errs = append(errs, d.Set(name, value))
	}
	return diag.FromErr(errors.Join(errs...))
}

// ServeIfAsked is called by TestMain. With WIDGET_DIR set it serves the SDKv2 provider on that
// folder, and does not return. With WIDGET_HANG, each update writes that file and takes two seconds.
func ServeIfAsked() {
	api := &API{Dir: os.Getenv("WIDGET_DIR"), Faults: []Fault{KeepsSize}}
	if api.Dir == "" {
		return
	}
	api.OnCall = func(method, _ string, _ bool) error {
		if os.Getenv("WIDGET_TOKEN") == "not-the-token" {
			return errors.New("401 Unauthorized: " + os.Getenv("WIDGET_TOKEN"))
		}
		if signal := os.Getenv("WIDGET_HANG"); signal != "" && method == "update" {
			_ = os.WriteFile(signal, nil, 0o600) // the test fails without it
			time.Sleep(time.Second)
		}
		return nil
	}
	plugin.Serve(&plugin.ServeOpts{ProviderFunc: api.SDK})
	os.Exit(0)
}
