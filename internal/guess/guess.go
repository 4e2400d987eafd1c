// Package guess proposes values for an attribute: from its name, from what a
// validation message says, and from a dictionary of common formats.
package guess

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// formats has two values of each, so that a value can also be changed.
var formats = []struct {
	name   *regexp.Regexp
	values [2]string
}{
	{words(`ipv6_(cidrs?|cidr_blocks?|prefix|prefixes|range)`), [2]string{"2001:db8:1::/64", "2001:db8:2::/64"}},
	{words(`cidrs?|cidr_blocks?|ip_range|ip_prefix|prefixes`), [2]string{"10.0.1.0/24", "10.0.2.0/24"}},
	{words(`mac|mac_address`), [2]string{"02:00:00:00:00:01", "02:00:00:00:00:02"}},
	{words(`email|emails|email_address`), [2]string{"one@example.com", "two@example.com"}},
	{words(`ipv6|ip_v6|ipv6_address`), [2]string{"2001:db8::1", "2001:db8::2"}},
	{words(`ips?|ipv4|ip_v4|address|addresses`), [2]string{"192.0.2.1", "192.0.2.2"}},
	{words(`arns?`), [2]string{"arn:aws:iam::123456789012:role/one", "arn:aws:iam::123456789012:role/two"}},
	{words(`uuid|guid|ids?`), [2]string{"11111111-1111-4111-8111-111111111111", "22222222-2222-4222-8222-222222222222"}},
	{words(`json|document`), [2]string{`{"a":"1"}`, `{"a":"2"}`}},
	{words(`urls?|uri|endpoint`), [2]string{"https://example.com/one", "https://example.com/two"}},
	{words(`at|date|time|timestamp|expiration|expires`), [2]string{"2031-01-01T00:00:00Z", "2032-01-01T00:00:00Z"}},
	{words(`duration|timeout|interval|create|read|update|delete`), [2]string{"10m", "20m"}},
	{words(`domain|hostname|fqdn`), [2]string{"one.example.com", "two.example.com"}},
	{words(`maintenance_window`), [2]string{"mon:01:00-mon:02:00", "tue:01:00-tue:02:00"}},
	{words(`window`), [2]string{"03:00-04:00", "05:00-06:00"}},
	{words(`cron`), [2]string{"0 1 * * *", "0 2 * * *"}},
	{words(`base64`), [2]string{"b25l", "dHdv"}},
	{words(`version`), [2]string{"1.0.0", "2.0.0"}},
	{words(`colou?r`), [2]string{"#111111", "#222222"}},
	{words(`path`), [2]string{"/one", "/two"}},
}

var otherStrings = []string{
	"1", "2", "ONE", "TWO", "one_1", "two_2", "true", "false", "one.example.com.", "two.example.com.", "one/two", "two/one",
	"2031-01-01", "2032-01-01", "01:00", "02:00", "01:00:00", "02:00:00", "PT1H", "PT2H",
	"tcp", "udp", "ingress", "egress", "IPv4", "IPv6", "allow", "deny", "enabled", "disabled",
	"read", "write", "public", "private", "active", "inactive", "all", "none", "default",
	"1:1", "2:2", "80-81", "82-83", "one=1", "two=2", `["one"]`, `["two"]`, "111111", "222222", "123456789012", "210987654321",
}

func words(last string) *regexp.Regexp { return regexp.MustCompile(`(^|_)(` + last + `)$`) }

// Strings lists what to try for a string attribute, the likeliest first.
func Strings(name string) []string {
	var all []string
	for _, f := range formats {
		if f.name.MatchString(name) {
			all = append(all, f.values[:]...)
		}
	}
	stem := strings.ReplaceAll(name, "_", "-")
	all = append(all, stem+"-1", stem+"-2", name+"_1", name+"_2", "one", "two")
	for _, f := range formats {
		all = append(all, f.values[:]...)
	}
	return append(all, otherStrings...)
}

// Numbers is [Strings] for a number.
func Numbers() []string {
	return []string{"1", "2", "10", "20", "60", "120", "100", "200", "1024", "2048", "3600", "7200", "86400", "0.5", "0", "-1"}
}

