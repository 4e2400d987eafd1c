package tfsteady_test

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"path"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tfsteady/tfsteady"

// importRules gives, for each restricted import, the last path elements of the
// packages that may reach it.
var importRules = []struct {
	prefix  string
	allowed []string
}{
	{"github.com/hashicorp/terraform-plugin-sdk", []string{"hashing", "hashtest", "sdk*"}},
	{"github.com/hashicorp/terraform-plugin-framework", []string{"fw*"}},
	{"testing", []string{"hashtest", "plantest", "binary", "tfsteady"}}, // plugin-go's servers bring it along
	{"pgregory.net/rapid", []string{"hashtest"}},
	{"github.com/hashicorp/terraform-plugin-sdk/v2/helper/resource", nil},
	{"github.com/hashicorp/terraform-plugin-testing", nil},
	{"github.com/hashicorp/terraform-plugin-mux", nil},
	{"github.com/hashicorp/terraform-exec", nil},
	{module + "/examples", nil},
	{module + "/internal/testing", nil},
	// Imports run from hooks and tools down to the cores.
	{module + "/tags/sdktags", nil},
	{module + "/tags/fwtags", nil},
	{module + "/idnorm/sdkid", nil},
	{module + "/idnorm/fwid", nil},
	{module + "/diffcheck/sdkdiff", nil},
	{module + "/diffcheck/sdkguard", nil},
	{module + "/diffcheck/fwguard", nil},
	{module + "/diffcheck/logscan", []string{"tfsteady"}},
	{module + "/diffcheck/plantest", []string{"tfsteady"}},
}

// layers is the diagram in docs/contributing.md: a package imports only those in earlier rows.
var layers = [][]string{
	{"internal/ctybuild", "internal/tfmsg", "internal/textfile"},
	{"diffcheck", "internal/ctyutil"},
	{"internal/tfschema", "internal/baseline"},
	{"internal/client"},
	{"internal/client/binary", "internal/client/builtin", "internal/change", "internal/faults"},
	{"internal/config"},
	{"internal/redact"},
	{"internal/apply"},
	{"internal/sweep"},
	{"diffcheck/plantest"},
}

func layerOf(pkg string) int {
	return slices.IndexFunc(layers, func(row []string) bool { return slices.Contains(row, strings.TrimPrefix(pkg, module+"/")) })
}

// backwards lists the imports of pkg that go against the layers. What ships inside a
// provider is in none of them, and may import nothing from the client on.
func backwards(pkg string, deps []string) (found []string) {
	own := layerOf(pkg)
	if strings.HasPrefix(pkg, "cmd/") {
		return nil
	}
	if own < 0 {
		own = layerOf("internal/client")
	}
	for _, dep := range deps {
		if layerOf(dep) >= own {
			found = append(found, dep)
		}
	}
	return found
}

// violations lists the imports among deps that the package pkg must not have.
func violations(pkg string, deps []string) (found []string) {
	for _, rule := range importRules {
		allowed := slices.ContainsFunc(rule.allowed, func(pattern string) bool {
			ok, _ := path.Match(pattern, path.Base(pkg))
			return ok
		})
		i := slices.IndexFunc(deps, func(dep string) bool {
			// A package's own internal parts are Go's to guard.
			return dep == rule.prefix || strings.HasPrefix(dep, rule.prefix+"/") && !strings.HasPrefix(dep, module+"/diffcheck/logscan/internal/")
		})
		if i >= 0 && !allowed {
			found = append(found, deps[i])
		}
	}
	return found
}

func TestImportRules(t *testing.T) {
	out, err := exec.CommandContext(t.Context(), "go", "list", "-json=ImportPath,Deps", "./...").Output()
	if err != nil {
		t.Fatal(err)
	}
	checked := 0
	for dec := json.NewDecoder(bytes.NewReader(out)); dec.More(); {
		var p struct {
			ImportPath string
			Deps       []string
		}
		if err := dec.Decode(&p); err != nil {
			t.Fatal(err)
		}
		name := strings.TrimPrefix(p.ImportPath, module+"/")
		if strings.HasPrefix(name, "examples/") || strings.HasPrefix(name, "internal/testing/") {
			continue
		}
		checked++
		if found := append(violations(name, p.Deps), backwards(name, p.Deps)...); len(found) > 0 {
			t.Errorf("%s imports %s", name, found)
		}
	}
	if checked == 0 || len(violations("tags/fwtags", []string{"github.com/hashicorp/terraform-plugin-sdk/v2/diag", "testing"})) != 2 {
		t.Error("the rules catch nothing")
	}
	if len(backwards("internal/client", []string{module + "/internal/config"})) != 1 || len(backwards("tags", []string{module + "/internal/sweep"})) != 1 {
		t.Error("the layers catch nothing")
	}
}
