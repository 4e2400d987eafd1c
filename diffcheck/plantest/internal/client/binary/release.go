package binary

import (
	"debug/buildinfo"
	"path/filepath"
	"regexp"
	"strings"
)

var versionInName = regexp.MustCompile(`_v?(\d+\.\d+\.\d+)`)

// Version is "1.2.3" for …/terraform-provider-acme_v1.2.3_x5, and empty if the name has none.
func Version(path string) string {
	if found := versionInName.FindStringSubmatch(filepath.Base(path)); found != nil {
		return found[1]
	}
	return ""
}

// PredatesSDKv2 reports a binary that is built on the first SDK, or on Terraform itself.
// Over the protocol those look just like SDKv2.
func PredatesSDKv2(path string) bool {
	info, err := buildinfo.ReadFile(path)
	if err != nil {
		return false
	}
	hasOlder := len(info.Deps) == 0 // only those can be built without modules
	for _, dependency := range info.Deps {
		if strings.HasSuffix(dependency.Path, "/terraform-plugin-sdk/v2") {
			return false
		}
		hasOlder = hasOlder || strings.HasSuffix(dependency.Path, "/terraform-plugin-sdk") || strings.HasSuffix(dependency.Path, "/hashicorp/terraform")
	}
	return hasOlder
}
