package survey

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
	"github.com/tfsteady/tfsteady/internal/option"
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

	RequestTimeout time.Duration
	quietUntil     time.Time
}

// WithDefaults fills in what is zero.
func (o Options) WithDefaults() Options {
	o.RequestTimeout = o.Timeout / 6
	if o.Timeout <= 0 {
		o.Timeout = 3 * time.Minute
		o.RequestTimeout = 10 * time.Second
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

// Types checks the options, and returns the resource types to search.
func (o Options) Types(schemas *tfschema.Provider) ([]string, error) {
	names, err := Matching(o.Resources, schemas.ResourceNames())
	if err := errors.Join(err, o.checkStates(schemas), o.CheckExamples(schemas)); err != nil {
		return nil, err
	}
	return Share(o, names)
}

// Share returns the shard's part of the work.
func Share[T any](o Options, all []T) ([]T, error) {
	if o.Shard == 0 && o.Shards == 0 {
		return all, nil
	}
	if o.Shard < 1 || o.Shard > o.Shards {
		return nil, option.Invalid(option.Shard, "", fmt.Errorf("%d is not from 1 to %d", o.Shard, o.Shards))
	}
	if o.Shard > len(all) {
		return nil, option.Invalid(option.Shard, "", fmt.Errorf("%d of %d is empty, since there are only %d resources", o.Shard, o.Shards, len(all)))
	}
	// Dealing them out spreads each service's large resources over the shards.
	var shard []T
	for i := o.Shard - 1; i < len(all); i += o.Shards {
		shard = append(shard, all[i])
	}
	return shard, nil
}

// ExamplesFor returns the author's values for a leaf of a resource type.
func (o Options) ExamplesFor(resourceType string, leaf *draft.Shape) []string {
	if len(o.Examples) == 0 {
		return nil
	}
	return slices.Concat(o.Examples[resourceType+"."+leaf.Path()], o.Examples[leaf.Named().Name])
}

// Matching returns the names that any of the patterns match, or all if there is none.
func Matching(patterns, all []string) ([]string, error) {
	if len(patterns) == 0 {
		return all, nil
	}
	var names []string
	var errs []error
	for _, pattern := range patterns {
		if _, err := path.Match(pattern, ""); err != nil {
			errs = append(errs, option.Invalid(option.Resources, "", fmt.Errorf("%q: %w", pattern, err)))
			continue
		}
		before := len(names)
		for _, name := range all {
			if matches, _ := path.Match(pattern, name); matches {
				names = append(names, name)
			}
		}
		if len(names) == before {
			errs = append(errs, noMatch(pattern, all))
		}
	}
	slices.Sort(names)
	return slices.Compact(names), errors.Join(errs...)
}

func noMatch(pattern string, all []string) error {
	text := fmt.Sprintf("the provider has no resource type %q", pattern)
	if strings.ContainsAny(pattern, "*?[") {
		text = fmt.Sprintf("no resource type matches %q", pattern)
	}
	if len(all) > 0 {
		text += "; the nearest are " + strings.Join(nearest(pattern, all), ", ")
	}
	return option.Invalid(option.Resources, "", errors.New(text))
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
			errs = append(errs, option.Invalid(option.States, "", fmt.Errorf("the provider has no resource type %q", name)))
		}
		for i, state := range o.States[name] {
			if err := state.Check(); err != nil {
				errs = append(errs, option.Invalid(option.States, name, fmt.Errorf("%s: %w", StateName(state, i), err)))
			}
		}
	}
	return errors.Join(errs...)
}

// StateName is how a report names the given state with this index.
func StateName(state client.State, index int) string {
	return cmp.Or(state.Address, fmt.Sprint("given state ", index+1))
}

// CheckExamples refuses a key or a value that fits no attribute.
func (o Options) CheckExamples(schemas *tfschema.Provider) error {
	var errs []error
	for _, key := range slices.Sorted(maps.Keys(o.Examples)) {
		if err := checkExample(schemas, key, o.Examples[key]); err != nil {
			errs = append(errs, option.Invalid(option.Examples, key, err))
		}
	}
	return errors.Join(errs...)
}

// ShapeAt returns what a key such as "acme_server.disk.size" names: the element, if that is a collection.
func ShapeAt(schemas *tfschema.Provider, key string) (*draft.Shape, error) {
	resourceType, attribute, _ := strings.Cut(key, ".")
	if schemas.Resources[resourceType] == nil {
		return nil, errors.New("the provider has no such resource type")
	}
	schema, err := schemas.Resources[resourceType]()
	if err != nil {
		return nil, err
	}
	shape, _ := draft.Root(schema.Block)
	for name := range strings.SplitSeq(attribute, ".") {
		shape = shape.Member(name)
		if shape == nil {
			return nil, fmt.Errorf("there is no attribute %q", name)
		}
		for shape.Elem != nil {
			shape = shape.Elem
		}
	}
	return shape, nil
}

func checkExample(schemas *tfschema.Provider, key string, values []string) error {
	if !strings.Contains(key, ".") {
		return nil
	}
	shape, err := ShapeAt(schemas, key)
	if err != nil {
		return err
	}
	for i, text := range values {
		if _, err := convert.Convert(cty.StringVal(text), shape.Type); err != nil {
			return fmt.Errorf("value %d is no %s", i+1, shape.Type.FriendlyName())
		}
	}
	return nil
}
