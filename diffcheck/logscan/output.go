package logscan

import (
	"github.com/tfsteady/tfsteady/diffcheck"
	"github.com/tfsteady/tfsteady/internal/tfmsg"
)

// maxHeld bounds the memory that looking for a reorder takes, in bytes of messages.
const maxHeld = 4 << 20

// output yields findings in their order. It holds back those about a resource's lists,
// since only the ones that follow show whether a list was merely reordered.
type output struct {
	yield   func(diffcheck.Finding, error) bool
	stopped bool
	count   int // of findings and errors

	held      []diffcheck.Finding
	heldBytes int
}

func (o *output) add(f diffcheck.Finding) {
	o.count++
	if len(o.held) > 0 && (!sameReport(o.held[0], f) || o.heldBytes > maxHeld) {
		o.release()
	}
	compares := f.Check == diffcheck.CheckApplyResult || f.Check == diffcheck.CheckFinalPlan
	if len(o.held) == 0 && (!compares || f.Drift || !tfmsg.InList(f.Path)) {
		o.send(f, nil)
		return
	}
	o.held = append(o.held, f)
	o.heldBytes += len(f.Message) + len(f.Detail) + 256
}

func sameReport(a, b diffcheck.Finding) bool {
	return a.Address == b.Address && a.Check == b.Check && a.Tolerated == b.Tolerated && a.Drift == b.Drift
}

// release yields what is held.
func (o *output) release() {
	if len(o.held) > 1 {
		o.markReorders()
	}
	for _, f := range o.held {
		o.send(f, nil)
	}
	o.held, o.heldBytes = o.held[:0], 0
}

func (o *output) markReorders() {
	problems := make([]tfmsg.Problem, len(o.held))
	for i, f := range o.held {
		problems[i] = tfmsg.Problem{Path: f.Path, Message: f.Message}
	}
	for i, reordered := range tfmsg.Reordered(problems) {
		if reordered {
			setCause(&o.held[i], tfmsg.OrderChanged)
		}
	}
}

func (o *output) fail(err error) {
	o.release()
	o.count++
	o.send(diffcheck.Finding{}, err)
}

func (o *output) send(f diffcheck.Finding, err error) {
	o.stopped = o.stopped || !o.yield(f, err)
}
