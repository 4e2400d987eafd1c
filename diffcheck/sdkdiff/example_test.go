package sdkdiff_test

import (
	"fmt"

	"github.com/hashicorp/terraform-plugin-sdk/v2/terraform"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/sdkdiff"
)

func ExampleFrom() {
	plan := &terraform.InstanceDiff{Attributes: map[string]*terraform.ResourceAttrDiff{"size": {Old: "1", New: "2"}}}
	fmt.Println(diffcheck.Legacy(sdkdiff.From(plan), sdkdiff.From(nil)))
	// Output: [attribute mismatch: size]
}
