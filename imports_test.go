package tfsteady_test

import (
	"os/exec"
	"slices"
	"strings"
	"testing"
)

const module = "github.com/tfsteady/tfsteady"

// layers is the diagram of the harness in docs/contributing.md: a package imports only those in earlier rows.
var layers = []string{
	"ctyutil baseline",
	"tfschema draft",
	"client/bridge",
	"client",
	"client/binary client/builtin change statefile",
	"config",
	"redact generate",
	"apply survey",
	"ask",
	"sweep exercise upgrade",
}

// The modules that each kind of package needs, and those that they bring along.
const (
	textModules      = "golang.org/x/text"
	protocolModules  = "github.com/hashicorp/terraform-plugin-go github.com/vmihailenco/msgpack/v5 github.com/vmihailenco/tagparser/v2 "
	loggingModules   = "github.com/hashicorp/terraform-plugin-log github.com/hashicorp/go-hclog github.com/fatih/color github.com/mattn/go-colorable github.com/mattn/go-isatty golang.org/x/sys github.com/mitchellh/go-testing-interface "
	frameworkModules = protocolModules + loggingModules + "github.com/hashicorp/terraform-plugin-framework " + textModules
	ctyModules       = "github.com/zclconf/go-cty github.com/apparentlymart/go-textseg/v15 " + textModules
	// Package convert takes values from either cty, and from the protocol.
	convertModules = protocolModules + "github.com/hashicorp/go-cty " + ctyModules
	checkModules   = "github.com/hashicorp/terraform-json github.com/hashicorp/go-version " + convertModules
	hashModules    = " github.com/zeebo/xxh3 github.com/klauspost/cpuid/v2"
	// sdkModules stands for whatever SDKv2's helper/schema links, which each of its providers has.
	sdkModules = "SDKv2"
)

// shipped lists the modules that each package in a provider may link.
var shipped = map[string]string{
	"tags":               ctyModules,
	"idnorm":             textModules,
	"diffcheck":          checkModules,
	"diffcheck/logscan":  checkModules,
	"diffcheck/fwguard":  frameworkModules,
	"tags/fwtags":        frameworkModules + " " + convertModules,
	"idnorm/fwid":        frameworkModules,
	"hashing":            sdkModules + hashModules,
	"tags/sdktags":       sdkModules + hashModules,
	"idnorm/sdkid":       sdkModules + hashModules,
	"diffcheck/sdkguard": sdkModules,
}

// list returns a line of go list for each package that matches, and with -deps for each that they need.
func list(t *testing.T, format string, args ...string) []string {
	t.Helper()
	out, err := exec.CommandContext(t.Context(), "go", append([]string{"list", "-f", format}, args...)...).Output()
	check(t, err)
	return slices.Compact(slices.Sorted(strings.FieldsSeq(string(out))))
}

func modulesOf(t *testing.T, args ...string) []string {
	t.Helper()
	return slices.DeleteFunc(list(t, "{{with .Module}}{{.Path}}{{end}}", append([]string{"-deps"}, args...)...), func(m string) bool { return m == module })
}

func TestWhatShippedPackagesLink(t *testing.T) {
	ofSDK := modulesOf(t, sdk+"helper/schema")
	for name, modules := range shipped {
		allowed := strings.Fields(modules)
		if slices.Contains(allowed, sdkModules) {
			allowed = append(allowed, ofSDK...)
		}
		for _, linked := range modulesOf(t, "./"+name) {
			if !slices.Contains(allowed, linked) {
				t.Errorf("%s links %s", name, linked)
			}
		}
		// go mod tidy puts what a package's own tests import into the go.sum of each provider.
		if slices.Contains(list(t, `{{join .TestImports " "}} {{join .XTestImports " "}}`, "./"+name), module+"/diffcheck/plantest") {
			t.Errorf("a test of %s imports plantest: move it to internal/testing/e2e", name)
		}
	}
}

func TestTheCommandLinksNeitherSDK(t *testing.T) {
	for _, linked := range modulesOf(t, "./cmd/tfsteady") {
		if strings.HasPrefix(sdk, linked) || strings.HasPrefix(framework, linked) || strings.HasSuffix(linked, "/terraform-exec") || strings.HasSuffix(linked, "/rapid") {
			t.Errorf("the command links %s", linked)
		}
	}
}

func TestNothingImportsAnSDKsTestHarness(t *testing.T) {
	for _, imported := range list(t, "{{.ImportPath}}", "-deps", "-test", "./...") {
		if imported == sdk+"helper/resource" || strings.Contains(imported, "/terraform-plugin-testing") {
			t.Errorf("%s is imported, and its flags clash with a provider's own", imported)
		}
	}
}

func TestLayers(t *testing.T) {
	const harness = module + "/diffcheck/plantest/internal/"
	layerOf := func(path string) int {
		return slices.IndexFunc(layers, func(row string) bool { return slices.Contains(strings.Fields(row), strings.TrimPrefix(path, harness)) })
	}
	for _, line := range list(t, `{{.ImportPath}},{{join .Imports ","}}`, harness+"...") {
		paths := strings.Split(line, ",")
		if layerOf(paths[0]) < 0 {
			t.Errorf("%s is in no layer", paths[0])
		}
		for _, imported := range paths[1:] {
			if strings.HasPrefix(imported, harness) && layerOf(imported) >= layerOf(paths[0]) {
				t.Errorf("%s imports %s", paths[0], imported)
			}
		}
	}
}
