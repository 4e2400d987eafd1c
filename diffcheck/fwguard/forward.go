package fwguard

import (
	"context"
	"fmt"
	"reflect"
	"slices"
	"sync"

	"github.com/hashicorp/terraform-plugin-framework/resource"

	"github.com/tfsteady/tfsteady/internal/tfvalue"
)

// The framework asks a resource which optional interfaces it has. For all but identity,
// a method that does nothing means the same as none, so the wrapper always has them.
var (
	_ resource.ResourceWithConfigure        = (*wrapper)(nil)
	_ resource.ResourceWithConfigValidators = (*wrapper)(nil)
	_ resource.ResourceWithImportState      = (*wrapper)(nil)
	_ resource.ResourceWithModifyPlan       = (*wrapper)(nil)
	_ resource.ResourceWithMoveState        = (*wrapper)(nil)
	_ resource.ResourceWithUpgradeIdentity  = (*wrapper)(nil)
	_ resource.ResourceWithUpgradeState     = (*wrapper)(nil)
	_ resource.ResourceWithValidateConfig   = (*wrapper)(nil)
	_ resource.ResourceWithIdentity         = wrapperWithIdentity{}
)

type wrapperWithIdentity struct {
	*wrapper
	identified resource.ResourceWithIdentity
}

func (w wrapperWithIdentity) IdentitySchema(ctx context.Context, req resource.IdentitySchemaRequest, resp *resource.IdentitySchemaResponse) {
	w.identified.IdentitySchema(ctx, req, resp)
}

func (w *wrapper) Metadata(ctx context.Context, req resource.MetadataRequest, resp *resource.MetadataResponse) {
	w.inner.Metadata(ctx, req, resp)
}

func (w *wrapper) Delete(ctx context.Context, req resource.DeleteRequest, resp *resource.DeleteResponse) {
	w.inner.Delete(ctx, req, resp)
}

func (w *wrapper) Configure(ctx context.Context, req resource.ConfigureRequest, resp *resource.ConfigureResponse) {
	if inner, ok := w.inner.(resource.ResourceWithConfigure); ok {
		inner.Configure(ctx, req, resp)
	}
}

func (w *wrapper) ConfigValidators(ctx context.Context) []resource.ConfigValidator {
	if inner, ok := w.inner.(resource.ResourceWithConfigValidators); ok {
		return inner.ConfigValidators(ctx)
	}
	return nil
}

func (w *wrapper) ValidateConfig(ctx context.Context, req resource.ValidateConfigRequest, resp *resource.ValidateConfigResponse) {
	if inner, ok := w.inner.(resource.ResourceWithValidateConfig); ok {
		inner.ValidateConfig(ctx, req, resp)
	}
}

func (w *wrapper) ImportState(ctx context.Context, req resource.ImportStateRequest, resp *resource.ImportStateResponse) {
	inner, ok := w.inner.(resource.ResourceWithImportState)
	if !ok {
		resp.Diagnostics.AddError("Resource Import Not Implemented", "This resource cannot be imported.")
		return
	}
	inner.ImportState(ctx, req, resp)
}

func (w *wrapper) MoveState(ctx context.Context) []resource.StateMover {
	inner, ok := w.inner.(resource.ResourceWithMoveState)
	if !ok {
		return nil
	}
	movers := slices.Clone(inner.MoveState(ctx))
	for i, mover := range movers {
		if mover.StateMover == nil {
			continue
		}
		movers[i].StateMover = func(ctx context.Context, req resource.MoveStateRequest, resp *resource.MoveStateResponse) {
			mover.StateMover(ctx, req, resp)
			// A mover may copy the private state, whose record is about another resource's Read.
			if resp.TargetPrivate != nil && tfvalue.Present(resp.TargetState.Raw) {
				resp.Diagnostics.Append(record{}.store(ctx, resp.TargetPrivate)...)
			}
		}
	}
	return movers
}

func (w *wrapper) UpgradeState(ctx context.Context) map[int64]resource.StateUpgrader {
	if inner, ok := w.inner.(resource.ResourceWithUpgradeState); ok {
		return inner.UpgradeState(ctx)
	}
	return nil
}

func (w *wrapper) UpgradeIdentity(ctx context.Context) map[int64]resource.IdentityUpgrader {
	if inner, ok := w.inner.(resource.ResourceWithUpgradeIdentity); ok {
		return inner.UpgradeIdentity(ctx)
	}
	return nil
}

// checkMethods reports an interface that a later framework has added, and that the wrapper
// would silently drop. Each interface so far has brought a new type of package resource.
func checkMethods(inner resource.Resource) error {
	value := reflect.ValueOf(inner)
	for i := range value.NumMethod() {
		signature := value.Method(i).Type()
		if isCallback(inner, signature) {
			continue
		}
		for _, ty := range resourceTypes(signature) {
			if !forwardedTypes()[ty] {
				return fmt.Errorf("the method %s of %T uses %s, and fwguard does not forward it: upgrade tfsteady, "+
					"or unexport the method if the framework does not call it", value.Type().Method(i).Name, inner, ty)
			}
		}
	}
	return nil
}

// isCallback reports a method that the resource hands to the framework itself, such as
// an exported upgrader.
func isCallback(inner resource.Resource, signature reflect.Type) bool {
	var handsItOver bool
	switch signature {
	case reflect.TypeOf(resource.StateUpgrader{}.StateUpgrader):
		_, handsItOver = inner.(resource.ResourceWithUpgradeState)
	case reflect.TypeOf(resource.StateMover{}.StateMover):
		_, handsItOver = inner.(resource.ResourceWithMoveState)
	case reflect.TypeOf(resource.IdentityUpgrader{}.IdentityUpgrader):
		_, handsItOver = inner.(resource.ResourceWithUpgradeIdentity)
	}
	return handsItOver
}

var forwardedTypes = sync.OnceValue(func() map[reflect.Type]bool {
	known := map[reflect.Type]bool{reflect.TypeFor[resource.Resource](): true}
	value := reflect.ValueOf(wrapperWithIdentity{})
	for i := range value.NumMethod() {
		for _, ty := range resourceTypes(value.Method(i).Type()) {
			known[ty] = true
		}
	}
	return known
})

// resourceTypes returns the types of package resource that a function takes or returns.
func resourceTypes(signature reflect.Type) (found []reflect.Type) {
	var all []reflect.Type
	for i := range signature.NumIn() {
		all = append(all, signature.In(i))
	}
	for i := range signature.NumOut() {
		all = append(all, signature.Out(i))
	}
	for _, ty := range all {
		for ty.Name() == "" && (ty.Kind() == reflect.Pointer || ty.Kind() == reflect.Slice || ty.Kind() == reflect.Map) {
			ty = ty.Elem()
		}
		if ty.PkgPath() == reflect.TypeFor[resource.Resource]().PkgPath() {
			found = append(found, ty)
		}
	}
	return found
}
