package logscan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// explainLegacy compares the dumps anew, for all that the one printed reason leaves out.
func explainLegacy(f *diffcheck.Finding, plan, apply *diffcheck.Diff) {
	if isCostly(plan) || isCostly(apply) {
		f.Detail = "the dumps are not compared: their keys are too deep, or too many read as patterns"
		return
	}
	change := describer(plan, apply)
	var facts, lines []string
	for _, found := range diffcheck.Legacy(plan, apply) {
		reason, holes := tfmsg.Parse(found.Message)
		// Terraform lists extra attributes in map order.
		bothExtra := reason == tfmsg.LegacyExtra && tfmsg.Of(f.Message) == tfmsg.LegacyExtra
		printed := bothExtra || withoutSpaces(found.Message) == withoutSpaces(f.Message)
		if printed || (f.Cause == "" && found.Cause == diffcheck.CauseUnstableSetHash) {
			f.Cause, f.Fault = found.Cause, found.Fault
		}
		if printed {
			f.Key = found.Key
		}
		if found.Detail != "" && !slices.Contains(facts, found.Detail) && len(facts) < detailLines {
			facts = append(facts, found.Detail)
		}
		switch {
		case reason == tfmsg.LegacyExtra && f.Fault == diffcheck.FaultTerraform:
			lines = append(lines, "only during apply, as for a new resource: "+holes[0])
		case reason == tfmsg.LegacyExtra:
			for key := range strings.SplitSeq(holes[0], ", ") {
				lines = append(lines, "only during apply: "+key+change(key, apply))
			}
		case reason == tfmsg.LegacyMismatch:
			lines = append(lines, "only in the plan: "+found.Key+change(found.Key, plan))
		case !printed:
			lines = append(lines, found.Message)
		}
	}
	if len(facts)+len(lines) == 0 && f.Cause == "" {
		facts = []string{"Terraform 0.11 accepts these two diffs"}
	}
	f.Detail = strings.Join(append(facts, lines...), "\n")
}

// isCostly reports keys that no provider has, on which Terraform's comparison is
// not linear: it takes a key with a "~" for a pattern, and tries it on all others.
func isCostly(d *diffcheck.Diff) bool {
	patterns := 0
	for k := range d.Attributes {
		if strings.Contains(k, "~") && strings.ContainsAny(k, `\+*?()|[]{}^$`) {
			patterns++
		}
		if patterns > 200 || strings.Count(k, ".") >= 64 {
			return true
		}
	}
	return false
}

// describer returns a function that prints the change of one key. It hides a value,
// under whatever key, that either diff flags as sensitive or has under a secret name.
func describer(diffs ...*diffcheck.Diff) func(key string, d *diffcheck.Diff) string {
	secret := map[string]bool{}
	for _, d := range diffs {
		for key, a := range d.Attributes {
			isCount := strings.HasSuffix(key, ".#") || strings.HasSuffix(key, ".%")
			if a.Sensitive || (!isCount && secretname.InPath(key)) {
				secret[a.Old], secret[a.New] = true, true
			}
		}
	}
	delete(secret, "")
	return func(key string, d *diffcheck.Diff) string {
		a := d.Attributes[key]
		a.Old, a.New = secretname.Document(a.Old), secretname.Document(a.New)
		switch {
		case a.Sensitive || secret[a.Old] || secret[a.New]:
			return " " + secretname.Mask
		case a.NewComputed || strings.Contains(a.New, "${"):
			return fmt.Sprintf(` ("%s" => not yet known)`, shorten(a.Old, 60))
		}
		return fmt.Sprintf(` ("%s" => "%s")`, shorten(a.Old, 60), shorten(a.New, 60))
	}
}
