package main

import (
	"slices"
	"testing"

	"github.com/terraform-provider-openstack/terraform-provider-openstack/v3/openstack"

	"github.com/tfsteady/tfsteady/hashing/hashtest"
)

func TestAudit(t *testing.T) {
	problems := hashtest.Audit(openstack.Provider())
	for _, p := range problems {
		t.Log(p)
	}
	for resource, kinds := range map[string][]hashtest.Kind{
		"openstack_compute_instance_v2":    {hashtest.Unstable, hashtest.Collision},
		"openstack_blockstorage_volume_v3": {hashtest.Unstable, hashtest.Panic},
	} {
		for _, kind := range kinds {
			if !slices.ContainsFunc(problems, func(p hashtest.Problem) bool {
				return p.Resource == resource && p.Attribute == "scheduler_hints" && p.Kind == kind
			}) {
				t.Errorf("%s: no %s", resource, kind)
			}
		}
	}
}
