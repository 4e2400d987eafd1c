package tags_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	"github.com/tfsteady/tfsteady/tags"
)

func check(r tags.Rules, own kv) string {
	_, _, err := policy(tags.Enforce(r)).Plan(nil, own)
	return message(err)
}

func TestRulesAtTheirLimits(t *testing.T) {
	utf16 := tags.AWS()
	utf16.UTF16Lengths = true
	for _, c := range []struct {
		rules             tags.Rules
		letter            string
		count, key, value int
		unit              string
	}{
		{tags.AWS(), "𠮷", 50, 128, 256, "characters"},
		{utf16, "漢", 50, 128, 256, "UTF-16 units"},
		{tags.Azure(), "漢", 50, 512, 256, "characters"},
		{tags.GCP(), "é", 64, 63, 63, "characters"},
	} {
		key, value := strings.Repeat(c.letter, c.key), strings.Repeat(c.letter, c.value)
		full := kv{key: value}
		for i := 1; i < c.count; i++ {
			full[fmt.Sprint("k", i)] = ""
		}
		same(t, c.rules.Name, check(c.rules, full), "")
		full["more"] = ""
		same(t, "count", check(c.rules, full), fmt.Sprintf("%s allows at most %d tags, and there are %d: %[3]d from the resource and 0 from the provider's defaults", c.rules.Name, c.count, c.count+1))
		const tooLong = "key %q in the resource's tags: %s allows at most %d %s in a %s, and this one has %d"
		same(t, "key", check(c.rules, kv{key + "a": ""}), fmt.Sprintf(tooLong, key+"a", c.rules.Name, c.key, c.unit, "key", c.key+1))
		same(t, "value", check(c.rules, kv{"k": value + "a"}), fmt.Sprintf(tooLong, "k", c.rules.Name, c.value, c.unit, "value", c.value+1))
	}
	same(t, "surrogates", check(utf16, kv{"k": strings.Repeat("𠮷", 129)}), `key "k" in the resource's tags: AWS allows at most 256 UTF-16 units in a value, and this one has 258`)
}

func TestRulesOnCharacters(t *testing.T) {
	const (
		aws      = "hold only letters, digits, spaces and + - = . _ : / @"
		azure    = `Azure requires that a key hold no control character and none of < > % & \ ? /`
		gcp      = "hold only lower-case or international letters, digits, _ and -"
		kubeKey  = "Kubernetes requires that a key be letters and digits with - _ . only inside, after an optional DNS name and /"
		kubeSize = "Kubernetes requires that a key have at most 253 characters in its prefix and 63 in its name"
	)
	a := func(n int) string { return strings.Repeat("a", n) }
	own := tags.Rules{KeyPatterns: []tags.Pattern{{}, {Regexp: regexp.MustCompile(`^x`)}}}
	for _, c := range []struct {
		rules            tags.Rules
		key, value, want string
	}{
		{tags.AWS(), "Né 1+-=._:/@", "", ""},
		{tags.AWS(), "a,b", "", "AWS requires that a key " + aws},
		{tags.AWS(), "k", "secret\n", "AWS requires that a value " + aws},
		{tags.AWS(), "aws:k", "", `AWS reserves the prefix "aws:"`},
		{tags.Azure(), "a b#:", `<>%&\?/`, ""},
		{tags.Azure(), "a/b", "", azure},
		{tags.Azure(), "a\tb", "", azure},
		{tags.GCP(), "漢a_1-", "1", ""},
		{tags.GCP(), "Env", "", "GCP requires that a key " + gcp},
		{tags.GCP(), "k", "a.b", "GCP requires that a value " + gcp},
		{tags.GCP(), "1a", "", "GCP requires that a key start with a letter"},
		{tags.GCP(), "", "", "GCP requires that a key start with a letter"},
		{tags.Kubernetes(), "app.kubernetes.io/Part_of", "", ""},
		{tags.Kubernetes(), a(253) + "/" + a(63), a(63), ""},
		{tags.Kubernetes(), a(254) + "/a", "", kubeSize},
		{tags.Kubernetes(), a(64), "", kubeSize},
		{tags.Kubernetes(), "a-", "", kubeKey},
		{tags.Kubernetes(), "Upper/a", "", kubeKey},
		{tags.Kubernetes(), "k", a(64), "Kubernetes allows at most 63 characters in a value, and this one has 64"},
		{tags.Kubernetes(), "k", "-a", "Kubernetes requires that a value be empty, or letters and digits with - _ . only inside"},
		{tags.Kubernetes(), "k8s.io/a", "", ""},
		{tags.Kubernetes(), "kubernetes.io/service-name", "web", ""},
		{tags.Azure(), "hidden-link:/subscriptions/1/resourceGroups/g", "Resource", ""},
		{tags.Azure(), "hidden-link: /app-insights-resource-id", "", ""},
		{tags.Azure(), "hidden-link:/a?b", "", azure},
		{tags.Azure(), "", "", "Azure requires that a key not be empty"},
		{tags.AWS(), "", "", "AWS requires that a key not be empty"},
		{own, "y", "", "the cloud requires that a key match ^x"},
	} {
		if c.want != "" {
			c.want = fmt.Sprintf("key %q in the resource's tags: %s", c.key, c.want)
		}
		same(t, c.key, check(c.rules, kv{c.key: c.value}), c.want)
	}
	same(t, "case", check(tags.Azure(), pairs("Env=1,env=1")), `key "env" in the resource's tags: it collides with "Env", since keys ignore case`)
}

func TestKeysThatACloudAdds(t *testing.T) {
	for _, c := range []struct {
		rules         tags.Rules
		added, others string
	}{
		{tags.Kubernetes(), "topology.kubernetes.io/zone batch.kubernetes.io/job-name kubernetes.io/os k8s.io/a job-name", "app.kubernetes.io/name xkubernetes.io/a app"},
		{tags.GCP(), "goog-dataproc-cluster-name", "google"},
		{tags.Azure(), "hidden-link:/subscriptions/1 Hidden-Title", "hidden"},
	} {
		remote := pairs(strings.ReplaceAll(c.added+" "+c.others, " ", ","))
		got, err := policy(tags.Enforce(c.rules), tags.Exclusive()).Read(*state("", ""), remote)
		same(t, c.rules.Name, message(err), "")
		same(t, c.rules.Name, got.All, pairs(strings.ReplaceAll(c.others, " ", ",")))
	}
}

func TestErrorsHideSensitiveKeys(t *testing.T) {
	_, _, err := policy(tags.Sensitive(), tags.Enforce(tags.Azure())).Plan(nil, pairs("se/cret=1,Se/cret=2"))
	if err == nil || strings.Contains(err.Error(), "cret") {
		t.Errorf("got %v, want an error without the key", err)
	}
}
