package diffcheck

import (
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// Diff is the flat diff of one resource that Terraform 0.11 used, and that SDKv2
// still computes. Package sdkdiff converts the SDK's.
type Diff struct {
	Attributes              map[string]AttrDiff
	Destroy, DestroyTainted bool
}

// AttrDiff is the change of one flat key, such as "rule.123.tags.%".
type AttrDiff struct {
	Old, New                                        string
	NewComputed, NewRemoved, RequiresNew, Sensitive bool
}

// Legacy makes the comparison behind "diffs didn't match during apply". Like
// Terraform, it takes a nil diff for an empty one, skips the key "id", and
// compares keys and flags but never values.
//
// The first finding is the reason that Terraform 0.11 prints. The others follow
// in the order that it would meet them. Extra attributes are one finding, which
// lists them sorted and has the first as its Key.
func Legacy(plan, apply *Diff) []Finding {
	p, a := sortDiff(plan), sortDiff(apply)
	var found []Finding
	forgiven := p.replaces && !a.replaces && !p.insistsOnReplacing()
	if p.replaces != a.replaces && !forgiven {
		found = append(found, replacementMismatch(p, a))
	}
	if p.Destroy != a.Destroy && !forgiven {
		found = append(found, Finding{Message: tfmsg.LegacyDestroy.Text(strconv.FormatBool(p.Destroy), strconv.FormatBool(a.Destroy))})
	}
	keyed := keyMismatches(p, a)
	explainKeys(keyed, p, a)
	found = append(found, keyed...)
	for i := range found {
		found[i].Check = CheckLegacyDiff
	}
	return found
}

// sortedDiff turns Terraform's scans for a prefix into binary searches.
type sortedDiff struct {
	Diff
	keys     []string
	replaces bool
}

func sortDiff(d *Diff) *sortedDiff {
	if d == nil {
		return &sortedDiff{}
	}
	s := &sortedDiff{Diff: *d, keys: make([]string, 0, len(d.Attributes)), replaces: d.DestroyTainted}
	for k, attr := range d.Attributes {
		if k != "id" {
			s.keys = append(s.keys, k)
			s.replaces = s.replaces || attr.RequiresNew
		}
	}
	slices.Sort(s.keys)
	return s
}

// under returns the bounds of the keys that start with prefix.
func (d *sortedDiff) under(prefix string) (from, to int) {
	from, _ = slices.BinarySearch(d.keys, prefix)
	n, _ := slices.BinarySearchFunc(d.keys[from:], prefix, func(k, prefix string) int {
		if strings.HasPrefix(k, prefix) {
			return -1
		}
		return 1
	})
	return from, from + n
}

func isCount(key string) bool { return strings.HasSuffix(key, ".#") || strings.HasSuffix(key, ".%") }

// insistsOnReplacing reports whether a known value forces the replacement, other
// than one in a collection that is being emptied.
func (d *sortedDiff) insistsOnReplacing() bool {
	emptied := make([]bool, len(d.keys))
	for _, k := range d.keys {
		if attr := d.Attributes[k]; isCount(k) && !attr.NewComputed && attr.New == "0" {
			mark(emptied, d, k[:len(k)-1])
		}
	}
	for i, k := range d.keys {
		if attr := d.Attributes[k]; attr.RequiresNew && !attr.NewComputed && !emptied[i] {
			return true
		}
	}
	return false
}

func mark(flags []bool, d *sortedDiff, prefix string) {
	for from, to := d.under(prefix); from < to; from++ {
		flags[from] = true
	}
}

func keyMismatches(plan, apply *sortedDiff) []Finding {
	var found []Finding
	accounted := &accountedFor{diff: apply, flags: make([]bool, len(apply.keys)), done: map[string]error{}}
	covered := 0 // plan keys before this index lie under a computed count
	next := 0    // the first apply key that is not before k
	for i, k := range plan.keys {
		for next < len(apply.keys) && apply.keys[next] < k {
			next++
		}
		if i < covered {
			continue
		}
		attr := plan.Attributes[k]
		if next < len(apply.keys) && apply.keys[next] == k {
			accounted.flags[next] = true
		} else {
			if attr.NewRemoved {
				continue
			}
			placeholder, err := accounted.byTilde(k)
			if err != nil {
				found = append(found, Finding{Key: k, Message: fmt.Sprintf("regexp failed to compile; err: %#v", err)})
			} else if !placeholder && !attr.NewComputed && (!isCount(k) || !plan.replaces) {
				found = append(found, Finding{Key: k, Message: tfmsg.LegacyMismatch.Text(k)})
			}
		}
		if attr.NewComputed && isCount(k) {
			mark(accounted.flags, apply, k[:len(k)-1])
			_, covered = plan.under(k[:len(k)-1])
		}
	}
	var extra []string
	for i, k := range apply.keys {
		if !accounted.flags[i] {
			extra = append(extra, k)
		}
	}
	if len(extra) > 0 {
		found = append(found, Finding{Key: extra[0], Message: tfmsg.LegacyExtra.Text(strings.Join(extra, ", "))})
	}
	return found
}

// accountedFor tracks the apply keys that the plan accounts for.
type accountedFor struct {
	diff  *sortedDiff
	flags []bool
	done  map[string]error // by stem: the blocks of one set all give the same
}

// byTilde accounts for what a vanished key with a "~" may have become, and reports
// whether the key lies in a set element whose hash was still to be computed.
func (e *accountedFor) byTilde(key string) (placeholder bool, err error) {
	if !strings.Contains(key, "~") {
		return false, nil
	}
	stem, offset := key, 0
	for segment := range strings.SplitSeq(key, ".") {
		if digits, ok := strings.CutPrefix(segment, "~"); ok && allDigits(digits) {
			stem, placeholder = key[:offset], true
			break
		}
		offset += len(segment) + 1
	}
	if !placeholder {
		return false, e.byPattern(stem, false)
	}
	err, done := e.done[stem]
	if !done {
		err = e.byPattern(stem, true)
		e.done[stem] = err
	}
	return true, err
}

// byPattern treats stem as Terraform did: as a pattern in which only the dots
// are escaped.
func (e *accountedFor) byPattern(stem string, thenDigit bool) error {
	const operators = `\+*?()|[]{}^$`
	if !strings.ContainsAny(stem, operators) && utf8.ValidString(stem) {
		for from, to := e.diff.under(stem); from < to; from++ {
			rest := e.diff.keys[from][len(stem):]
			e.flags[from] = e.flags[from] || !thenDigit || (rest != "" && allDigits(rest[:1]))
		}
		return nil
	}
	pattern := "^" + strings.ReplaceAll(stem, ".", `\.`)
	if thenDigit {
		pattern += `\d+`
	}
	re, err := regexp.Compile(pattern)
	if err != nil {
		return err
	}
	// Without an alternative, a match starts with the text before the first operator,
	// less a character that the operator may apply to.
	literal := ""
	if i := strings.IndexAny(stem, operators); i > 0 && !strings.Contains(stem, "|") {
		_, last := utf8.DecodeLastRuneInString(stem[:i])
		literal = stem[:i-last]
	}
	for from, to := e.diff.under(literal); from < to; from++ {
		e.flags[from] = e.flags[from] || re.MatchString(e.diff.keys[from])
	}
	return nil
}

func allDigits(s string) bool {
	return s != "" && !strings.ContainsFunc(s, func(r rune) bool { return r < '0' || r > '9' })
}
