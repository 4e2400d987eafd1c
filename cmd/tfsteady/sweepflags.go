package main

import (
	"errors"
	"flag"
	"fmt"
	"io/fs"
	"os"
	"runtime"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/text"
)

// sweepFlags has the options that are plain values, and the names of the files behind the others.
type sweepFlags struct {
	binary string
	opts   plantest.SweepOptions

	json, updateBaseline, allowNetwork bool
	providerConfig, configs, baseline  string
	states, env                        []string
}

const maxProviderConfig = 1 << 20

// maxWorkers is the default's limit, since each worker may hold a gigabyte.
const maxWorkers = 4

func parseSweep(args []string) (*sweepFlags, error) {
	f := &sweepFlags{opts: plantest.SweepOptions{Examples: map[string][]string{}}}
	flags := flag.NewFlagSet("sweep", flag.ContinueOnError)
	flags.BoolVar(&f.json, "json", false, "")
	flags.Func("resources", "", f.addResources)
	flags.Func("shard", "", f.setShard)
	flags.StringVar(&f.providerConfig, "provider-config", "", "")
	flags.StringVar(&f.configs, "configs", "", "")
	flags.Func("example", "", f.addExample)
	flags.Func("state", "", f.addState)
	flags.StringVar(&f.baseline, "baseline", "", "")
	flags.BoolVar(&f.updateBaseline, "update-baseline", false, "")
	flags.Uint64Var(&f.opts.Seed, "seed", 0, "")
	flags.IntVar(&f.opts.Budget, "budget", 0, "")
	flags.DurationVar(&f.opts.Timeout, "timeout", 0, "")
	flags.IntVar(&f.opts.Parallelism, "parallelism", min(runtime.GOMAXPROCS(0), maxWorkers), "")
	flags.Func("env", "", f.addEnv)
	flags.BoolVar(&f.allowNetwork, "allow-network", false, "")

	binaries, err := parse(flags, args)
	switch {
	case err != nil:
		return nil, err
	case len(binaries) != 1:
		return nil, fmt.Errorf("sweep takes one provider binary, and got %d", len(binaries))
	case f.updateBaseline && f.baseline == "":
		return nil, errors.New("-update-baseline needs -baseline FILE")
	case f.opts.Budget < 0 || f.opts.Timeout < 0 || f.opts.Parallelism < 0:
		return nil, errors.New("-budget, -timeout and -parallelism cannot be negative")
	}
	f.binary = binaries[0]
	return f, nil
}

func (f *sweepFlags) addResources(list string) error {
	patterns := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(patterns) == 0 {
		return errors.New("it names no resource type")
	}
	f.opts.Resources = append(f.opts.Resources, patterns...)
	return nil
}

func (f *sweepFlags) setShard(text string) error {
	first, second, _ := strings.Cut(text, "/")
	shard, errShard := strconv.Atoi(first)
	shards, errShards := strconv.Atoi(second)
	if errShard != nil || errShards != nil || shard < 1 || shard > shards {
		return errors.New("expected N/M with N from 1 to M, such as 2/8")
	}
	f.opts.Shard, f.opts.Shards = shard, shards
	return nil
}

var errNoEquals = errors.New("expected KEY=VALUE")

func (f *sweepFlags) addExample(text string) error {
	key, value, ok := strings.Cut(text, "=")
	if !ok {
		return errNoEquals
	}
	f.opts.Examples[key] = append(f.opts.Examples[key], value)
	return nil
}

func (f *sweepFlags) addEnv(text string) error {
	if !strings.Contains(text, "=") {
		return errNoEquals
	}
	f.env = append(f.env, text)
	return nil
}

func (f *sweepFlags) addState(name string) error {
	f.states = append(f.states, name)
	return nil
}

func (f *sweepFlags) binaryOptions() []plantest.Option {
	options := []plantest.Option{plantest.Env(f.env...)}
	if f.allowNetwork {
		options = append(options, plantest.AllowNetwork())
	}
	return options
}

// options reads the files.
func (f *sweepFlags) options() (opts plantest.SweepOptions, err error) {
	opts = f.opts
	if f.providerConfig != "" {
		opts.ProviderConfig, err = text.ReadFile(f.providerConfig, maxProviderConfig)
		if err != nil {
			return opts, fmt.Errorf("-provider-config: %w", err)
		}
		if strings.TrimSpace(opts.ProviderConfig) == "" {
			return opts, fmt.Errorf("-provider-config: %s is empty", f.providerConfig)
		}
	}
	if f.configs != "" {
		if _, err := os.ReadDir(f.configs); err != nil {
			return opts, fmt.Errorf("-configs: %w", err)
		}
		opts.Configs = os.DirFS(f.configs)
	}
	opts.States = map[string][]plantest.State{}
	for _, name := range f.states {
		states, err := plantest.ReadStates(name, f.binary)
		if err != nil {
			return opts, fmt.Errorf("-state: %w", err)
		}
		for resourceType, objects := range states {
			opts.States[resourceType] = append(opts.States[resourceType], objects...)
		}
	}
	opts.Baseline, err = f.readBaseline()
	return opts, err
}

// readBaseline returns nil if there is none, or none yet.
func (f *sweepFlags) readBaseline() (*plantest.Baseline, error) {
	if f.baseline == "" {
		return nil, nil
	}
	baseline, err := plantest.ReadBaseline(f.baseline)
	switch isMissing := errors.Is(err, fs.ErrNotExist); {
	case isMissing && f.updateBaseline:
		return nil, nil
	case isMissing:
		return nil, fmt.Errorf("-baseline: there is no %s: -update-baseline writes it", f.baseline)
	}
	return baseline, err
}
