package idnorm_test

import (
	"slices"
	"strings"
	"sync"
	"testing"

	"pgregory.net/rapid"

	"github.com/tfsteady/tfsteady/idnorm"
)

const (
	farm = "/subscriptions/{subscription}/resourceGroups/{group}/providers/Microsoft.Web/serverFarms/{name}"
	arn  = "arn:{partition}:{service}:{region?}:{account?}:{resource...}"
)

func template(t testing.TB, pattern string, opts ...idnorm.TemplateOption) *idnorm.Template {
	t.Helper()
	tmpl, err := idnorm.NewTemplate(pattern, opts...)
	if err != nil {
		t.Fatal(err)
	}
	return tmpl
}

func TestParse(t *testing.T) {
	for _, c := range []struct {
		pattern, id string
		want        []string
	}{
		{farm, "/subscriptions/S/resourceGroups/Tenants/providers/Microsoft.Web/serverFarms/My.Plan", []string{"S", "Tenants", "My.Plan"}},
		{farm, "/SUBSCRIPTIONS/S/resourcegroups/G/providers/microsoft.web/serverfarms/N", []string{"S", "G", "N"}},
		{"/subscriptions/{s}/topics/{t}/subscriptions/{name}", "/subscriptions/A/topics/subscriptions/subscriptions/B", []string{"A", "subscriptions", "B"}},
		{arn, "arn:aws:s3:::bucket/a:b", []string{"aws", "s3", "", "", "bucket/a:b"}},
		{"{p}:{flow}:{timing}:{method}:{url...}", "p:login:before:POST:https://h/x", []string{"p", "login", "before", "POST", "https://h/x"}},
		{"{a}|{b}", "/x/1|/y/2", []string{"/x/1", "/y/2"}},
		{"{a}__{b}.json", "x_1__y_2.JSON", []string{"x_1", "y_2"}},
	} {
		tmpl := template(t, c.pattern)
		got, err := tmpl.Parse(c.id)
		if err != nil || !slices.Equal(got, c.want) {
			t.Errorf("Parse(%q) = %q, %v", c.id, got, err)
		}
		if id, err := tmpl.Format(c.want...); err != nil || !strings.EqualFold(id, c.id) || !tmpl.Equal(id, c.id) {
			t.Errorf("Format(%q) = %q, %v", c.want, id, err)
		}
	}
}

func TestParseErrors(t *testing.T) {
	const group = "/subscriptions/s/resourceGroups/g"
	tmpl := template(t, farm)
	for id, want := range map[string]string{
		"":                                 `expected "/subscriptions", found the end`,
		"subscriptions/s":                  `expected "/subscriptions", found "subscriptions"`,
		"/subscriptions//resourceGroups/g": `expected a value for {subscription}`,
		"/subscriptions/s/groups/g":        `expected "resourceGroups", found "groups"`,
		"/subscriptions/s/resourceGroupsX": `expected "resourceGroups", found "resourceGroupsX"`,
		group:                              `expected "/providers", found the end`,
		group + "/providers/Microsoft.Web/sites/n":           `expected "serverFarms", found "sites"`,
		group + "/providers/Microsoft.Web/serverFarms/":      `expected a value for {name}, found the end`,
		group + "/providers/Microsoft.Web/serverFarms/n/x/y": `expected the end, found "/x/y"`,
		group + "/providers/Microsoft.Web/serverFarms/n ":    "white space",
	} {
		_, err := tmpl.Parse(id)
		wantError(t, err, `"`+id+`"`, farm, want)
	}
	_, err := tmpl.Format("s", "g")
	wantError(t, err, "expected 3 parts, got 2")
	_, err = tmpl.Format("s", "a/b", "n")
	wantError(t, err, `{group} is "a/b"`)
	_, err = tmpl.Format("s", "", "n")
	wantError(t, err, "{group}")
	for _, none := range []*idnorm.Template{nil, {}} {
		_, err = none.Parse("x")
		wantError(t, err, "NewTemplate")
	}
}

