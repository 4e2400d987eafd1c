package sdkguard_test

import (
	"context"
	"testing"
	"time"

	"github.com/hashicorp/terraform-plugin-sdk/v2/diag"
	"github.com/hashicorp/terraform-plugin-sdk/v2/helper/schema"

	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/diffcheck/sdkguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// slowAPI hides its object for some reads after each write.
type slowAPI struct {
	lag, hidden int
	isDeleted   bool
}

func (a *slowAPI) read(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
	a.hidden--
	if a.hidden >= 0 || a.isDeleted {
		d.SetId("")
	}
	return nil
}

func (a *slowAPI) server(wrap func(schema.ReadContextFunc) schema.ReadContextFunc) story.Server {
	read := wrap(a.read)
	write := func(ctx context.Context, d *schema.ResourceData, meta any) diag.Diagnostics {
		a.hidden, a.isDeleted = a.lag, false
		d.SetId("x")
		return read(ctx, d, meta)
	}
	return story.SDK(&schema.Resource{
		Schema:        attributes{"note": optionalOf(schema.TypeString)},
		CreateContext: write, UpdateContext: write, ReadContext: read, DeleteContext: schema.NoopContext,
	})
}

func within(timeout time.Duration) func(schema.ReadContextFunc) schema.ReadContextFunc {
	return func(read schema.ReadContextFunc) schema.ReadContextFunc { return sdkguard.ReadBack(read, timeout) }
}

func TestReadBack(t *testing.T) {
	each(t, map[string]func() story.Story{
		"naive": func() story.Story {
			asItIs := func(read schema.ReadContextFunc) schema.ReadContextFunc { return read }
			return story.Story{Server: (&slowAPI{lag: 2}).server(asItIs), Steps: []story.Step{{Fails: "was present, but now absent"}}}
		},
		"it waits in an apply, and not in a refresh": func() story.Story {
			api := &slowAPI{lag: 2}
			return story.Story{Server: api.server(within(time.Hour)), Steps: []story.Step{
				{Holds: `{"id": "x"}`},
				{Body: `note = "n"`, Plans: diffcheck.Update},
				{Before: func() { api.isDeleted = true }, Plans: diffcheck.Create},
			}}
		},
		"at the timeout the ID stays": func() story.Story {
			return story.Story{Server: (&slowAPI{lag: 1000}).server(within(time.Millisecond)), Steps: []story.Step{{Fails: "could not be read back", Holds: `{"id": "x"}`}}}
		},
	})
}

func TestCancellationEndsReadBack(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	d := (&schema.Resource{}).TestResourceData()
	d.SetId("x")
	d.MarkNewResource()
	diags := sdkguard.ReadBack(func(_ context.Context, d *schema.ResourceData, _ any) diag.Diagnostics {
		cancel()
		d.SetId("")
		return nil
	}, time.Hour)(ctx, d, nil)
	if !diags.HasError() || d.Id() != "x" {
		t.Errorf("got %v, and the ID %q", diags, d.Id())
	}
	if !sdkguard.ReadBack(nil, time.Hour)(ctx, d, nil).HasError() {
		t.Error("a nil Read is no error")
	}
}
