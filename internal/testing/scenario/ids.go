package scenario

import (
	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/examples/provider/cloud"
)

func put(id string, o cloud.Object) func(*cloud.Cloud) error {
	return func(c *cloud.Cloud) error { return c.Put(id, &o) }
}

func ids() []Scenario {
	const aggregator = `name = "AGGREGATOR"`
	all := naiveAndFixed("capitals", "aggregator", "was present, but now absent", Step{Config: aggregator, State: `{"id": "AGGREGATOR"}`})
	all = append(all, naiveAndFixed("a slow API", "stream", "was present, but now absent", Step{Config: `name = "jobs"`, State: `{"id": "jobs"}`})...)
	all = append(all,
		story("an upgrade repairs the ID", "example_aggregator",
			Step{Config: aggregator, Old: true, Drifts: true, State: `{"id": "aggregator"}`},
			Step{Config: aggregator, Plans: diffcheck.NoOp, State: `{"id": "AGGREGATOR"}`},
		),
		story("the API's spelling", "example_naive_vault", Step{Config: `name = "my-Vault"`, Drifts: true, State: `{"name": "MY-VAULT"}`}),
		story("the API's spelling", "example_fw_naive_vault",
			Step{Config: `name = "my-Vault"`, Fails: `.name: was cty.StringVal("my-Vault"), but now cty.StringVal("MY-VAULT")`}),
		story("separators in parts", "example_grant",
			Step{Config: `principal = "CORP\\al"; action = "read"; target = "https://h/x,y"`, State: `{"id": "CORP\\al,read,https://h/x,y"}`},
			Step{Config: `principal = "cn=al,dc=corp"; action = "read"; target = "x"`, State: `{"id": "cn=al~1dc=corp~~read~~x", "principal": "cn=al,dc=corp"}`},
		),
		story("import of a pasted ID", "example_grant", Step{
			Config: `principal = "al"; action = "read"; target = "x,y"`, Before: put("al,read,x,y", cloud.Object{}), Import: " al,read,x,y\u00a0\n", Plans: diffcheck.NoOp,
		}),
		story("import with too few parts", "example_grant", Step{
			Config: `principal = "al"; action = "read"; target = "x"`, Import: "al,read", Fails: `ID "al,read": expected 3 parts separated by ","`,
		}),
	)
	const (
		created = `{"name": "my-Vault", "readers": ["Al", "bo"], "key": "https://kms/beta/projects/shop/keys/k"}`
		key     = `; key = "https://kms/beta/projects/shop/keys/k"`
	)
	existing := put("/VAULTS/MY-VAULT", cloud.Object{Fields: map[string]string{"id": "/VAULTS/MY-VAULT", "name": "MY-VAULT"}})
	// In the framework, a respelled member of a set is an update.
	respelled := map[string]string{"example_vault": `["aL", "BO"]`, "example_fw_vault": `["Al", "bo"]`}
	for _, vault := range []string{"example_vault", "example_fw_vault"} {
		all = append(all,
			story("keeps its spelling", vault,
				Step{Config: `name = "my-Vault"; readers = ["Al", "bo"]` + key, State: created},
				Step{Config: `name = "My-vault"; readers = ` + respelled[vault] + key, Plans: diffcheck.NoOp, State: created},
				Step{Config: `name = "my-Vault"; readers = ["Al", "bo"]; key = "https://kms/v1/projects/1001/keys/k"`, Plans: diffcheck.NoOp, State: created},
				Step{Config: `name = "MY-vault"; readers = ["Al", "Cy"]` + key, Plans: diffcheck.Update, State: `{"name": "my-Vault", "readers": ["Al", "Cy"]}`},
				Step{Config: `name = "my-Vault"; key = "https://kms/v1/projects/1002/keys/k"`, Plans: diffcheck.DeleteThenCreate},
				Step{Config: `name = unknown("other")`, Plans: diffcheck.DeleteThenCreate, State: `{"name": "other"}`, Cloud: absent("/VAULTS/MY-VAULT")},
			),
			story("import in another case", vault,
				Step{Config: `name = "my-vault"`, Before: existing, Import: "/Vaults/my-Vault", Plans: diffcheck.NoOp, State: `{"id": "/Vaults/my-Vault"}`}),
		)
	}
	return append(all, story("import keeps the typed name", "example_vault",
		Step{Config: `name = "my-vault"`, Before: existing, Import: "/vaults/my-Vault", State: `{"name": "my-Vault"}`}))
}
