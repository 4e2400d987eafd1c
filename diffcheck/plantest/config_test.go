package plantest_test

import (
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
		`resource "acme_thing" "a" {`:                        "1,27-28: Unclosed configuration block",
		`resource "acme_other" "a" {}`:                       `1,10: the provider has no resource type "acme_other"`,
		`resource "acme_thing" "a b" {}`:                     `1,23: "a b" is not a valid resource name`,
		`data "acme_thing" "a" {}`:                           `1,1: "data" blocks are not supported`,
		`provider "acme" { colour = 1 }`:                     "1,19-25: Unsupported argument",
		"provider \"acme\" {}\nprovider \"other\" {}":        `2,1: a second provider, "other", is not supported`,
		"provider \"acme\" {}\n" + thing("provider = other"): "3,12-17: Unknown provider",
		"locals {\na = local.b\nb = local.a\n}":              "3,5: reference cycle: local.a -> local.b -> local.a",
		"\ufeff" + thing("\r\ncolour = 1\r"):                 "3,1-7: Unsupported argument",
		thing("") + thing(""):                                "4,1: acme_thing.a is already declared in line 1",
		thing("name = acme_thing.a.id"):                      "2,8: reference cycle: acme_thing.a -> acme_thing.a",
		thing("name = acme_thing.b.id"):                      "2,8: acme_thing.b is not declared",
		thing("name = var.x"):                                `2,8: references to "var" are not supported`,
		thing(`name = try(file("x"), "")`):                   `2,12-16: Unknown function; The function "file" is not supported.`,
		thing("count = 2"):                                   `2,1: "count" on a resource is not supported`,
		thing("provider = acme.east"):                        "2,12: provider.east is not declared",
		thing(`provider = acme["east"]`):                     "2,1: provider must be written as NAME or NAME.ALIAS",
		thing(`provisioner "local-exec" {}`):                 `2,1: "provisioner" blocks are not supported`,
		thing("lifecycle { prevent_destroy = true }"):        `2,13: "prevent_destroy" in lifecycle is not supported`,
		thing("lifecycle { ignore_changes = [colour] }"):     "2,31-37: Unsupported attribute",
		thing("name = " + strings.Repeat("(", 100_000)):      "2,507: nested more than 500 levels deep",
		thing(`dynamic "x" {; for_each = []; content {}; }`): "2,9-12: Unsupported block type",
	} {
		if _, err := plantest.Run(t.Context(), plain, steps(config)...); !strings.Contains(message(err), "step1.tf:"+want) {
			t.Errorf("%.80s\ngot %v\nwant %s", config, err, want)
		}
	}
}

func TestExpressions(t *testing.T) {
	for expression, want := range map[string]string{
		`"${local.x}-${acme_thing.b.id}"`:               "x-id-1",
		`coalesce("", null, upper("b"))`:                "B",
		`lookup({ a = "1" }, "b", length("añb"))`:       "3",
		`replace("a1b", "/[0-9]/", "-")`:                "a-b",
		`join(",", [for v in unknown([1, 2]) : v * 2])`: "2,4",
		`substr(timestamp(), 0, 1)`:                     "2",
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
