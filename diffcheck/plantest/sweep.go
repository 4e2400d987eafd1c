package plantest

import (
	"context"
	"io"
	"io/fs"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/sweep"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/upgrade"
)

// SweepOptions adjust [Sweep] and [Upgrade]. The zero value sweeps everything, with seed 0.
type SweepOptions struct {
	// Resources limits the sweep to these types. An entry may be a pattern of [path.Match],
	// such as "acme_dns_*". A type's findings do not depend on which others are swept.
	Resources []string
	// Shard and Shards split those types across CI jobs: this job is Shard, from 1 to Shards.
	Shard, Shards int
	// Seed varies the random part, which follows the systematic one.
	Seed uint64

	// ProviderConfig is a provider block, in which unknown(v) may be used. Unless it is
	// set, the provider is never configured. The sweep also tries the block with one more
	// entry, known and unknown, in each of its optional maps. In process, set it only if
	// neither configuring nor planning can reach a real API.
	ProviderConfig string
	// Examples are values for attributes whose validation the sweep cannot
	// satisfy by itself. A key is TYPE.PATH, such as "acme_server.disk.size", or
	// a bare attribute name for all types. Two values let it try a change too.
	Examples map[string][]string
	// States are real states, by type, to plan updates from.
	States map[string][]State
	// Configs holds .tf files, such as a provider's examples folder. Each resource block in
	// them is a starting point: its literals are kept, and its references are unknown at plan.
	Configs fs.FS
	// Baseline marks the findings that it holds as accepted.
	Baseline *Baseline

	// Budget is the most requests to spend on searching one resource. A request for a
	// large schema counts as several. Examples, States and Configs only add to the search,
	// and have budgets of their own. The default is 3,000.
	Budget int
	// Timeout ends the work on one resource, which then fails the report. A single request
	// gets a sixth of it. The default is three minutes, and ten seconds for a request.
	Timeout time.Duration
	// Parallelism is how many resources are swept at once. The default is GOMAXPROCS.
	Parallelism int
	// Progress gets a line for each finished resource. The default is standard
	// error, once the sweep has taken ten seconds.
	Progress io.Writer
}

// Sweep looks for inconsistent plans, from the provider's schema alone. For each
// resource it generates valid configurations, makes parts unknown, plans a create or
// an update, reveals the parts, plans again and compares. It shrinks each finding,
// replays it, and reports each kind of message once for each path.
//
// It only validates and plans: it never reads or applies. In process it cannot keep a
// validator from reaching the network; a [Binary] has none. The same seed gives the
// same report, unless the report fails and says that a timeout has struck. The report
// is never nil: after an error it has the resources that were finished.
func Sweep(ctx context.Context, p Provider, opts SweepOptions) (*Report, error) {
	defer client.Silence()()
	settings := p.settings()
	found, err := sweep.Run(ctx, settings.starter, settings.network, opts.internal())
	return search{name: sweepSearch, releases: []Provider{p}, baseline: opts.Baseline}.report(found, err)
}

// Upgrade looks for what a new release breaks for users whose configuration stays as it is:
// its schemas, the configurations and states that it refuses, and the plans that are no
// longer empty. It generates configurations and states as [Sweep] does, and never reads or applies.
//
// States are paired with the blocks in Configs by their Address. What rests on an
// invented value is Doubtful. The report is never nil.
func Upgrade(ctx context.Context, from, to Provider, opts SweepOptions) (*Report, error) {
	defer client.Silence()()
	release := func(p Provider) upgrade.Release {
		return upgrade.Release{Source: p.settings().starter, Network: p.settings().network}
	}
	found, err := upgrade.Run(ctx, release(from), release(to), opts.internal())
	return search{name: upgradeSearch, releases: []Provider{from, to}, baseline: opts.Baseline}.report(found, err)
}

func (o SweepOptions) internal() survey.Options {
	states := map[string][]client.State{}
	for name, given := range o.States {
		states[name] = nil // a name that is wrong is an error even so
		for _, state := range given {
			states[name] = append(states[name], client.State(state))
		}
	}
	return survey.Options{
		Resources: o.Resources, Shard: o.Shard, Shards: o.Shards, Seed: o.Seed,
		ProviderConfig: o.ProviderConfig, Examples: o.Examples, States: states, Configs: o.Configs,
		Budget: o.Budget, Timeout: o.Timeout, Parallelism: o.Parallelism, Progress: o.Progress,
	}
}
