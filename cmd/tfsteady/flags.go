package main

import (
	"errors"
	"flag"
	"fmt"
	"runtime"
	"strconv"
	"strings"

	"github.com/tfsteady/tfsteady/diffcheck/plantest"
)

// The searches.
const (
	sweep    = "sweep"
	exercise = "exercise"
	upgrade  = "upgrade"
)

// searchFlags has the options that are plain values, and the names of the files behind the others.
type searchFlags struct {
	search   string
	binaries []string
	// shared has those of all three, and own those of exercise alone.
	shared plantest.SweepOptions
	own    plantest.ExerciseOptions

	json, doubtful, updateBaseline, allowNetwork bool
	providerConfig, configs, baseline            string
	states, env                                  []string
}

// maxWorkers is the default's limit, since each worker may hold a gigabyte.
const maxWorkers = 4

func parseSearch(search string, args []string) (_ *searchFlags, err error) {
	f := &searchFlags{search: search}
	flags := flag.NewFlagSet(search, flag.ContinueOnError)
	f.declareShared(flags)
	if search == exercise {
		f.declareExercise(flags)
	} else {
		f.declarePlanning(flags)
	}
	f.binaries, err = parse(flags, args)
	if err != nil {
		return nil, err
	}
	return f, f.check()
}

func (f *searchFlags) declareShared(flags *flag.FlagSet) {
	f.shared.Examples = map[string][]string{}
	flags.BoolVar(&f.json, "json", false, "")
	flags.StringVar(&f.configs, "configs", "", "")
	flags.StringVar(&f.providerConfig, "provider-config", "", "")
	flags.Func("env", "", appendTo(&f.env))
	flags.Func("resources", "", f.addResources)
	flags.Func("shard", "", f.setShard)
	flags.Func("example", "", pair(func(key, value string) { f.shared.Examples[key] = append(f.shared.Examples[key], value) }))
	flags.StringVar(&f.baseline, "baseline", "", "")
	flags.BoolVar(&f.updateBaseline, "update-baseline", false, "")
	flags.BoolVar(&f.doubtful, "doubtful", false, "")
	flags.IntVar(&f.shared.Budget, "budget", 0, "")
	flags.DurationVar(&f.shared.Timeout, "timeout", 0, "")
}

func (f *searchFlags) declarePlanning(flags *flag.FlagSet) {
	flags.IntVar(&f.shared.Parallelism, "parallelism", min(runtime.GOMAXPROCS(0), maxWorkers), "")
	flags.Func("state", "", appendTo(&f.states))
	flags.Uint64Var(&f.shared.Seed, "seed", 0, "")
	flags.BoolVar(&f.allowNetwork, "allow-network", false, "")
}

func (f *searchFlags) declareExercise(flags *flag.FlagSet) {
	f.own.Variables, f.own.ImportIDs = map[string]any{}, map[string]string{}
	flags.IntVar(&f.shared.Parallelism, "parallelism", 1, "")
	flags.BoolVar(&f.own.Apply, "apply", false, "")
	flags.Func("var", "", pair(func(name, value string) { f.own.Variables[name] = value }))
	flags.Func("skip", "", appendTo(&f.own.Skip))
	flags.Func("import-id", "", pair(func(name, template string) { f.own.ImportIDs[name] = template }))
	flags.DurationVar(&f.own.Wait, "wait", 0, "")
	flags.BoolVar(&f.own.Throwaway, "throwaway", false, "")
	flags.StringVar(&f.own.Journal, "journal", "", "")
	flags.BoolVar(&f.own.Clean, "clean", false, "")
}

func (f *searchFlags) check() error {
	isListing := f.search == exercise && (!f.own.Apply || f.own.Clean)
	switch {
	case f.search == upgrade && len(f.binaries) != 2:
		return fmt.Errorf("upgrade takes two provider binaries, the old and the new, and got %d", len(f.binaries))
	case f.search != upgrade && len(f.binaries) != 1:
		return fmt.Errorf("%s takes one provider binary, and got %d", f.search, len(f.binaries))
	case f.search == exercise && f.configs == "" && !f.own.Clean:
		return errors.New("exercise needs -configs DIR")
	case f.updateBaseline && f.baseline == "":
		return errors.New("-update-baseline needs -baseline FILE")
	case f.updateBaseline && isListing:
		return errors.New("-update-baseline needs -apply, and does not go with -clean")
	case f.shared.Budget < 0 || f.shared.Timeout < 0 || f.shared.Parallelism < 0 || f.own.Wait < 0:
		return errors.New("-budget, -timeout, -parallelism and -wait cannot be negative")
	}
	return nil
}

func appendTo(list *[]string) func(string) error {
	return func(value string) error {
		*list = append(*list, value)
		return nil
	}
}

func pair(take func(key, value string)) func(string) error {
	return func(text string) error {
		key, value, ok := strings.Cut(text, "=")
		if !ok {
			return errors.New("expected KEY=VALUE")
		}
		take(key, value)
		return nil
	}
}

func (f *searchFlags) addResources(list string) error {
	patterns := strings.Fields(strings.ReplaceAll(list, ",", " "))
	if len(patterns) == 0 {
		return errors.New("it names no resource type")
	}
	f.shared.Resources = append(f.shared.Resources, patterns...)
	return nil
}

func (f *searchFlags) setShard(text string) error {
	first, second, _ := strings.Cut(text, "/")
	shard, errShard := strconv.Atoi(first)
	shards, errShards := strconv.Atoi(second)
	if errShard != nil || errShards != nil || shard < 1 || shard > shards {
		return errors.New("expected N/M with N from 1 to M, such as 2/8")
	}
	f.shared.Shard, f.shared.Shards = shard, shards
	return nil
}
