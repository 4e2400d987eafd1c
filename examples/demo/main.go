// Command demo runs each failure on the example provider, naive and
// then fixed, and prints what came back. It needs no CLI. It exits 0 only if each
// naive form failed and each fixed one passed.
package main

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"slices"
	"strings"
	"testing/fstest"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"
	"github.com/mitchellh/go-wordwrap"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/diffcheck/sdkdiff"
	"github.com/tfsteady/tfsteady/examples/provider"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

type failure struct {
	title    string
	resource string // the naive one; the fixed one lacks "naive_" in its name
	symptom  string
	// try returns what Terraform would fail on, for a resource of this type.
	try func(resourceType string) ([]diffcheck.Finding, error)
}

var failures = []failure{
	{"A set whose hash ranges over a map of tags", "naive_backup_plan", "attribute mismatch", diffTwice},
	{"A tag that is unknown at plan", "naive_bucket", "has appeared", apply(`
		name = "logs"
		tags = { Name = unknown("logs") }`)},
	{"An update that turns into a replacement", "naive_instance", "changed the planned action", apply(`
		name = "web"
		type = "t3.small"`, `
		name = "web"
		type = unknown("m5.large")`)},
	{"Zones that depend on unknown subnets", "naive_scaling_group", "but now unknown", apply(`
		name               = "nodes"
		availability_zones = ["zone-a"]
		subnets            = [unknown("subnet-a")]`)},
	{"An API that is slow to show a new object", "naive_stream", "but now absent", apply(`
		name = "jobs"`)},
	{"An ID that is lower-cased", "naive_aggregator", "but now absent", apply(`
		name = "AGGREGATOR"`)},
	{"An unknown in a set that turns out unchanged", "naive_acl", "does not correlate", apply(`
		name = "logs"
		grant { id = "ops" }`, `
		name = "logs"
		note = "edited"
		grant { id = unknown("ops") }`)},
	{"An API that answers empty for unset, and sorts a list", "fw_naive_webhook", `was null, but now cty.StringVal("")`, apply(`
		name   = "deploy"
		events = ["push", "issue"]`)},
	{"A removal that is never sent, which exercise finds from one working configuration", "naive_key", "the plan after apply", exercise(`
		name       = "key-${var.unique}"
		max_budget = 5`)},
}

const providerBlock = `
provider "example" {
  default_tags {
    tags = { Team = "data" }
  }
}
`

// apply plans and applies each body in turn.
func apply(bodies ...string) func(string) ([]diffcheck.Finding, error) {
	return func(resourceType string) (found []diffcheck.Finding, err error) {
		var steps []plantest.Step
		for _, body := range bodies {
			steps = append(steps, plantest.Step{Config: providerBlock + fmt.Sprintf("resource %q \"demo\" {%s\n}", resourceType, body)})
		}
		report, err := plantest.Run(context.Background(), plantest.Proto5(provider.Provider{Cloud: &cloud.Cloud{}}.Server), steps...)
		for _, f := range report.Findings {
			if !f.Tolerated {
				found = append(found, f.Finding)
			}
		}
		return found, err
	}
}

// exercise derives edits from one body, and applies them to the fake cloud.
func exercise(body string) func(string) ([]diffcheck.Finding, error) {
	return func(resourceType string) (found []diffcheck.Finding, err error) {
		config := fmt.Sprintf("resource %q \"demo\" {%s\n}", resourceType, body)
		report, err := plantest.Exercise(context.Background(), plantest.Proto5(provider.Provider{Cloud: &cloud.Cloud{}}.Server), plantest.ExerciseOptions{
			Configs: fstest.MapFS{"key.tf": {Data: []byte(config)}},
			Apply:   true,
			Wait:    time.Millisecond, // this cloud's keys are never stale
		})
		for _, f := range report.Findings {
			found = append(found, f.Finding)
		}
		if len(found) == 0 {
			err = errors.Join(err, report.Err())
		}
		return found, err
	}
}

// diffTwice is what Terraform 0.11 did; no CLI of today prints this failure.
func diffTwice(resourceType string) ([]diffcheck.Finding, error) {
	tags := map[string]any{}
	for i := range 10 {
		tags[fmt.Sprint("Tag", i)] = "value"
	}
	config := terraform.NewResourceConfigRaw(map[string]any{"name": "plan", "rule": []any{map[string]any{"name": "daily", "tags": tags}}})
	resource := provider.Provider{}.SDK().ResourcesMap[resourceType]
	// Two walks of a map can agree by chance, and the cause can be out of sight.
	var found []diffcheck.Finding
	for range 50 {
		plan, planErr := resource.Diff(context.Background(), nil, config, nil)
		apply, applyErr := resource.Diff(context.Background(), nil, config, nil)
		if err := errors.Join(planErr, applyErr); err != nil {
			return nil, err
		}
		if latest := diffcheck.Legacy(sdkdiff.From(plan), sdkdiff.From(apply)); len(latest) > 0 {
			found = latest
			if found[0].Cause != "" && strings.HasPrefix(found[0].Message, "attribute mismatch") {
				break
			}
		}
	}
	return found, nil
}

// show prints one failure, and reports whether both forms did what they should.
func (f failure) show(out *strings.Builder) bool {
	line := func(label, text string) {
		fmt.Fprintf(out, "   %-7s%s\n", label, strings.ReplaceAll(wordwrap.WrapString(text, 88), "\n", "\n          "))
	}
	naive, err := f.try("example_" + f.resource)
	i := slices.IndexFunc(naive, func(found diffcheck.Finding) bool { return strings.Contains(found.Message, f.symptom) })
	if i < 0 {
		line("naive", fmt.Sprintf("DID NOT FAIL with %q: findings %v, error %v", f.symptom, naive, err))
		return false
	}
	line("naive", "fails: "+naive[i].Redacted().String())
	line("cause", strings.TrimPrefix(string(naive[i].Cause)+". "+naive[i].Advice().Explanation, ". "))
	line("fix", naive[i].Advice().Remedy)
	if fixed, err := f.try("example_" + strings.Replace(f.resource, "naive_", "", 1)); len(fixed) > 0 || err != nil {
		line("fixed", fmt.Sprintf("DID NOT PASS: findings %v, error %v", fixed, err))
		return false
	}
	line("fixed", "passes")
	return true
}

func run(all []failure) (text string, ok bool) {
	var out strings.Builder
	good := 0
	for i, f := range all {
		fmt.Fprintf(&out, "%d. %s (examples/provider, %s)\n", i+1, f.title, f.resource)
		if f.show(&out) {
			good++
		}
		out.WriteString("\n")
	}
	fmt.Fprintf(&out, "%d of %d failures reproduced and fixed.\n", good, len(all))
	return out.String(), good == len(all)
}

func main() {
	log.SetOutput(io.Discard) // Resource.Diff writes the SDK's debug log
	text, ok := run(failures)
	if fmt.Print(text); !ok {
		os.Exit(1)
	}
}
