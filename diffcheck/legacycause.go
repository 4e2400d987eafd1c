package diffcheck

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

func replacementMismatch(plan, apply *sortedDiff) Finding {
	f := Finding{
		Message: tfmsg.LegacyReplacement.Text(strconv.FormatBool(plan.replaces), strconv.FormatBool(apply.replaces)),
		Cause:   CauseReplacementChanged,
	}
	side, when := plan, "in the plan"
	if apply.replaces {
		side, when = apply, "during apply"
	}
	forcing := slices.DeleteFunc(slices.Clone(side.keys), func(k string) bool { return !side.Attributes[k].RequiresNew })
	if len(forcing) > 0 {
		f.Key = forcing[0]
		f.Detail = "replacement is forced only " + when + ", by " + strings.Join(forcing, ", ")
	}
	switch {
	case stateLost(plan, apply):
		f.Fault = FaultTerraform
		f.Detail = "the plan has old values and the apply has none: the prior state was gone"
	case apply.hasOldValues():
		f.Fault = FaultProvider
	}
	return f
}

func (d *sortedDiff) hasOldValues() bool {
	return slices.ContainsFunc(d.keys, func(k string) bool {
		old := d.Attributes[k].Old
		return old != "" && (old != "0" || !isCount(k))
	})
}

// stateLost reports that the apply saw no old value at all, not even for a key
// where the plan had one.
func stateLost(plan, apply *sortedDiff) bool {
	return !apply.hasOldValues() && slices.ContainsFunc(apply.keys, func(k string) bool {
		return plan.Attributes[k].Old != "" && !isCount(k)
	})
}

func explainKeys(found []Finding, plan, apply *sortedDiff) {
	if len(found) == 0 {
		return
	}
	twins, lost := findTwins(plan, apply), stateLost(plan, apply)
	for i := range found {
		f := &found[i]
		keys := []string{f.Key}
		message, holes := tfmsg.Parse(f.Message)
		extra := message == tfmsg.LegacyExtra
		if extra {
			keys = strings.Split(holes[0], ", ")
		}
		for _, k := range keys {
			for _, element := range elementsOf(k) {
				if same := twins[element]; same != "" && f.Cause == "" {
					f.Cause, f.Fault, f.Detail = CauseUnstableSetHash, FaultProvider, same
				}
			}
		}
		switch {
		case f.Cause != "":
		case lost:
			f.Fault = FaultTerraform
		case extra && !slices.ContainsFunc(keys, isNoMergedTag):
			f.Cause, f.Fault = CauseUnknownTags, FaultProvider
		}
	}
}

func isNoMergedTag(key string) bool {
	attribute, _, isMember := strings.Cut(key, ".")
	return !isMember || !tfmsg.IsMergedTags(attribute)
}

// elementsOf returns the prefixes of key that end in a set hash. Fewer than five
// digits are taken for a list index. Sets more than 16 deep are not looked into.
func elementsOf(key string) (prefixes []string) {
	end := -1
	for segment := range strings.SplitSeq(key, ".") {
		end += len(segment) + 1
		if len(segment) >= 5 && allDigits(segment) && end > len(segment) && len(prefixes) < 16 {
			prefixes = append(prefixes, key[:end])
		}
	}
	return prefixes
}

// findTwins describes each set element whose content is also there under another hash.
func findTwins(diffs ...*sortedDiff) map[string]string {
	byContent := map[string]map[string]bool{}
	for _, d := range diffs {
		for element, content := range d.elementContents() {
			id := element[:strings.LastIndex(element, ".")] + "\x00" + content
			if byContent[id] == nil {
				byContent[id] = map[string]bool{}
			}
			byContent[id][element] = true
		}
	}
	twins := map[string]string{}
	for _, id := range slices.Sorted(maps.Keys(byContent)) {
		if elements := slices.Sorted(maps.Keys(byContent[id])); len(elements) > 1 {
			text := "the same element under different hashes: " + strings.Join(elements[:min(len(elements), 8)], ", ")
			for _, e := range elements {
				twins[e] = text
			}
		}
	}
	return twins
}

// elementContents leaves out elements that are being removed, have no values,
// or have masked ones, since those would all look alike.
func (d *sortedDiff) elementContents() map[string]string {
	lines, masked := map[string][]string{}, map[string]bool{}
	for _, k := range d.keys {
		attr := d.Attributes[k]
		if attr.NewRemoved || attr.New == "" || isCount(k) {
			continue
		}
		elements := elementsOf(k)
		for i, element := range elements {
			// Hashes of nested sets are left out: they may be the unstable ones.
			rest, from := "", len(element)
			for _, inner := range elements[i+1:] {
				rest, from = rest+k[from:strings.LastIndex(inner, ".")], len(inner)
			}
			lines[element] = append(lines[element], fmt.Sprintf("%s%s=%q", rest, k[from:], attr.New))
			masked[element] = masked[element] || attr.New == "<sensitive>"
		}
	}
	contents := make(map[string]string, len(lines))
	for element, l := range lines {
		if slices.Sort(l); !masked[element] {
			contents[element] = strings.Join(l, "\n")
		}
	}
	return contents
}
