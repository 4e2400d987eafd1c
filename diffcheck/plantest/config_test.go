package plantest_test

import (
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	ctyjson "github.com/zclconf/go-cty/cty/json"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

var plain = sdkProvider(resources{"acme_thing": sdkResource(fields{
	"name": text(), "tags": optional(schema.TypeMap), "disk": block(schema.TypeList, fields{"kind": text(), "size": text()}),
}, nil)}, withRegion)

// lastState runs the steps, and returns acme_thing.a as JSON.
func lastState(t *testing.T, p plantest.Provider, all ...plantest.Step) (state string) {
	t.Helper()
	all[len(all)-1].After = func(o plantest.Outcome) error {
		data, err := ctyjson.SimpleJSONValue{Value: o.State["acme_thing.a"]}.MarshalJSON()
		state = string(data)
		return err
	}
	plantest.Test(t, p, all...)
	return state
}

func TestConfigErrors(t *testing.T) {
	for config, want := range map[string]string{
		`resource "acme_thing" "a" {`:                                          "1,27-28: Unclosed configuration block",
		`resource "acme_other" "a" {}`:                                         `1,10: the provider has no resource type "acme_other"`,
		`resource "acme_thing" "a b" {}`:                                       `1,23: "a b" is not a valid resource name`,
		`data "acme_thing" "a" {}`:                                             `1,6: the provider has no data source "acme_thing"`,
		`module "a" {}`:                                                        `1,1: "module" blocks are not supported`,
		`resource "random_id" "a" {}`:                                          `1,10: the provider has no resource type "random_id", and a second provider, "random", is not supported`,
		"provider \"other\" {}\nprovider \"acme\" {}":                          `1,1: a second provider, "other", is not supported`,
		`variable "x" {}`:                                                      `1,1: No value for required variable; The variable "x" has no value`,
		"variable \"x\" {\ntype = list(number)\ndefault = \"a\"\n}":            "1,1: Invalid value for input variable; The value of var.x does not fit its type",
		"import {\nto = acme_thing.b\nid = \"x\"\n}":                           "1,1: the import's target acme_thing.b is not declared",
		"import {\nto = acme_thing.a[2]\nid = \"x\"\n}\n" + thing("count = 1"): "1,1: the import's target acme_thing.a[2] is no instance",
		`provider "acme" { colour = 1 }`:                                       "1,19-25: Unsupported argument",
		"provider \"acme\" {}\nprovider \"other\" {}":                          `2,1: a second provider, "other", is not supported`,
		"provider \"acme\" {}\n" + thing("provider = other"):                   "3,12-17: Unknown provider",
		"locals {\na = local.b\nb = local.a\n}":                                "3,5: reference cycle: local.a -> local.b -> local.a",
		"\ufeff" + thing("\r\ncolour = 1\r"):                                   "3,1-7: Unsupported argument",
		thing("") + thing(""):                                                  "4,1: acme_thing.a is already declared in line 1",
		thing("name = acme_thing.a.id"):                                        "2,8: reference cycle: acme_thing.a -> acme_thing.a",
		thing("name = acme_thing.b.id"):                                        "2,8: acme_thing.b is not declared",
		thing("name = var.x"):                                                  "2,8: var.x is not declared",
		thing("name = module.m.x"):                                             `2,8: references to "module" are not supported`,
		thing(`name = try(nosuch("x"), "")`):                                   `2,12-18: Unknown function; The function "nosuch" is not supported.`,
		thing("count = unknown(2)"):                                            "2,9: the count of acme_thing.a is unknown at plan",
		thing("count = 1e30"):                                                  "2,9: the count of acme_thing.a is over the limit of 10000",
		thing("count = 1.5"):                                                   "2,9: the count of acme_thing.a must be a whole number",
		thing(`for_each = toset([unknown("a")])`):                              "2,12: the for_each of acme_thing.a is unknown at plan",
		thing(`for_each = ["a"]`):                                              "2,12: the for_each of acme_thing.a must be a map, or a set of strings",
		thing(`for_each = sensitive({ a = 1 })`):                               "2,12: the for_each of acme_thing.a is sensitive",
		thing("provider = acme.east"):                                          "2,12: provider.east is not declared",
		thing(`provider = acme["east"]`):                                       "2,1: provider must be written as NAME or NAME.ALIAS",
		thing(`provisioner "local-exec" {}`):                                   `2,1: "provisioner" blocks are not supported`,
		thing("lifecycle {; precondition {}; }"):                               `3,1: a "precondition" block in lifecycle is not supported`,
		thing("name = " + strings.Repeat("!", 200_000) + "true"):               "2,2008: nested more than 2000 operators deep",
		thing("name = (" + strings.Repeat("true ? 1 :\n", 5_000) + "1)"):       "2002,6: nested more than 2000 operators deep",
		thing("name = \"" + strings.Repeat("%{if true}", 5_000) + "\""):        "2,20009: nested more than 2000 operators deep",
		thing("lifecycle { ignore_changes = [colour] }"):                       "2,31-37: Unsupported attribute",
		thing("name = " + strings.Repeat("(", 100_000)):                        "2,507: nested more than 500 levels deep",
		thing(`dynamic "x" {; for_each = []; content {}; }`):                   "2,9-12: Unsupported block type",
	} {
		if _, err := plantest.Run(t.Context(), plain, steps(config)...); !strings.Contains(message(err), "step1.tf:"+want) {
			t.Errorf("%.80s\ngot %v\nwant %s", config, err, want)
		}
	}
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		`"${local.x}-${acme_thing.b.id}"`:                           "x-id-1",
		`coalesce("", null, upper("b"))`:                            "B",
		`lookup({ a = "1" }, "b", length("añb"))`:                   "3",
		`replace("a1b", "/[0-9]/", "-")`:                            "a-b",
		`join(",", [for v in unknown([1, 2]) : v * 2])`:             "2,4",
		`lookup(unknown({ a = "1" }), "b", "d")`:                    "d",
		`jsonencode(lookup(tomap({ a = "1" }), "b", 5)) == "\"5\""`: "true",
		`substr(timestamp(), 0, 1)`:                                 "2",
	} {
		config := thing("name = "+expression) + named("b", "") + `locals { x = "x" }`
		equal(t, lastState(t, plain, steps(config)...), `{"disk":[],"id":"id-1","name":"`+want+`","tags":null}`)
	}
}

