package exercise

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"slices"
	"strings"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/internal/secretname"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/apply"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/config"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/ctyutil"
	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/survey"
	"github.com/tfsteady/tfsteady/internal/option"
)

// clean destroys what the journal holds.
func (r *run) clean(ctx context.Context) (report survey.Report, err error) {
	if r.opts.Journal == "" {
		return report, option.Needs(option.Journal, "", errors.New("there is no journal to clean up after"))
	}
	if _, err := os.Stat(r.opts.Journal); errors.Is(err, fs.ErrNotExist) {
		return report, nil
	}
	r.journal, err = readJournal(r.opts.Journal)
	if err != nil {
		return report, err
	}
	f, err := r.readFolder(ctx)
	if err != nil {
		return report, err
	}
	// Nothing is destroyed unless all of it can be placed.
	var all []*configuration
	for _, token := range slices.Sorted(maps.Keys(r.journal.modules)) {
		c, err := r.providersFor(f, r.journal.modules[token].origin)
		if err != nil {
			return report, err
		}
		all = append(all, c)
	}
	for _, c := range all {
		if err := r.cleanUp(ctx, c, &report); err != nil {
			return report, err
		}
	}
	return report, r.journal.close()
}

// providersFor returns a configuration with no resources, and with the provider blocks of an earlier one.
func (r *run) providersFor(f folder, origin moduleOrigin) (*configuration, error) {
	file := survey.File{Name: origin.File}
	if i := slices.IndexFunc(f.own, func(own survey.File) bool { return own.Name == origin.File }); i >= 0 && providerBlock.MatchString(f.own[i].Text) {
		file = f.own[i]
	}
	c := r.newConfiguration(f, file, origin.Token)
	if err := c.parse(r); err != nil {
		return nil, survey.InProviderConfig(c.secrets.Error(err))
	}
	if c.providers != origin.Providers {
		return nil, option.Invalid(option.Journal, "", fmt.Errorf(
			"%s was written under another provider block or endpoint, where the same IDs may name other objects: give those of the run that wrote it", r.journal.name))
	}
	return c, nil
}

func (r *run) cleanUp(ctx context.Context, c *configuration, report *survey.Report) error {
	objects := r.journal.modules[c.token].objects
	engine := &apply.Run{Secrets: *c.secrets, Pool: &apply.Pool{}, GoneWithin: r.opts.Wait}
	defer engine.Pool.Close()
	engine.OnChange = func() error { return r.journal.put(c, engine.Left()) }
	if err := engine.Restore(ctx, apply.Step{Config: c.Text, Filename: c.Name, Inputs: c.inputs, Source: r.source}, objects); err != nil {
		return err
	}
	report.Left = append(report.Left, destroyAll(ctx, engine, r.opts.Timeout)...)
	for _, object := range objects {
		if !slices.ContainsFunc(engine.Left(), func(left apply.Object) bool { return left.Address == object.Address }) {
			report.Destroyed = append(report.Destroyed, engine.Secrets.Text(describe(object)))
		}
	}
	return ctx.Err()
}

// isCredential reports an entry of the environment that may be renewed. Any other may say which API is meant.
func isCredential(entry string) bool {
	name, _, _ := strings.Cut(entry, "=")
	return secretname.Is(name)
}

// fingerprint is the same for provider blocks with the same values, however they are written.
func (c *configuration) fingerprint(environment []string) (string, error) {
	lines := slices.DeleteFunc(slices.Clone(environment), isCredential)
	scope := c.parsed.NewScope(config.Applying)
	for _, n := range c.parsed.Order {
		if n.Kind != config.Provider {
			continue
		}
		marked, err := scope.Eval(config.Instance{Node: n})
		if err != nil {
			return "", err
		}
		c.secrets.Note(n.Schema, marked)
		block, _ := marked.UnmarkDeep()
		if !block.IsWhollyKnown() {
			return "", config.ErrorAt(n.At, "the provider block must not depend on a resource: nothing could be cleaned up without that")
		}
		// Only what is set counts, so that a newer build with more attributes can clean up too.
		for path, value := range cty.DeepValues(block) {
			if value.Type().IsPrimitiveType() && !value.IsNull() {
				lines = append(lines, fmt.Sprintf("%s%s=%q", n.Name, ctyutil.FormatPath(path), ctyutil.Text(value)))
			}
		}
	}
	slices.Sort(lines)
	sum := sha256.Sum256([]byte(c.token + "\n" + strings.Join(lines, "\n")))
	return hex.EncodeToString(sum[:]), nil
}
