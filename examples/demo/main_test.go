package main

import (
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/diffcheck"
)

func TestDemo(t *testing.T) {
	for range 5 {
		text, ok := run(failures)
		for _, want := range []string{
			"fails: attribute mismatch: rule.", "unstable-set-hash", `.tags_all: new element "Name" has appeared`, "unknown-tags",
			"changed the planned action from Update to DeleteThenCreate", "replacement-changed",
			".availability_zones: was known, but now unknown", "known-became-unknown", "was present, but now absent", "object-absent",
			"sdkguard.Server", "fwguard.Reconcile", "sdkguard.ReadBack", "write-lost",
		} {
			if !ok || !strings.Contains(text, want) {
				t.Fatalf("passed: %t; want %s in:\n%s", ok, want, text)
			}
		}
	}
}

func TestDemoCanFail(t *testing.T) {
	sound := failure{resource: "naive_bucket", symptom: "has appeared", try: apply("\nname = \"known\"")}
	if text, ok := run([]failure{sound}); ok || !strings.Contains(text, "DID NOT FAIL") {
		t.Errorf("a naive form that passes went unnoticed:\n%s", text)
	}
	broken := failures[1]
	broken.try = func(string) ([]diffcheck.Finding, error) { return failures[1].try("example_naive_bucket") }
	if text, ok := run([]failure{broken}); ok || !strings.Contains(text, "DID NOT PASS") {
		t.Errorf("a fixed form that fails went unnoticed:\n%s", text)
	}
}
