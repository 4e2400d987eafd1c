package fwguard_test

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"github.com/hashicorp/terraform-plugin-framework/resource"
	"github.com/hashicorp/terraform-plugin-framework/resource/schema"
	"github.com/hashicorp/terraform-plugin-framework/tfsdk"
	"github.com/hashicorp/terraform-plugin-go/tfprotov6"
	"github.com/hashicorp/terraform-plugin-go/tftypes"

	"github.com/tfsteady/tfsteady/diffcheck/fwguard"
	"github.com/tfsteady/tfsteady/internal/testing/story"
)

// mending is a Create in which every element, of five members, needs mending.
type mending struct {
	thing        story.Thing
	plan, result tftypes.Value
}

func newMending(b *testing.B, of func(attributes, ...fwguard.Rule) schema.Attribute, size int) mending {
	members := attributes{"id": computed(), "name": text(), "note": text(), "zones": list(), "port": number()}
	var m mending
	m.thing = story.Thing{Attributes: attributes{"v": of(members)}}
	decode := func(format string) tftypes.Value {
		elements := make([]string, size)
		for i := range elements {
			elements[i] = fmt.Sprintf(format, i)
		}
		raw := tfprotov6.RawState{JSON: []byte(`{"v": [` + strings.Join(elements, ",") + `]}`)}
		v, err := raw.Unmarshal(schema.Schema{Attributes: m.thing.Attributes}.Type().TerraformType(b.Context()))
		if err != nil {
			b.Fatal(err)
		}
		return v
	}
	m.result = decode(`{"id": "i%[1]d", "name": "n%[1]d", "note": "", "zones": [], "port": 80}`)
	// The function below cannot fail.
	m.plan, _ = tftypes.Transform(decode(`{"name": "n%d", "port": 80}`), func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if at.LastStep() == tftypes.AttributeName("id") {
			return tftypes.NewValue(tftypes.String, tftypes.UnknownValue), nil
		}
		return v, nil
	})
	return m
}

// mendedByHand is what an unwrapped resource has to return for the apply to pass.
func (m mending) mendedByHand() tftypes.Value {
	// The function below cannot fail.
	mended, _ := tftypes.Transform(m.result.Copy(), func(at *tftypes.AttributePath, v tftypes.Value) (tftypes.Value, error) {
		if at.LastStep() == tftypes.AttributeName("note") || at.LastStep() == tftypes.AttributeName("zones") {
			return tftypes.NewValue(v.Type(), nil), nil
		}
		return v, nil
	})
	return mended
}

// answering stores a fixed result, and does nothing else.
type answering struct {
	story.Thing
	result tftypes.Value
}

func (a answering) Create(_ context.Context, _ resource.CreateRequest, resp *resource.CreateResponse) {
	resp.State.Raw = a.result
}

func (m mending) request(b *testing.B, start story.Server) {
	server, err := start()
	if err != nil {
		b.Fatal(err)
	}
	planned, err := tfprotov6.NewDynamicValue(m.plan.Type(), m.plan)
	if err != nil {
		b.Fatal(err)
	}
	req := &tfprotov6.ApplyResourceChangeRequest{TypeName: "acme_thing", PriorState: &tfprotov6.DynamicValue{JSON: []byte("null")}, PlannedState: &planned, Config: &planned}
	for b.Loop() {
		if resp, err := server.ApplyResourceChange(b.Context(), req); err != nil || len(resp.Diagnostics) > 0 {
			b.Fatal(err, resp.Diagnostics)
		}
	}
}

// wrapperAlone leaves the framework's own work out, whose noise is larger than the wrapper's share.
func (m mending) wrapperAlone(b *testing.B) {
	r := wrap(answering{m.thing, m.result})()
	var described resource.SchemaResponse
	r.Schema(b.Context(), resource.SchemaRequest{}, &described)
	req := resource.CreateRequest{Plan: tfsdk.Plan{Schema: described.Schema, Raw: m.plan}}
	for b.Loop() {
		resp := resource.CreateResponse{State: tfsdk.State{Schema: described.Schema}}
		r.Create(b.Context(), req, &resp)
	}
}

func BenchmarkCreate(b *testing.B) {
	for _, shape := range []struct {
		name string
		of   func(attributes, ...fwguard.Rule) schema.Attribute
	}{{"list", listOf}, {"set", setOf}} {
		for _, size := range []int{2, 100, 1000, 10000} {
			name := fmt.Sprint(shape.name, "/", size)
			b.Run(name+"/wrapper", func(b *testing.B) { newMending(b, shape.of, size).wrapperAlone(b) })
			if size == 10000 || size == 1000 && shape.name == "set" {
				continue // the framework takes minutes for such a request
			}
			b.Run(name+"/unwrapped", func(b *testing.B) {
				m := newMending(b, shape.of, size)
				m.request(b, story.Framework(answering{m.thing, m.mendedByHand()}))
			})
			b.Run(name+"/wrapped", func(b *testing.B) {
				m := newMending(b, shape.of, size)
				m.request(b, wrapped(answering{m.thing, m.result}))
			})
		}
	}
}
