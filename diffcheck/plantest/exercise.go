package plantest

import (
	"cmp"
	"context"
	"io"
	"io/fs"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/exercise"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/option"
)

// ExerciseOptions adjust [Exercise]. Only Configs is needed.
type ExerciseOptions struct {
	// Configs holds .tf files. Each that has a resource is one configuration: its last
	// resource is edited, and the others are created once for it. file() reads from its
	// folder. The provider blocks, variables and locals of the other files serve them all.
	Configs fs.FS
	// ProviderConfig is the provider block for a test API.
	ProviderConfig string
	// Variables are as in a [Step]. A string for a list, a map or an object is read as HCL,
	// as the CLIs read -var. The variable "unique" gets a fresh token.
	Variables map[string]any

	// Apply lets it create and delete real objects. Without it, the report only lists the edits.
	Apply bool
	// Throwaway lets it take names without the token. Create may then adopt an object that
	// was there before, and the run deletes that: use it only on a server that is thrown away.
	Throwaway bool
	// Journal is the file that holds each object until it is destroyed. A run refuses to
	// start while it exists. The default is a temporary one, which the report names if it stays.
	Journal string
	// Clean destroys what the journal holds, and does nothing else.
	Clean bool

	// Examples are further values, by TYPE.PATH or by a bare attribute name.
	Examples map[string][]string
	// Skip has the attributes and blocks to leave alone, as TYPE.PATH.
	Skip []string
	// ImportIDs has, by type, the template of the ID to import. The default is "${self.id}".
	ImportIDs map[string]string

	// Resources, Shard and Shards choose configurations by their last resource, as in [SweepOptions].
	Resources     []string
	Shard, Shards int
	Baseline      *Baseline

	// Budget is the most applies for one configuration, beside those that clean up. The default is 300.
	Budget int
	// Timeout is for each plan and each apply. The default is three minutes.
	Timeout time.Duration
	// Wait is how long a difference must last to count, since a read may be stale. The default is two seconds.
	Wait time.Duration
	// Parallelism is how many configurations run at once. The default is 1.
	Parallelism int
	// Progress is as in [SweepOptions].
	Progress io.Writer
}

// Exercise looks for the faults that show only after an apply. From each working
// configuration it derives edits, such as an attribute unset or emptied, applies them
// against the provider's API, and checks what comes back, also through an import.
//
// It creates and deletes real objects, so each must have var.unique in its name. It
// destroys them after a finding, a crash and a timeout. When ctx ends it finishes the apply
// in hand, and then destroys. [Report.Left] names what has stayed. The report is never nil.
func Exercise(ctx context.Context, p Provider, opts ExerciseOptions) (*Report, error) {
	defer client.Silence()()
	s := search{name: exerciseSearch, releases: []Provider{p}, onlyCleans: opts.Clean}
	if opts.Apply && !opts.Clean {
		s.baseline = opts.Baseline // any line would look stale to the others
	}
	variables, err := ctyValues(opts.Variables)
	if err != nil {
		return s.report(survey.Report{}, option.Invalid(option.Variables, "", err))
	}
	return s.report(exercise.Run(ctx, p.settings().starter, exercise.Options{
		Options: survey.Options{
			Resources: opts.Resources, Shard: opts.Shard, Shards: opts.Shards,
			ProviderConfig: cmp.Or(opts.ProviderConfig, p.settings().block), Examples: opts.Examples, Configs: opts.Configs,
			Budget: opts.Budget, Timeout: opts.Timeout, Parallelism: opts.Parallelism, Progress: opts.Progress,
		},
		Variables: variables, Apply: opts.Apply, Throwaway: opts.Throwaway, Journal: opts.Journal, Clean: opts.Clean,
		Skip: opts.Skip, ImportIDs: opts.ImportIDs, Wait: opts.Wait,
	}))
}
