package plantest

import (
	"cmp"
	"fmt"
	"io"
	"maps"
	"os"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tfsteady/tfsteady/diffcheck"
)

// identity is what makes two findings the same fault. It is stored in baselines,
// so how it is derived is a format: see docs/formats.md.
type identity struct {
	resource   string
	check      diffcheck.Check
	path, kind string
}

func (a identity) compare(b identity) int {
	return cmp.Or(cmp.Compare(a.resource, b.resource), cmp.Compare(a.check, b.check), cmp.Compare(a.path, b.path), cmp.Compare(a.kind, b.kind))
}

var (
	indexStep = regexp.MustCompile(`\[("([^"\\]|\\.)*"|[^\]]*)\]`)
	// Terraform prints some map keys as names, and these must not break a line.
	unwritable = regexp.MustCompile(`[^\w.-]`)
	kinds      = []struct {
		name    string
		message *regexp.Regexp
	}{
		{"action-changed", regexp.MustCompile(`^(changed the planned action|the planned action changed)`)},
		{"became-unknown", regexp.MustCompile(`^was known, but now unknown`)},
		{"became-present", regexp.MustCompile(`^(Root object )?was (absent|null), but now`)},
		{"became-absent", regexp.MustCompile(`^(Root object )?was .*, but now (absent|null)$`)},
		{"value-changed", regexp.MustCompile(`^(was |inconsistent values|final value|wrong final)`)},
		{"element-appeared", regexp.MustCompile(`^(new (element|block key)|actual set element)`)},
		{"element-vanished", regexp.MustCompile(`^((element|block key) .* has vanished|planned set element)`)},
		{"length-changed", regexp.MustCompile(`^(block count|block set length|length) changed`)},
		{"not-configured", regexp.MustCompile(`for a non-computed attribute$`)},
		{"not-as-configured", regexp.MustCompile(`^(sensitive )?planned value .*does not match config`)},
	}
)

func identify(resource string, f diffcheck.Finding) identity {
	path := unwritable.ReplaceAllString(indexStep.ReplaceAllString(f.Path, ""), "_")
	id := identity{resource, f.Check, cmp.Or(path, "."), "other"}
	if f.Check == diffcheck.CheckCrash || f.Check == diffcheck.CheckFailsWhenUnknown {
		return id // the provider wrote that message
	}
	for _, k := range kinds {
		if k.message.MatchString(f.Message) {
			id.kind = k.name
			break
		}
	}
	return id
}

func (f Finding) identity() identity {
	resource, _, _ := strings.Cut(f.Address, ".")
	return identify(resource, f.Finding)
}

// A Baseline is a set of accepted findings, so that a provider with old bugs can
// fail CI on new ones only. It knows a finding by resource type, check, path and
// kind of message, and holds no values.
type Baseline struct{ entries map[identity]bool }

const (
	baselineHeader = "tfsteady-baseline"
	maxBaseline    = 64 << 20
)

// NewBaseline accepts every finding of the reports that is not tolerated.
func NewBaseline(reports ...*Report) *Baseline {
	b := &Baseline{map[identity]bool{}}
	for _, r := range reports {
		for _, f := range cmp.Or(r, &Report{}).Findings {
			if !f.Tolerated {
				b.entries[f.identity()] = true
			}
		}
	}
	return b
}

func (b *Baseline) holds(f Finding) bool { return b != nil && b.entries[f.identity()] }

// String returns the baseline's file: a header, and a sorted line for each finding.
func (b *Baseline) String() string {
	var text strings.Builder
	text.WriteString(baselineHeader + " 1\n")
	for _, id := range slices.SortedFunc(maps.Keys(cmp.Or(b, &Baseline{}).entries), identity.compare) {
		fmt.Fprintln(&text, id.resource, id.check, id.path, id.kind)
	}
	return text.String()
}

// ReadBaseline reads a file that [Baseline.String] wrote. It may have blank lines,
// and comments that start with #. The error names the file and the damaged line.
func ReadBaseline(name string) (*Baseline, error) {
	file, err := os.Open(name)
	if err != nil {
		return nil, fmt.Errorf("plantest: baseline: %w", err)
	}
	defer func() { _ = file.Close() }() // it was only read
	if info, err := file.Stat(); err == nil && info.Size() > maxBaseline {
		return nil, fmt.Errorf("plantest: baseline %s is larger than %d MiB", name, maxBaseline>>20)
	}
	b, line, err := parseBaseline(transform.NewReader(file, unicode.BOMOverride(transform.Nop)))
	if err != nil {
		return nil, fmt.Errorf("plantest: baseline %s:%d: %w", name, line, err)
	}
	return b, nil
}

var baselineEntry = regexp.MustCompile(`^[\w-]+ (invalid_plan|final_plan|apply_result|unknown_after_apply|perpetual_diff|unstable_plan|fails_when_unknown|crash) \.\S* `)

func parseBaseline(r io.Reader) (b *Baseline, line int, err error) {
	data, err := io.ReadAll(io.LimitReader(r, 2*maxBaseline))
	if err != nil {
		return nil, 1, err
	}
	for raw := range strings.Lines(strings.NewReplacer("\r\n", "\n", "\r", "\n").Replace(string(data))) {
		line++
		text, _, _ := strings.Cut(raw, "#")
		fields := strings.Fields(text)
		switch text = strings.Join(fields, " "); {
		case text == "":
		case b == nil && text == baselineHeader+" 1":
			b = NewBaseline()
		case b == nil && fields[0] == baselineHeader && len(fields) == 2:
			return nil, line, fmt.Errorf("found %q, and this release reads version 1: upgrade tfsteady", text)
		case b == nil:
			return nil, line, fmt.Errorf("expected %q, found %.200q", baselineHeader+" 1", text)
		case len(fields) != 4 || !baselineEntry.MatchString(text) || !isKind(fields[3]):
			return nil, line, fmt.Errorf("expected RESOURCE CHECK PATH KIND, found %.200q", text)
		default:
			b.entries[identity{fields[0], diffcheck.Check(fields[1]), fields[2], fields[3]}] = true
		}
	}
	if b == nil {
		return nil, line + 1, fmt.Errorf("expected %q, found the end of the file", baselineHeader+" 1")
	}
	return b, line, nil
}

func isKind(name string) bool {
	for _, k := range kinds {
		if k.name == name {
			return true
		}
	}
	return name == "other"
}
