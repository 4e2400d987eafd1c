package apply

import (
	"context"

	"github.com/zclconf/go-cty/cty"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// functionHost is the provider that answers calls of its functions. As in Terraform it
// is never configured. Few configurations need one, so it starts at the first call.
type functionHost struct {
	ctx     context.Context // of the walk in hand: HCL's functions take none
	source  *client.Source
	running *client.Client
}

func (h *functionHost) call(name string, args []cty.Value) (_ cty.Value, err error) {
	if h.running == nil {
		h.running, err = h.source.Open(h.ctx, client.Full)
	} else {
		err = h.running.Revive(h.ctx)
	}
	if err != nil {
		return cty.NilVal, err
	}
	return h.running.CallFunction(h.ctx, name, args)
}

// close leaves it ready to start again.
func (h *functionHost) close() {
	h.running.Close()
	h.running = nil
}
