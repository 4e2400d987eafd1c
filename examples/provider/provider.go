// Package provider is an example provider on a fake cloud. It has each failure twice:
// as a resource named example_naive_…, written the way that fails, and fixed with
// tfsteady. Those named example_fw_… use the framework, and terraform-plugin-mux
// serves both halves as one.
package provider

import (
	"context"
	"errors"
	"strings"

	"github.com/hashicorp/terraform-plugin-framework/datasource"
	fwprovider "github.com/hashicorp/terraform-plugin-framework/provider"
	fwschema "github.com/hashicorp/terraform-plugin-framework/provider/schema"
	"github.com/hashicorp/terraform-plugin-framework/providerserver"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-go/tfprotov5"
	"github.com/hashicorp/terraform-plugin-mux/tf5muxserver"
	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
	"github.com/tfsteady/tfsteady/tags"
	"github.com/tfsteady/tfsteady/tags/fwtags"
	"github.com/tfsteady/tfsteady/tags/sdktags"
)

// Provider builds the provider's servers.
type Provider struct {
	Cloud *cloud.Cloud
	// Old builds an earlier release, which has no tags_all and lower-cases an ID.
	Old bool
	// Unguarded serves the resources without sdkguard.Server, fwguard.Reconcile and its rules.
	Unguarded bool
}

// client is what both halves hand to their resources.
type client struct {
	*cloud.Cloud
	tags, labels tags.Policy
}

// Besides tags, this cloud has labels, which are a set of strings.
var labels = []tags.Option{tags.Named("labels"), tags.StringSet()}

// Server returns a fresh server for both halves.
func (p Provider) Server() (tfprotov5.ProviderServer, error) {
	sdk := p.SDK()
	var naive []string
	for name := range sdk.ResourcesMap {
		if strings.Contains(name, "naive") {
			naive = append(naive, name)
		}
	}
	sdkServer := sdkguard.Server(sdk, sdkguard.Except(naive...))
	if p.Unguarded {
		sdkServer = sdk.GRPCProvider
	}
	mux, err := tf5muxserver.NewMuxServer(context.Background(), sdkServer, providerserver.NewProtocol5(p.Framework()))
	if err != nil {
		return nil, err
	}
	return mux.ProviderServer(), nil
}

// SDK returns the SDKv2 half.
func (p Provider) SDK() *schema.Provider {
	resources := map[string]*schema.Resource{
		"example_naive_backup_plan":   naiveBackupPlan(),
		"example_backup_plan":         backupPlan(),
		"example_naive_bucket":        naiveBucket(),
		"example_naive_instance":      naiveInstance(),
		"example_instance":            instance(),
		"example_naive_scaling_group": naiveScalingGroup(),
		"example_scaling_group":       scalingGroup(),
		"example_naive_aggregator":    naiveAggregator(),
		"example_aggregator":          aggregator(p.Old),
		"example_naive_vault":         naiveVault(),
		"example_vault":               vault(),
		"example_grant":               grant(),
		"example_naive_acl":           acl(),
		"example_acl":                 acl(),
		"example_naive_stream":        naiveStream(),
		"example_stream":              stream(),
		"example_naive_key":           naiveKey(),
		"example_key":                 key(),
		"example_fleet":               fleet(),
	}
	for _, k := range taggedKinds {
		resources["example_"+k.name] = k.sdkResource(p.Old)
	}
	return &schema.Provider{
		Schema: map[string]*schema.Schema{
			"default_tags":   sdktags.DefaultsBlock(),
			"ignore_tags":    sdktags.IgnoreBlock(),
			"default_labels": sdktags.DefaultsBlock(labels...),
			"ignore_labels":  sdktags.IgnoreBlock(labels...),
		},
		ResourcesMap: resources,
		ConfigureContextFunc: func(_ context.Context, d *schema.ResourceData) (any, diag.Diagnostics) {
			tagPolicy, tagErr := sdktags.Configure(d)
			labelPolicy, labelErr := sdktags.Configure(d, labels...)
			return &client{Cloud: p.Cloud, tags: tagPolicy, labels: labelPolicy}, diag.FromErr(errors.Join(tagErr, labelErr))
		},
	}
}

// Framework returns the framework half.
func (p Provider) Framework() fwprovider.Provider { return framework(p) }

type framework Provider

func (framework) Metadata(_ context.Context, _ fwprovider.MetadataRequest, resp *fwprovider.MetadataResponse) {
	resp.TypeName = "example"
}

func (framework) Schema(_ context.Context, _ fwprovider.SchemaRequest, resp *fwprovider.SchemaResponse) {
	resp.Schema.Blocks = map[string]fwschema.Block{
		"default_tags":   fwtags.DefaultsBlock(),
		"ignore_tags":    fwtags.IgnoreBlock(),
		"default_labels": fwtags.DefaultsBlock(labels...),
		"ignore_labels":  fwtags.IgnoreBlock(labels...),
	}
}

func (f framework) Configure(ctx context.Context, req fwprovider.ConfigureRequest, resp *fwprovider.ConfigureResponse) {
	tagPolicy, diags := fwtags.Configure(ctx, req.Config)
	resp.Diagnostics.Append(diags...)
	labelPolicy, diags := fwtags.Configure(ctx, req.Config, labels...)
	resp.Diagnostics.Append(diags...)
	resp.ResourceData = &client{Cloud: f.Cloud, tags: tagPolicy, labels: labelPolicy}
}

func (framework) DataSources(context.Context) []func() datasource.DataSource { return nil }

func (f framework) Resources(context.Context) []func() resource.Resource {
	naive := []func() resource.Resource{
		func() resource.Resource {
			return &fwNaiveBucket{fwTagged{fwBase: fwBase{name: "naive_bucket"}, kind: taggedKinds[0]}}
		},
		func() resource.Resource { return &fwVault{fwBase: fwBase{name: "naive_vault"}, naive: true} },
		func() resource.Resource { return &fwWebhook{fwBase: fwBase{name: "naive_webhook"}, naive: true} },
	}
	fixed := []func() resource.Resource{
		func() resource.Resource { return &fwVault{fwBase: fwBase{name: "vault"}} },
		func() resource.Resource { return &fwWebhook{fwBase: fwBase{name: "webhook"}, naive: f.Unguarded} },
	}
	for _, k := range taggedKinds {
		fixed = append(fixed, func() resource.Resource { return &fwTagged{fwBase: fwBase{name: k.name}, kind: k, old: f.Old} })
	}
	if f.Old || f.Unguarded {
		return append(naive, fixed...)
	}
	return append(naive, fwguard.Reconcile(fixed)...)
}
