package sdkguard_test

import (
	"context"
	"fmt"
	"maps"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"
	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/internal/sdkvalue"
)

func answer[D sdkguard.Data](d D, path string) string {
	p, err := sdkguard.Lookup(d, path)
	if err != nil {
		return err.Error()
	}
	return string(p)
}

// inFirstPlan calls the functions during the first plan of the update from before to after.
func inFirstPlan(t *testing.T, before, after string, customize func(*schema.ResourceDiff), suppress func(k, old, new string, d *schema.ResourceData)) {
	t.Helper()
	r, done := newResource(), false
	r.Schema["trigger"] = optional(schema.TypeBool, nil)
	r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		if !done && d.Get("trigger") == true {
			done = true
			customize(d)
		}
		return nil
	}
	for _, name := range []string{"trigger", "rule", "set"} {
		r.Schema[name].DiffSuppressFunc = func(k, old, new string, d *schema.ResourceData) bool {
			if !done && d.Get("trigger") == true {
				suppress(k, old, new, d)
			}
			return false
		}
	}
	if got := play(t, r, before, "trigger = true; "+after); !done {
		t.Fatalf("no plan was made: %s", got)
	}
}

func TestLookup(t *testing.T) {
	const stored = `name = "n"; zone = "z"; tags = { k = "v" }; disk { size = 1 }; rule { port = 1 }`
	dynamic := func(name string) string {
		return `dynamic "` + name + `" {; for_each = unknown([1]); content {}; }; `
	}
	for config, want := range map[string]map[string]string{
		"": {
			"name": "unset", "zone": "unset", "arn": "unset", "tags.k": "unset", "tags.%": "unset", "list.0": "unset",
			"disk": "unset", "disk.#": "unset", "disk.0.size": "unset", "rule.*.port": "unset", "rule.*.sub.*.x": "unset",
			"nope":        `sdkguard: path "nope": the schema has no attribute "nope" there`,
			"disk.0.nope": `sdkguard: path "disk.0.nope": the schema has no attribute "nope" there`,
			"disk.size":   `sdkguard: path "disk.size": expected an index, a hash or * after "disk", found "size"`,
			"name.0":      `sdkguard: path "name.0": "name" is a string, and has no "0"`,
		},
		`name = ""; size = 0; on = false; tags = {}; list = []; disk {}`: {
			"name": "known", "size": "known", "on": "known", "tags": "known", "list.#": "known", "disk.0": "known", "disk.0.size": "unset",
		},
		`name = unknown(null); size = unknown(0); zones = unknown(["a"]); tags = unknown({})`: {
			"name": "unknown", "size": "unknown", "zones": "unknown", "zones.#": "unknown", "tags.k": "unknown", "tags.%": "unknown",
		},
		`tags = { "a.b" = "1" }; list = ["a"]`: {"tags.a.b": "known", "tags.a": "unset", "tags.%": "known", "list.0": "known", "list.1": "unset"},
		// Get shows tags.k as "" here.
		`tags = { k = "v", u = unknown("1") }; list = ["a", unknown("b")]`: {"tags.k": "unknown", "list.0": "unknown", "list.#": "unknown"},
		`disk { size = 1 }; disk { name = unknown("d") }`: {
			"disk": "unknown", "disk.#": "known", "disk.0": "known", "disk.1.name": "unknown", "disk.*.name": "unknown", "disk.*.size": "known", "disk.2.name": "unset",
		},
		`rule { port = 2 }; rule { name = unknown("r") }`: {
			"rule.#": "unknown", "rule.*.port": "known", "rule.*.name": "unknown", "rule.*.mode": "unset", "rule.1.port": "unset",
		},
		dynamic("disk") + dynamic("rule"): {"disk.#": "unknown", "disk.3.size": "unknown", "rule": "unknown", "rule.*.sub.*.x": "unknown", "rule.1.port": "unknown"},
	} {
		check := func(from string, lookup func(string) string) {
			for path, want := range want {
				if got := lookup(path); got != want {
					t.Errorf("%s: %s from %s is %s, want %s", config, path, from, got, want)
				}
			}
		}
		inFirstPlan(t, stored, config,
			func(d *schema.ResourceDiff) { check("CustomizeDiff", func(p string) string { return answer(d, p) }) },
			func(k, _, _ string, d *schema.ResourceData) {
				if k == "trigger" {
					check("DiffSuppressFunc", func(p string) string { return answer(d, p) })
				}
			})
	}
}

