package logscan

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck"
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
		printed := withoutSpaces(found.Message) == withoutSpaces(f.Message) ||
			strings.HasPrefix(found.Message, "extra attributes") && strings.HasPrefix(f.Message, "extra attributes")
		if printed || f.Cause == "" && found.Cause == diffcheck.CauseUnstableSetHash {
			f.Cause, f.Fault = found.Cause, found.Fault
		}
		if printed {
			f.Key = found.Key
		}
		if found.Detail != "" && !slices.Contains(facts, found.Detail) && len(facts) < detailLines {
			facts = append(facts, found.Detail)
		}
		if keys, extra := strings.CutPrefix(found.Message, "extra attributes: "); extra && f.Fault == diffcheck.FaultTerraform {
			lines = append(lines, "only during apply, as for a new resource: "+keys)
		} else if extra {
			for k := range strings.SplitSeq(keys, ", ") {
				lines = append(lines, "only during apply: "+k+change(apply.Attributes[k]))
			}
		} else if strings.HasPrefix(found.Message, "attribute mismatch") {
			lines = append(lines, "only in the plan: "+found.Key+change(plan.Attributes[found.Key]))
		} else if !printed {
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

// describer hides a value that either diff flags as sensitive, under whatever key.
func describer(diffs ...*diffcheck.Diff) func(diffcheck.AttrDiff) string {
	secret := map[string]bool{}
	for _, d := range diffs {
		for _, a := range d.Attributes {
			if a.Sensitive {
				secret[a.Old], secret[a.New] = true, true
			}
		}
	}
	delete(secret, "")
	return func(a diffcheck.AttrDiff) string {
		switch {
		case a.Sensitive || secret[a.Old] || secret[a.New]:
			return " (sensitive value)"
		case a.NewComputed || strings.Contains(a.New, "${"):
			return fmt.Sprintf(` ("%s" => not yet known)`, shorten(a.Old, 60))
		}
		return fmt.Sprintf(` ("%s" => "%s")`, shorten(a.Old, 60), shorten(a.New, 60))
	}
}
