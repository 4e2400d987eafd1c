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

	hinter hinter
	line   int // of the input, as far as it has been read
}

// advance is called for each line of the input.
func (o *output) advance(line int) {
	o.line = line
	if o.hinter.isDue(line) {
		o.releaseHinted()
	}
}

func (o *output) releaseHinted() {
	for _, f := range o.hinter.release(o.line) {
		o.send(f, nil)
	}
}

// pass hands a finding on from this stage to the hinter's.
func (o *output) pass(f diffcheck.Finding) {
	if !o.hinter.hold(f, o.line) {
		o.send(f, nil)
	}
	o.advance(o.line)
}

// finish yields all that is held.
func (o *output) finish() {
	o.release()
	o.releaseHinted()
}

func (o *output) add(f diffcheck.Finding) {
	o.count++
	// An error that is cut off, or of no known form, is the provider's all the same.
	if f.Fault == "" && tfmsg.BlamesProvider(tfmsg.Check(f.Check), "", f.Tolerated) {
		f.Fault = diffcheck.FaultProvider
	}
	if len(o.held) > 0 && (!sameReport(o.held[0], f) || o.heldBytes > maxHeld) {
		o.release()
	}
	compares := f.Check == diffcheck.CheckApplyResult || f.Check == diffcheck.CheckFinalPlan
	if len(o.held) == 0 && (!compares || f.Drift || !tfmsg.InList(f.Path)) {
		o.pass(f)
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
		o.pass(f)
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
	o.finish()
	o.count++
	o.send(diffcheck.Finding{}, err)
}

func (o *output) send(f diffcheck.Finding, err error) {
	o.stopped = o.stopped || !o.yield(f, err)
}