// The keys are those that the SDK passes; H stands for a hash, and the new value follows.
func TestLookupByHash(t *testing.T) {
	hash := regexp.MustCompile(`\d{4,}`)
	for _, c := range []struct{ before, after, suffix, want string }{
		{`rule { port = 1 }`, `rule { port = 2 }`, "port", "rule.H.port=0:unset rule.H.port=2:known"},
		{`rule { port = 1 }`, `rule { name = unknown("r") }`, "name", "rule.H.name=:unset rule.~H.name=?:unknown"},
		{"", `rule {; name = "a"; port = unknown(1); }; rule {; name = "b"; port = 2; }`, "port", "rule.H.port=2:known rule.~H.port=0:unknown"},
		{"", `rule { name = unknown("a") }; rule { name = unknown("b") }`, "name", "rule.~H.name=?:unknown"},
		// The default makes the first resemble the second.
		{"", `rule { name = "a" }; rule {; name = "a"; mode = "udp"; }`, "mode", "rule.H.mode=tcp:unset rule.H.mode=udp:known"},
		{"", `rule {; sub { x = unknown("1") }; sub { x = "2" }; }`, "x", "rule.~H.sub.H.x=2:known rule.~H.sub.~H.x=?:unknown"},
		{`set = ["a"]`, `set = ["b"]`, "H", "set.H=:unset set.H=b:known"},
	} {
		labels, fromData, fromDiff := map[string]string{}, map[string]bool{}, map[string]bool{}
		inFirstPlan(t, c.before, c.after,
			func(d *schema.ResourceDiff) {
				for k, label := range labels {
					fromDiff[label+answer(d, k)] = true
				}
			},
			func(k, _, new string, d *schema.ResourceData) {
				if short := hash.ReplaceAllString(k, "H"); strings.HasSuffix(short, c.suffix) {
					labels[k] = fmt.Sprintf("%s=%s:", short, strings.ReplaceAll(new, sdkvalue.Unknown, "?"))
					fromData[labels[k]+answer(d, k)] = true
				}
			})
		for from, answers := range map[string]map[string]bool{"DiffSuppressFunc": fromData, "CustomizeDiff": fromDiff} {
			if got := strings.Join(slices.Sorted(maps.Keys(answers)), " "); got != c.want {
				t.Errorf("%s, from %s:\n got %s\nwant %s", c.after, from, got, c.want)
			}
		}
	}
}

func TestLookupWithoutRawConfig(t *testing.T) {
	type obj = map[string]any
	want := map[string]string{
		"name": "unknown", "size": "known", "on": "unset", "list": "unknown", "list.*": "unknown", "tags.a.b": "known", "tags.c": "unset", "tags.%": "known",
		"disk.*.size": "known", "disk.*.name": "unknown", "rule.*.port": "known", "rule.*.sub.*.x": "unset",
		"rule.*.nope": `sdkguard: path "rule.*.nope": the schema has no such attribute`,
	}
	got, r := map[string]string{}, newResource()
	r.CustomizeDiff = func(_ context.Context, d *schema.ResourceDiff, _ any) error {
		for path := range want {
			got[path] = answer(d, path)
		}
		return nil
	}
	_, err := r.Diff(t.Context(), nil, terraform.NewResourceConfigRaw(obj{
		"name": sdkvalue.Unknown, "size": 0, "list": sdkvalue.Unknown, "tags": obj{"a.b": "1"},
		"disk": []any{obj{"name": sdkvalue.Unknown}, obj{"size": 1}}, "rule": []any{obj{"port": 1}},
	}), nil)
	if err != nil || !maps.Equal(got, want) {
		t.Errorf("error %v\n got %v\nwant %v", err, got, want)
	}
	if got := answer((*schema.ResourceData)(nil), "name"); got != `sdkguard: cannot look up "name" in nil` {
		t.Error(got)
	}
}
