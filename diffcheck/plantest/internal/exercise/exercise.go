// Package exercise applies edits of working configurations against a test API, and checks
// what comes back.
//
//	report, err := exercise.Run(ctx, source, exercise.Options{Options: survey.Options{Configs: folder}, Apply: true})
//
// A configuration is read in configuration.go, and held to the rule of token.go. edits.go
// derives its edits, with values.go and risk.go. A session then tries them in batches
// (batch.go) on one live object (object.go), and pins down what they show (judge.go).
package exercise

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/redact"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/tfschema"
	"github.com/tfsteady/tfsteady/internal/option"
)

// Options are plantest.ExerciseOptions, which explains them.
type Options struct {
	survey.Options
	Variables               map[string]cty.Value
	Apply, Throwaway, Clean bool
	Journal                 string
	Skip                    []string
	ImportIDs               map[string]string
	Wait                    time.Duration
}

func (o Options) withDefaults() Options {
	if o.Budget <= 0 {
		o.Budget = 300
	}
	if o.Wait <= 0 {
		o.Wait = 2 * time.Second
	}
	o.Parallelism = max(o.Parallelism, 1)
	o.Options = o.WithDefaults()
	return o
}

// run is what all configurations share.
type run struct {
	opts    Options
	source  *client.Source
	schemas *tfschema.Provider
	// secrets has those of the options. Clone it before use.
	secrets *redact.Secrets
	journal *journal

	// firstTry lets one configuration start at a time, so that wrong credentials are tried once.
	firstTry   sync.Mutex
	hasCreated bool
}

// Run lists the edits, applies them, or cleans up after an earlier run.
func Run(ctx context.Context, source *client.Source, opts Options) (report survey.Report, err error) {
	r := &run{opts: opts.withDefaults(), source: source, secrets: &redact.Secrets{}}
	r.secrets.NoteEnv(source.Environment())
	r.secrets.NoteVariables(opts.Variables)
	if err := r.readSchemas(ctx); err != nil {
		return report, err
	}
	report.Types = append(r.schemas.ResourceNames(), config.DefaultProvider)
	slices.Sort(report.Types)
	if opts.Clean {
		return r.clean(ctx)
	}

	if err := r.checkOptions(); err != nil {
		return report, err
	}
	configurations, err := r.load(ctx)
	if err != nil {
		return report, err
	}
	if !opts.Apply {
		r.list(configurations, &report)
		return report, nil
	}
	if err := r.checkTokens(configurations); err != nil {
		return report, err
	}
	r.journal, err = newJournal(opts.Journal)
	if err != nil {
		return report, err
	}
	err = r.applyAll(ctx, configurations, &report)
	return report, errors.Join(err, r.journal.close())
}

func (r *run) readSchemas(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, r.opts.StartTime())
	defer cancel()
	provider, err := r.source.Open(ctx, client.Access{Network: true})
	if err != nil {
		return r.secrets.Error(err)
	}
	defer provider.Close()
	r.schemas = provider.Schemas
	return nil
}

// checkOptions refuses a name that fits nothing: a typo in Skip would let an edit through.
func (r *run) checkOptions() error {
	errs := []error{r.opts.CheckExamples(r.schemas)}
	for _, path := range r.opts.Skip {
		if _, err := survey.ShapeAt(r.schemas, path); err != nil {
			errs = append(errs, option.Invalid(option.Skip, path, err))
		}
	}
	for _, name := range slices.Sorted(maps.Keys(r.opts.ImportIDs)) {
		if err := r.checkImportID(name); err != nil {
			errs = append(errs, option.Invalid(option.ImportIDs, name, err))
		}
	}
	return errors.Join(errs...)
}

func (r *run) checkImportID(resourceType string) error {
	if r.schemas.Resources[resourceType] == nil {
		return errors.New("the provider has no such resource type")
	}
	schema, err := r.schemas.Resources[resourceType]()
	if err != nil {
		return err
	}
	_, err = config.Render(r.opts.ImportIDs[resourceType], map[string]cty.Value{"self": cty.UnknownVal(schema.Type)})
	return err
}

func (r *run) checkTokens(configurations []*configuration) error {
	var errs []error
	for _, c := range configurations {
		if c.untokened != nil && !r.opts.Throwaway {
			errs = append(errs, option.Needs(option.Throwaway, "", c.untokened))
		}
	}
	return errors.Join(errs...)
}

// list says what a run would do.
func (r *run) list(configurations []*configuration, report *survey.Report) {
	for _, c := range configurations {
		if c.unusable != nil {
			report.Results = append(report.Results, c.notCovered(c.unusable))
			continue
		}
		if err := r.checkTokens([]*configuration{c}); err != nil {
			report.Refused = append(report.Refused, c.untokened.Error())
		}
		report.Edits = append(report.Edits, c.target.String()+": create it as it is, and import it")
		applies := 2 // its create, and the last destroy
		for _, batch := range batches(c.edits(r.opts)) {
			for _, e := range batch {
				report.Edits = append(report.Edits, c.target.String()+": "+c.secrets.Text(e.String()))
			}
			applies += 2 // there, and back
		}
		report.Applies += min(applies, r.opts.Budget)
	}
}

func (r *run) applyAll(ctx context.Context, configurations []*configuration, report *survey.Report) error {
	ctx, end := context.WithCancelCause(ctx)
	defer end(nil)
	sessions := make([]*session, len(configurations))
	do := func(ctx context.Context, index int) survey.Result {
		sessions[index] = newSession(ctx, r, configurations[index], end)
		return sessions[index].run()
	}
	err := survey.Work(ctx, r.opts.Options, "exercise", len(configurations), func(context.Context) (survey.Worker, error) {
		return survey.Worker{Do: do, Close: func() {}}, nil
	})
	for _, s := range sessions {
		if s != nil {
			s.addTo(report)
		}
	}
	return cmp.Or(err, context.Cause(ctx))
}
