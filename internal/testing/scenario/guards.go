package scenario

import (
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// naiveAndFixed tells one story twice. The naive resource fails its last step.
func naiveAndFixed(name, kind, failure string, steps ...Step) []Scenario {
	prefix := "example_"
	if kind, isFramework := strings.CutPrefix(kind, "fw_"); isFramework {
		return twice(name, prefix+"fw_", kind, failure, steps)
	}
	return twice(name, prefix, kind, failure, steps)
}

func twice(name, prefix, kind, failure string, steps []Step) []Scenario {
	naive := story(name, prefix+"naive_"+kind, steps...)
	last := &naive.Steps[len(steps)-1]
	*last = Step{Config: last.Config, Fails: failure}
	return []Scenario{naive, story(name, prefix+kind, steps...)}
}

func guards() []Scenario {
	const (
		vm       = `name = "vm"; `
		small    = vm + `type = "t3.small"; `
		group    = `name = "group"; `
		acl      = `name = "acl"; `
		webhook  = `name = "hook"; events = ["push", "issue"]; filter = "{ \"b\": 1, \"a\": 2 }"; `
		replaced = "changed the planned action from Update to DeleteThenCreate"
	)
	field := func(name, want string) func(*cloud.Cloud) error {
		return object("vm", func(o *cloud.Object) string { return o.Fields[name] }, want)
	}
	list := func(id, name string, want ...string) func(*cloud.Cloud) error {
		return object(id, func(o *cloud.Object) []string { return o.Lists[name] }, want)
	}
	emptied := func(id, name string) func(*cloud.Cloud) error {
		return func(c *cloud.Cloud) error { return c.Update(id, func(o *cloud.Object) { o.Lists[name] = nil }) }
	}
	return slices.Concat(
		naiveAndFixed("update becomes a replacement", "instance", replaced,
			Step{Config: small},
			Step{Config: vm + `type = "t3.large"`, Plans: diffcheck.Update},
			Step{Config: vm + `type = unknown("m5.large")`, Plans: diffcheck.DeleteThenCreate, Cloud: field("type", "m5.large")},
		),
		naiveAndFixed("unset becomes unknown", "instance", replaced,
			Step{Config: small},
			Step{Config: small + `host = unknown("h-1")`, Plans: diffcheck.DeleteThenCreate, Cloud: field("host", "h-1")},
		),
		naiveAndFixed("an unknown is suppressed", "instance", ".disk_gb: was cty.NumberIntVal(20), but now cty.NumberIntVal(30)",
			Step{Config: small + "disk_gb = 20"},
			Step{Config: small + "disk_gb = 10", Plans: diffcheck.NoOp},
			Step{Config: vm + `type = "t3.large"; disk_gb = unknown(30)`, Plans: diffcheck.Update, Cloud: field("disk_gb", "30")},
		),
		naiveAndFixed("known becomes unknown", "scaling_group", ".availability_zones: was known, but now unknown",
			Step{Config: group + `availability_zones = ["zone-a"]; subnets = [unknown("subnet-a")]`, State: `{"availability_zones": ["zone-a"]}`},
		),
		naiveAndFixed("an unknown in a set turns out unchanged", "acl", "does not correlate",
			Step{Config: acl + `grant {; id = "a"; }`},
			Step{Config: acl + `note = "n"; grant {; id = unknown("a"); }`, Plans: diffcheck.Update, Cloud: list("acl", "grantees", "a")},
		),
		naiveAndFixed("unknown IDs that change", "acl", "does not correlate",
			Step{Config: acl + `grant {; id = "a"; }; grant {; id = "b"; }`},
			Step{Config: acl + `grant {; id = unknown("a"); }; grant {; id = unknown("c"); }`, Cloud: list("acl", "grantees", "a", "c")},
		),
		naiveAndFixed("an unknown Optional+Computed set", "acl", "does not correlate",
			Step{Config: acl + `regions = ["north"]`},
			Step{Config: acl + `note = "n"; regions = unknown(["south"])`, Cloud: list("acl", "regions", "south")},
		),
		naiveAndFixed("an API with quirks", "fw_webhook", `.note: was null, but now cty.StringVal("")`,
			Step{Config: webhook + `secret = "s3cret"`, State: `{"note": null, "events": ["push", "issue"], "method": null, "secret": "s3cret"}`},
		),
		[]Scenario{
			story("quirks hide no drift", "example_fw_webhook",
				Step{Config: webhook},
				Step{Config: webhook, Before: emptied("hook", "events"), Plans: diffcheck.Update, Cloud: list("hook", "events", "issue", "ping", "push")},
			),
			story("known values decide as before", "example_instance",
				Step{Config: small + `host = "h-1"`},
				Step{Config: small, Plans: diffcheck.Update},
				Step{Config: vm + `type = "m5.large"`, Plans: diffcheck.DeleteThenCreate},
				Step{Config: vm + `type = unknown("m5.large")`, Plans: diffcheck.DeleteThenCreate},
			),
			story("create before destroy", "example_instance",
				Step{Config: small + "lifecycle {; create_before_destroy = true; }"},
				Step{
					Config: `name = unknown("vm2"); type = unknown("t3.small"); lifecycle {; create_before_destroy = true; }`,
					State:  `{"id": "vm2"}`, Cloud: absent("vm"),
				},
			),
			story("zones follow subnets", "example_scaling_group",
				Step{Config: group + `subnets = ["subnet-a"]`, State: `{"availability_zones": ["zone-a"]}`},
				Step{Config: group + `subnets = ["subnet-b"]`, Plans: diffcheck.Update, State: `{"availability_zones": ["zone-b"]}`},
				Step{Config: group + `subnets = unknown(["subnet-b"])`, Plans: diffcheck.Update, State: `{"availability_zones": ["zone-b"]}`},
				Step{Config: group + `subnets = unknown(null); availability_zones = ["zone-c"]`, State: `{"availability_zones": ["zone-c"]}`},
				Step{Config: group + `availability_zones = unknown(["zone-d"])`, Plans: diffcheck.Update, State: `{"availability_zones": ["zone-d"]}`},
			),
		},
	)
}
