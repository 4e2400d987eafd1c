package tags

import (
	"cmp"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf16"
	"unicode/utf8"

	"github.com/tfsteady/tfsteady/tags/internal/tagcore"
)

// Rules are a cloud's limits on tags. A zero field sets no limit. Services differ
// from their cloud's general rules, so adjust the copy that [AWS], [Azure], [GCP]
// or [Kubernetes] returns; docs/tags.md lists the known exceptions.
//
// These services are known to differ from their cloud:
//   - AWS IAM users and roles: keys ignore case. Adjust CaselessKeys.
//   - AWS S3 objects: fewer tags, and lengths in UTF-16 units. Adjust MaxTags = 10, UTF16Lengths.
//   - AWS EC2: any character, but no space or / in keys exposed in instance metadata. Adjust KeyPatterns,
//     ValuePatterns.
//   - AWS Auto Scaling: any printable character. Adjust KeyPatterns, ValuePatterns.
//   - AWS ECS, Batch: aws: is reserved in any case, and in values too. Adjust Validate.
//   - Azure storage accounts: shorter keys. Adjust MaxKeyLength = 128.
//   - Azure Automation, CDN, DNS, Log Analytics saved searches: fewer tags. Adjust MaxTags = 15.
//   - Azure Front Door, Traffic Manager, DNS: no # or : in keys; the last two exclude further characters.
//     Adjust KeyPatterns.
//   - GCP Bigtable: keys and values are also under 128 bytes. Adjust Validate.
//   - GCP Spanner: ASCII only. Adjust KeyPatterns, ValuePatterns.
type Rules struct {
	Name string // in errors

	MaxTags                      int
	MaxKeyLength, MaxValueLength int  // in code points
	UTF16Lengths                 bool // count UTF-16 units instead

	KeyPatterns, ValuePatterns []Pattern // all must match

	// ReservedPrefixes mark the cloud's own tags, which are treated as ignored.
	ReservedPrefixes []string
	// CloudAdds reports the keys that the cloud adds by itself, and that users may
	// set too. Unless configured, they are left alone, even under [Exclusive].
	CloudAdds func(key string) bool
	// CaselessKeys has the effect of the option [CaselessKeys].
	CaselessKeys bool
}

// A Pattern is a rule about characters.
type Pattern struct {
	Regexp *regexp.Regexp
	Rule   string // completes "… requires that a key" or "a value"
}

// Enforce checks the merged tags against r at plan time, in place of any earlier
// rules. A tag that the resource already has is not checked again.
func Enforce(r Rules) Option {
	r.Name = cmp.Or(r.Name, "the cloud")
	cloud := tagcore.Cloud{
		Name:       r.Name,
		MaxTags:    r.MaxTags,
		Reserved:   slices.Clone(r.ReservedPrefixes),
		Adds:       r.CloudAdds,
		Caseless:   r.CaselessKeys,
		CheckKey:   r.checker("key", r.MaxKeyLength, slices.Clone(r.KeyPatterns)),
		CheckValue: r.checker("value", r.MaxValueLength, slices.Clone(r.ValuePatterns)),
	}
	return forPolicy("Enforce", r.Name, func(p *tagcore.Policy) { p.Cloud = cloud })
}

func (r Rules) checker(what string, limit int, patterns []Pattern) func(string) error {
	return func(s string) error {
		n, unit := utf8.RuneCountInString(s), "characters"
		if r.UTF16Lengths {
			n, unit = len(utf16.Encode([]rune(s))), "UTF-16 units"
		}
		if limit > 0 && n > limit {
			return fmt.Errorf("%s allows at most %d %s in a %s, and this one has %d", r.Name, limit, unit, what, n)
		}
		for _, p := range patterns {
			if p.Regexp != nil && !p.Regexp.MatchString(s) {
				return fmt.Errorf("%s requires that a %s %s", r.Name, what, cmp.Or(p.Rule, "match "+p.Regexp.String()))
			}
		}
		return nil
	}
}

