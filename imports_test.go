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
	{"testing", []string{"hashtest", "plantest"}},
	{"pgregory.net/rapid", []string{"hashtest", "plantest"}},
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
}

// violations lists the imports among deps that the package pkg must not have.
func violations(pkg string, deps []string) (found []string) {
	for _, rule := range importRules {
		allowed := slices.ContainsFunc(rule.allowed, func(pattern string) bool {
			ok, _ := path.Match(pattern, path.Base(pkg))
			return ok
		})
		i := slices.IndexFunc(deps, func(dep string) bool { return dep == rule.prefix || strings.HasPrefix(dep, rule.prefix+"/") })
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
		if found := violations(name, p.Deps); len(found) > 0 {
			t.Errorf("%s imports %s", name, found)
		}
	}
	if checked == 0 || len(violations("tags/fwtags", []string{"github.com/hashicorp/terraform-plugin-sdk/v2/diag", "testing"})) != 2 {
		t.Error("the rules catch nothing")
	}
}
