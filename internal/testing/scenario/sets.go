package scenario

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

// With this many tags, two walks of the map all but never agree.
const ruleTags = 24

func rule(name, value string) string {
	var entries []string
	for i := range ruleTags {
		entries = append(entries, fmt.Sprintf("Tag%d = %q", i, value))
	}
	return fmt.Sprintf("rule {; name = %q; tags = { %s }; }; ", name, strings.Join(entries, ", "))
}

func rules(want ...string) func(*cloud.Cloud) error {
	return object("plan", func(o *cloud.Object) (got []string) {
		for _, r := range o.Rules {
			got = append(got, r.Name+":"+r.Tags["Tag0"])
		}
		return got
	}, want)
}

func sets() []Scenario {
	const name = `name = "plan"; `
	small := func(value string) string {
		return name + `rule {; name = "daily"; tags = { Tag0 = "` + value + `" }; }`
	}
	return []Scenario{
		story("multiplies a rule", "example_naive_backup_plan", Step{
			Config: name + rule("daily", "a"), Drifts: true,
			Cloud: object("plan", func(o *cloud.Object) bool { return len(o.Rules) > 1 }, true),
		}),
		story("sends an empty rule", "example_naive_backup_plan",
			Step{Config: small("a"), Cloud: rules("daily:a")},
			Step{Config: small("b"), Drifts: true, Cloud: object("plan", func(o *cloud.Object) bool {
				return slices.ContainsFunc(o.Rules, func(r cloud.Rule) bool { return r.Name == "" })
			}, true)},
		),
		story("life cycle", "example_backup_plan",
			Step{Config: name + rule("daily", "a") + rule("weekly", "a"), Cloud: rules("daily:a", "weekly:a")},
			Step{Config: name + rule("daily", "b") + rule("weekly", "a"), Plans: diffcheck.Update, Cloud: rules("daily:b", "weekly:a")},
			Step{Config: name + rule("daily", "b"), Plans: diffcheck.Update, Cloud: rules("daily:b")},
			Step{Config: name + `rule {; name = unknown("hourly"); tags = { Tag0 = "c" }; }`, Cloud: rules("hourly:c")},
			Step{Config: "-", Plans: diffcheck.Delete, Cloud: absent("plan")},
		),
		story("unknown that turns out unchanged, which takes sdkguard.Server", "example_backup_plan",
			Step{Config: name + `rule {; name = "a"; schedule = "1"; }; rule {; name = "b"; }`},
			Step{Config: name + `rule {; name = "a"; schedule = unknown("1"); }; rule {; name = "c"; }`, Plans: diffcheck.Update},
		),
	}
}
