package fwguard_test

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/attr"
	"github.com/hashicorp/terraform-plugin-framework/diag"
	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/types/basetypes"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// caselessType has semantic equality, and no ValueType of its own.
type caselessType struct{ basetypes.StringType }

type caseless struct{ basetypes.StringValue }

func (caselessType) Equal(other attr.Type) bool { return other == caselessType{} }

func (caselessType) ValueFromString(_ context.Context, v basetypes.StringValue) (basetypes.StringValuable, diag.Diagnostics) {
	return caseless{v}, nil
}

func (ty caselessType) ValueFromTerraform(ctx context.Context, raw tftypes.Value) (attr.Value, error) {
	v, err := ty.StringType.ValueFromTerraform(ctx, raw)
	plain, _ := v.(basetypes.StringValue)
	return caseless{plain}, err
}

func (caseless) Type(context.Context) attr.Type { return caselessType{} }

func (c caseless) Equal(other attr.Value) bool { return other == c }

func (c caseless) StringSemanticEquals(_ context.Context, other basetypes.StringValuable) (bool, diag.Diagnostics) {
	return strings.EqualFold(c.String(), other.String()), nil
}

func TestAnApplyThatPassesHasNoWarning(t *testing.T) {
	thing := (&api{answer: `"A"`}).thing(schema.StringAttribute{Optional: true, CustomType: caselessType{}})
	quiet := func(o story.Outcome) error {
		if strings.Contains(o.Printed, "differs from the plan") {
			return errors.New(o.Printed)
		}
		return nil
	}
	besideControl(t, func(serve func(resource.Resource) story.Server) story.Story {
		return story.Story{Server: serve(thing), Steps: []story.Step{{Body: `v = "a"`, Holds: `{"v": "a"}`, Check: quiet}}}
	})
}
