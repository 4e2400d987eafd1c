package sweep

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/agext/levenshtein"
	"github.com/zclconf/go-cty/cty"
	"github.com/zclconf/go-cty/cty/convert"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/draft"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
)

// Options are plantest.SweepOptions, which explains them.
type Options struct {
	Resources      []string
	Shard, Shards  int
	Seed           uint64
	ProviderConfig string
	Examples       map[string][]string
	States         map[string][]client.State
	Configs        fs.FS
	Budget         int
	Timeout        time.Duration
	Parallelism    int
	Progress       io.Writer

	requestTimeout time.Duration
	quietUntil     time.Time
}

func (o Options) withDefaults() Options {
	o.requestTimeout = o.Timeout / 6
	if o.Timeout <= 0 {
		o.Timeout = 3 * time.Minute
		o.requestTimeout = 10 * time.Second
	}
	if o.Budget <= 0 {
		o.Budget = 3000
	}
	if o.Parallelism <= 0 {
		o.Parallelism = runtime.GOMAXPROCS(0)
	}
	if o.Progress == nil {
		o.Progress = os.Stderr
		o.quietUntil = time.Now().Add(10 * time.Second)
	}
	return o
}

// resources checks the options, and returns the types to sweep.
func (o Options) resources(schemas *tfschema.Provider) ([]string, error) {
	names, err := matching(o.Resources, schemas.ResourceNames())
	if err := errors.Join(err, o.checkStates(schemas), o.checkExamples(schemas)); err != nil {
		return nil, err
	}
	if o.Shard == 0 && o.Shards == 0 {
		return names, nil
	}
	if o.Shard < 1 || o.Shard > o.Shards {
		return nil, fmt.Errorf("SweepOptions.Shard: %d is not from 1 to %d", o.Shard, o.Shards)
	}
	if o.Shard > len(names) {
		return nil, fmt.Errorf("SweepOptions.Shard: %d of %d is empty, since there are only %d resources", o.Shard, o.Shards, len(names))
	}
	// Dealing them out spreads each service's large resources over the shards.
	var shard []string
	for i := o.Shard - 1; i < len(names); i += o.Shards {
		shard = append(shard, names[i])
	}
	return shard, nil
}

func matching(patterns, all []string) ([]string, error) {
	if len(patterns) == 0 {
		return all, nil
	}
	var names []string
	var errs []error
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			errs = append(errs, fmt.Errorf("SweepOptions.Resources: %q: %w", pattern, err))
			continue
		}
		before := len(names)
		for _, name := range all {
			if matches, _ := path.Match(pattern, name); matches {
				names = append(names, name)
			}
		}
		if len(names) == before {
			errs = append(errs, &NoMatch{Pattern: pattern, Nearest: nearest(pattern, all)})
		}
	}
	slices.Sort(names)
	return slices.Compact(names), errors.Join(errs...)
}

// NoMatch says that an entry of Options.Resources matches no resource type.
type NoMatch struct {
	Pattern string
	Nearest []string
}

func (e *NoMatch) Error() string {
	text := fmt.Sprintf("SweepOptions.Resources: the provider has no resource type %q", e.Pattern)
	const typo = 3
	if len(e.Nearest) > 0 && (strings.ContainsAny(e.Pattern, "*?[") || distance(e.Pattern, e.Nearest[0]) <= typo) {
		text += "; the nearest are " + strings.Join(e.Nearest, ", ")
	}
	return text
}

func nearest(pattern string, all []string) []string {
	distances := make(map[string]int, len(all))
	for _, name := range all {
		distances[name] = distance(pattern, name)
	}
	sorted := slices.Clone(all)
	slices.SortStableFunc(sorted, func(a, b string) int { return cmp.Or(distances[a]-distances[b], len(a)-len(b)) })
	return sorted[:min(len(sorted), 3)]
}

// distance counts the edits from a pattern to a name. What a * would cover is free.
func distance(pattern, name string) int {
	literal := strings.Trim(pattern, "*")
	literal = literal[:min(len(literal), 200)]
	switch {
	case strings.Contains(name, literal):
		return 1
	case strings.HasSuffix(pattern, "*"):
		name = name[:min(len(name), len(literal))]
	}
	return levenshtein.Distance(literal, name, nil)
}

func (o Options) checkStates(schemas *tfschema.Provider) error {
	var errs []error
	for _, name := range slices.Sorted(maps.Keys(o.States)) {
		if schemas.Resources[name] == nil {
			errs = append(errs, fmt.Errorf("SweepOptions.States: the provider has no resource type %q", name))
		}
		for i, state := range o.States[name] {
			if err := state.Check(); err != nil {
				errs = append(errs, fmt.Errorf("SweepOptions.States[%q][%d]: %w", name, i, err))
			}
		}
	}
	return errors.Join(errs...)
}

func (o Options) checkExamples(schemas *tfschema.Provider) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(o.Examples)) {
		if err := checkExample(schemas, key, o.Examples[key]); err != nil {
			errs = append(errs, fmt.Errorf("SweepOptions.Examples[%q]: %w", key, err))
		}
	}
	return errors.Join(errs...)
}

func checkExample(schemas *tfschema.Provider, key string, values []string) error {
	resourceType, attribute, isQualified := strings.Cut(key, ".")
	if !isQualified {
		return nil
	}
	if schemas.Resources[resourceType] == nil {
		return errors.New("the provider has no such resource type")
	}
	schema, err := schemas.Resources[resourceType]()
	if err != nil {
		return err
	}
	shape, _ := draft.Root(schema.Block)
	for name := range strings.SplitSeq(attribute, ".") {
		shape = shape.Member(name)
		if shape == nil {
			return fmt.Errorf("there is no attribute %q", name)
		}
		for shape.Elem != nil {
			shape = shape.Elem
		}
	}
	for i, text := range values {
		if _, err := convert.Convert(cty.StringVal(text), shape.Type); err != nil {
			return fmt.Errorf("value %d is no %s", i+1, shape.Type.FriendlyName())
		}
	}
	return nil
}
