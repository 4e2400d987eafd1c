package main

import (
	"cmp"
	"fmt"
	"os"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
	"github.com/tfsteady/tfsteady/internal/text"
)

const maxProviderConfig = 1 << 20

// readFiles fills in the options that come from files.
func (f *searchFlags) readFiles() (err error) {
	if err := f.readProviderConfig(); err != nil {
		return fmt.Errorf("-provider-config: %w", err)
	}
	if f.configs != "" {
		if _, err := os.ReadDir(f.configs); err != nil {
			return fmt.Errorf("-configs: %w", err)
		}
		f.shared.Configs = os.DirFS(f.configs)
	}
	f.shared.States = map[string][]plantest.State{}
	for _, name := range f.states {
		states, err := plantest.ReadStates(name, f.binaries[0])
		if err != nil {
			return fmt.Errorf("-state: %w", err)
		}
		for resourceType, objects := range states {
			f.shared.States[resourceType] = append(f.shared.States[resourceType], objects...)
		}
	}
	f.shared.Baseline, err = f.readBaseline()
	return err
}

func (f *searchFlags) readProviderConfig() (err error) {
	if f.providerConfig == "" {
		return nil
	}
	f.shared.ProviderConfig, err = text.ReadFile(f.providerConfig, maxProviderConfig)
	if err == nil && strings.TrimSpace(f.shared.ProviderConfig) == "" {
		return fmt.Errorf("%s is empty", f.providerConfig)
	}
	return err
}

// environment gives each bare KEY the caller's value.
func (f *searchFlags) environment() (entries []string, _ error) {
	for _, entry := range f.env {
		if strings.Contains(entry, "=") {
			entries = append(entries, entry)
			continue
		}
		// Without it the provider might use its default endpoint, which may be the real one.
		value, isSet := os.LookupEnv(entry)
		if !isSet {
			return nil, fmt.Errorf("-env: %s is not set: export it, or give KEY=VALUE", entry)
		}
		entries = append(entries, entry+"="+value)
	}
	return entries, nil
}

func (f *searchFlags) providers() (providers []plantest.Provider, _ error) {
	environment, err := f.environment()
	options := []plantest.Option{plantest.Env(environment...)}
	if f.allowNetwork {
		options = append(options, plantest.AllowNetwork())
	}
	for _, path := range f.binaries {
		providers = append(providers, plantest.Binary(path, options...))
	}
	return providers, err
}

func (f *searchFlags) exerciseOptions() plantest.ExerciseOptions {
	o, shared := f.own, f.shared
	o.Configs, o.ProviderConfig, o.Examples = shared.Configs, shared.ProviderConfig, shared.Examples
	o.Resources, o.Shard, o.Shards, o.Baseline = shared.Resources, shared.Shard, shared.Shards, shared.Baseline
	o.Budget, o.Timeout, o.Parallelism, o.Progress = shared.Budget, shared.Timeout, shared.Parallelism, shared.Progress
	if o.Journal == "" && o.Shards > 0 {
		o.Journal = fmt.Sprintf("tfsteady-journal-%d-of-%d.tfstate", o.Shard, o.Shards) // shards may run side by side
	}
	o.Journal = cmp.Or(o.Journal, "tfsteady-journal.tfstate")
	return o
}
