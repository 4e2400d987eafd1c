package sweep

import (
	"fmt"
	"sync"
	"time"

	"github.com/tfsteady/tfsteady/internal/text"
)

// progress writes a line for each resource that a round has finished.
type progress struct {
	opts    Options
	title   string
	started time.Time

	mu          sync.Mutex
	done, total int
}

func newProgress(opts Options, varied string, total int) *progress {
	p := &progress{opts: opts, title: "sweep", started: time.Now(), total: total}
	if varied != "" {
		p.title = "sweep with " + varied
	}
	return p
}

func (p *progress) finished(r Result) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.done++
	if time.Now().Before(p.opts.quietUntil) {
		return
	}
	findings := 0
	for _, f := range r.Findings {
		if !f.Tolerated {
			findings++
		}
	}
	line := fmt.Sprintf("%s %d/%d %s: %d findings", p.title, p.done, p.total, r.Resource, findings)
	if r.Gap != "" {
		line += ", skipped"
	}
	if p.done < p.total {
		left := time.Since(p.started) / time.Duration(p.done) * time.Duration(p.total-p.done)
		line += fmt.Sprintf("; about %s left", left.Round(time.Second))
	}
	_, _ = fmt.Fprintln(p.opts.Progress, text.Line(line)) // progress is a courtesy
}
