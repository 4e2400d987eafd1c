package survey

import (
	"fmt"
	"sync"
	"time"

	"github.com/tfsteady/tfsteady/internal/faults"
	"github.com/tfsteady/tfsteady/internal/text"
)

// Progress writes a line for each resource that a round has finished.
type Progress struct {
	opts    Options
	title   string
	started time.Time

	mu          sync.Mutex
	done, total int
}

// NewProgress starts the clock.
func NewProgress(opts Options, title string, total int) *Progress {
	return &Progress{opts: opts, title: title, started: time.Now(), total: total}
}

// Finished may be called by several workers at once.
func (p *Progress) Finished(r Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if time.Now().Before(p.opts.quietUntil) {
		return
	}
	findings := 0
	for _, f := range r.Findings {
		if !f.Tolerated && !f.Doubtful {
			findings++
		}
	}
	line := fmt.Sprintf("%s %d/%d %s: %s", p.title, p.done, p.total, r.Resource, faults.Count(findings, "finding", "findings"))
	if r.Gap.Why != "" {
		line += ", skipped"
	}
	if p.done < p.total {
		left := time.Since(p.started) / time.Duration(p.done) * time.Duration(p.total-p.done)
		line += fmt.Sprintf("; about %s left", left.Round(time.Second))
	}
	_, _ = fmt.Fprintln(p.opts.Progress, text.Line(line)) // progress is a courtesy
}