var (
	quoted    = regexp.MustCompile("\\\\?\"([^\"\\\\]+)\\\\?\"|`([^`]+)`|'([^']+)'")
	bracketed = regexp.MustCompile(`\[([^\[\]]+)\]`)
	listed    = regexp.MustCompile(`(?i)(?:one of|must be|should be|can be|either|values are|values)[: ]+([^\n]+)`)
	word      = regexp.MustCompile(`[\w][\w.:/+-]*\w|\w`)
	number    = regexp.MustCompile(`-?\b\d+(\.\d+)?\b`)
	pattern   = regexp.MustCompile(`regular expression (".*")|regular expression '(.*)'|(\^\S.*\$)`)
)

// Quoted returns the values that a text, such as a description, puts in quotes.
func Quoted(text string) (values []string) {
	for _, m := range quoted.FindAllStringSubmatch(text, 8) {
		values = append(values, m[1]+m[2]+m[3])
	}
	return values
}

// StringsIn returns the strings that a validation message may be asking for.
func StringsIn(message string) (values []string) {
	for _, m := range bracketed.FindAllStringSubmatch(message, 2) {
		values = append(values, Quoted(m[1])...)
		if !strings.ContainsAny(m[1], `"'`) {
			values = append(values, word.FindAllString(m[1], 8)...)
		}
	}
	if m := pattern.FindStringSubmatch(message); m != nil {
		unquoted, _ := strconv.Unquote(m[1]) // empty for the other two forms
		values = append(values, matching(unquoted+m[2]+m[3])...)
	}
	values = append(values, Quoted(message)...)
	if m := listed.FindStringSubmatch(message); m != nil {
		values = append(values, word.FindAllString(m[1], 8)...)
	}
	for _, text := range NumbersIn(message) {
		if n, err := strconv.Atoi(text); err == nil && n > 0 && n <= 256 && (strings.Contains(message, "length") || strings.Contains(message, "char")) {
			values = append(values, strings.Repeat("a", n), strings.Repeat("b", n))
		}
	}
	return values
}

// NumbersIn returns the numbers in a validation message, and then their neighbours.
func NumbersIn(message string) []string {
	found := number.FindAllString(message, 8)
	for _, text := range slices.Clone(found) {
		if n, err := strconv.Atoi(text); err == nil {
			found = append(found, strconv.Itoa(n+1), strconv.Itoa(n-1), strconv.Itoa(2*n))
		}
	}
	return found
}

// ownLine is a value that stands alone in a line, perhaps as a quotation, and has some structure.
var ownLine = regexp.MustCompile(`(?m)^[ \t]*(?:> *)?([^\s"'<>{}]*[/:@][^\s"'<>{}]*\w)[ \t]*$`)

// OwnLines returns each example that a message prints on a line of its own, and a second value of its form.
func OwnLines(message string) (values []string) {
	for _, found := range ownLine.FindAllStringSubmatch(message, 3) {
		values = append(values, found[1], found[1][:len(found[1])-1]+"7")
	}
	return values
}

var notAlphanumeric = regexp.MustCompile(`[^a-zA-Z0-9]`)

// Respelled returns a name in the other ways that rules for names commonly ask for.
func Respelled(name string) []string {
	underscored := notAlphanumeric.ReplaceAllString(name, "_")
	joined := notAlphanumeric.ReplaceAllString(name, "")
	all := []string{underscored, joined, strings.ToUpper(underscored), "1"}
	return slices.DeleteFunc(all, func(other string) bool { return other == name })
}

// Stored returns texts in the forms that providers parse out of their own state.
func Stored() []string {
	return []string{
		"123e4567-e89b-42d3-a456-426614174000", "2030-01-02T03:04:05Z", "1", "{}", "https://example.test/a", "192.0.2.1", "192.0.2.0/24",
		"2001:db8::1", "2001:db8::/32", "1h", "arn:aws:iam::123456789012:role/a", "00:00:5e:00:53:01", "a/b", "a:b",
	}
}