func TestMalformedTemplates(t *testing.T) {
	for pattern, want := range map[string]string{
		"": "at least one part", "a/b": "at least one part", "a/{b": "offset 2", "a}/{b}": "offset 1", "{}": "expected {name}", "{a b}": "expected {name}",
		"{a}{b}": "punctuation after {a}", "{a}x": "punctuation after {a}", "{a}/{a}": `"a" again`, "{a...}/{b}": "the end of the template", "{a...}/": "the end of the template",
	} {
		_, err := idnorm.NewTemplate(pattern)
		wantError(t, err, `"`+pattern+`"`, want)
	}
	_, err := idnorm.NewTemplate("{a}", idnorm.Caseless("b"))
	wantError(t, err, `"b"`, `["a"]`)
}

func TestTemplateEqual(t *testing.T) {
	const stored = "/subscriptions/s/resourceGroups/my-rg/providers/Microsoft.Web/serverFarms/Plan"
	azure := template(t, farm, idnorm.Caseless("group"))
	numbers := map[string]string{"123": "shop"}
	google := template(t, "https://{host}/compute/{version}/projects/{project}/disks/{disk}",
		idnorm.Compare("version", func(_, _ string) bool { return true }),
		idnorm.Compare("project", func(a, b string) bool { return numbers[a] == b || numbers[b] == a }))
	const link = "https://h/compute/v1/projects/shop/disks/d"
	for _, c := range []struct {
		tmpl            *idnorm.Template
		prior, old, new string
		want            bool
	}{
		{azure, stored, "my-rg", "MY-RG", true},
		{azure, stored, "serverFarms", "serverfarms", true},
		{azure, stored, "Plan", "plan", false},
		{template(t, farm, idnorm.Caseless()), stored, "Plan", "plan", true},
		{azure, "not an ID", "ID", "id", false},
		{google, link, "v1", "beta", true},
		{google, link, "shop", "123", true},
		{google, link, "shop", "456", false},
		{template(t, "{a}", idnorm.Compare("a", func(_, _ string) bool { panic("oops") })), "x", "x", "y", false},
	} {
		remote := strings.Replace(c.prior, c.old, c.new, 1)
		if c.tmpl.Equal(c.prior, remote) != c.want || (c.tmpl.Preserve(c.prior, remote) == c.prior) != c.want {
			t.Errorf("%q and %q: want equal = %t", c.prior, remote, c.want)
		}
	}
}

func checkTemplate(t interface{ Fatalf(string, ...any) }, pattern, id string) {
	tmpl, err := idnorm.NewTemplate(pattern)
	if err != nil {
		return
	}
	parts, err := tmpl.Parse(id)
	if err != nil {
		return
	}
	if again, err := tmpl.Format(parts...); err != nil || !idnorm.Equal(again, id) || !tmpl.Equal(again, id) {
		t.Fatalf("%q parses %q as %q, which formats as %q, %v", pattern, id, parts, again, err)
	}
}

func TestTemplateRoundTrip(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		tmpl, _ := idnorm.NewTemplate(rapid.SampledFrom([]string{farm, arn, "{a}__{b}", "{a?},{b}/x"}).Draw(t, "pattern"))
		n := len(tmpl.Names())
		parts := rapid.SliceOfN(rapid.SampledFrom([]string{"a", "B", "providers", "x_", "", "a/b", "a:b"}), n, n).Draw(t, "parts")
		id, err := tmpl.Format(parts...)
		if back, _ := tmpl.Parse(id); err == nil && !slices.Equal(back, parts) {
			t.Fatalf("%q came back as %q", parts, back)
		}
		if err != nil && !slices.ContainsFunc(parts, func(p string) bool { return p == "" || strings.ContainsAny(p, "_/:") }) {
			t.Fatal(err)
		}
		checkTemplate(t, tmpl.String(), strings.ToUpper(id))
	})
}

func FuzzTemplate(f *testing.F) {
	f.Add(arn, "arn:aws:s3:::b")
	f.Add("/\u00e9/{a}.{b?}", "/\u00c9/x.")
	f.Fuzz(func(t *testing.T, pattern, id string) { checkTemplate(t, pattern, id) })
}

func TestTemplateUnderConcurrentUse(t *testing.T) {
	tmpl := template(t, arn, idnorm.Caseless("service"))
	var users sync.WaitGroup
	for range 10 {
		users.Add(1)
		go func() {
			defer users.Done()
			if !tmpl.Equal("arn:aws:S3:::é", "arn:aws:s3:::é") || idnorm.Key("É") != idnorm.Key("e\u0301") {
				t.Error("they differ")
			}
		}()
	}
	users.Wait()
}