func TestIgnoreChanges(t *testing.T) {
	before := thing(`name = "1"; tags = { a = "1", b = "1" }; disk {; kind = "1"; size = "1"; }`)
	for ignored, want := range map[string]string{
		"all":                    `{"disk":[{"kind":"1","size":"1"}],"id":"id-1","name":"1","tags":{"a":"1","b":"1"}}`,
		"[name, tags]":           `{"disk":[{"kind":"2","size":"2"}],"id":"id-1","name":"1","tags":{"a":"1","b":"1"}}`,
		`[tags["b"], tags["c"]]`: `{"disk":[{"kind":"2","size":"2"}],"id":"id-1","name":"2","tags":{"a":"2","b":"1"}}`,
		"[tags.b, tags.c]":       `{"disk":[{"kind":"2","size":"2"}],"id":"id-1","name":"2","tags":{"a":"2","c":"2"}}`,
		"[disk[0].size]":         `{"disk":[{"kind":"2","size":"1"}],"id":"id-1","name":"2","tags":{"a":"2","c":"2"}}`,
		"[disk[3].size]":         `{"disk":[{"kind":"2","size":"2"}],"id":"id-1","name":"2","tags":{"a":"2","c":"2"}}`,
	} {
		after := thing(`name = unknown("2"); tags = { a = "2", c = "2" }; disk {; kind = "2"; size = "2"; }; lifecycle { ignore_changes = ` + ignored + " }")
		equal(t, lastState(t, plain, steps(before, after)...), want)
	}
}

func TestLongFlatConfigurationsPass(t *testing.T) {
	var b strings.Builder
	for i := range 3000 {
		fmt.Fprintf(&b, "a%d = [-1, %d + 1][1] # so\n", i, i)
	}
	config := "locals {\n" + b.String() + "all = [" + strings.Repeat("-1, ", 3000) + "]\n}\n" + thing("name = local.a2999")
	equal(t, lastState(t, plain, steps(config)...), `{"disk":[],"id":"id-1","name":"3000","tags":null}`)
}

func TestReferenceChainsHaveALimit(t *testing.T) {
	var b strings.Builder
	for i := range 10_001 {
		fmt.Fprintf(&b, "a%d = local.a%d\n", i+1, i)
	}
	_, err := plantest.Run(t.Context(), plain, steps("locals {\na0 = 1\n"+b.String()+"}")...)
	contains(t, message(err), "references lead more than 10000 levels deep")
}