const (
	gcpLetter = `\p{Ll}\p{Lo}\p{Lm}`
	dnsLabel  = `[a-z0-9]([-a-z0-9]*[a-z0-9])?`
	kubeName  = `[A-Za-z0-9]([-_.A-Za-z0-9]*[A-Za-z0-9])?`
)

var (
	awsText  = Pattern{regexp.MustCompile(`^[\p{L}\p{M}\p{N}\p{Z}+\-=._:/@]*$`), "hold only letters, digits, spaces and + - = . _ : / @"}
	notEmpty = Pattern{regexp.MustCompile(`(?s).`), "not be empty"}
	// The links that Azure keeps between resources have a resource ID in their key.
	azureKey = Pattern{
		regexp.MustCompile(`^((?i:hidden-(link|related):)[^<>%&\\?\p{Cc}]*|[^<>%&\\?/\p{Cc}]*)$`),
		`hold no control character and none of < > % & \ ? /`,
	}
	gcpText  = Pattern{regexp.MustCompile(`^[` + gcpLetter + `\p{M}\p{N}_-]*$`), "hold only lower-case or international letters, digits, _ and -"}
	gcpStart = Pattern{regexp.MustCompile(`^[` + gcpLetter + `]`), "start with a letter"}
	kubeKey  = Pattern{
		regexp.MustCompile(`^(` + dnsLabel + `(\.` + dnsLabel + `)*/)?` + kubeName + `$`),
		"be letters and digits with - _ . only inside, after an optional DNS name and /",
	}
	kubeLengths = Pattern{regexp.MustCompile(`^([^/]{1,253}/)?[^/]{1,63}$`), "have at most 253 characters in its prefix and 63 in its name"}
	kubeValue   = Pattern{regexp.MustCompile(`^(` + kubeName + `)?$`), "be empty, or letters and digits with - _ . only inside"}
)

func azureAdds(key string) bool { return strings.HasPrefix(strings.ToLower(key), "hidden-") }

func gcpAdds(key string) bool { return strings.HasPrefix(key, "goog-") }

var (
	kubeDomain = regexp.MustCompile(`^([^/]+\.)?(kubernetes|k8s)\.io/`)
	// The labels without a prefix that controllers put on the objects they make.
	kubeControllerKeys = []string{"controller-uid", "job-name", "pod-template-hash", "controller-revision-hash", "pod-template-generation"}
)

func kubeAdds(key string) bool {
	if strings.HasPrefix(key, "app.kubernetes.io/") {
		return false // these are for users to set
	}
	return kubeDomain.MatchString(key) || slices.Contains(kubeControllerKeys, key)
}

// AWS returns the rules that most AWS services have.
func AWS() Rules {
	return Rules{
		Name: "AWS", MaxTags: 50, MaxKeyLength: 128, MaxValueLength: 256,
		KeyPatterns: []Pattern{awsText, notEmpty}, ValuePatterns: []Pattern{awsText}, ReservedPrefixes: []string{"aws:"},
	}
}

// Azure returns the rules of Azure Resource Manager.
func Azure() Rules {
	return Rules{
		Name: "Azure", MaxTags: 50, MaxKeyLength: 512, MaxValueLength: 256,
		KeyPatterns: []Pattern{azureKey, notEmpty}, CloudAdds: azureAdds, CaselessKeys: true,
	}
}

// GCP returns the rules for Google Cloud labels.
func GCP() Rules {
	return Rules{
		Name: "GCP", MaxTags: 64, MaxKeyLength: 63, MaxValueLength: 63,
		KeyPatterns: []Pattern{gcpText, gcpStart}, ValuePatterns: []Pattern{gcpText}, CloudAdds: gcpAdds,
	}
}

// Kubernetes returns the rules for Kubernetes labels.
func Kubernetes() Rules {
	return Rules{
		Name: "Kubernetes", MaxValueLength: 63,
		KeyPatterns: []Pattern{kubeKey, kubeLengths}, ValuePatterns: []Pattern{kubeValue},
		CloudAdds: kubeAdds,
	}
}
