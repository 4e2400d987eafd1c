package binary

import (
	"context"
	"regexp"
	"strings"
	"sync"
	"time"

	"github.com/tfsteady/tfsteady/diffcheck/plantest/internal/client"
)

// tail keeps the end of what a process writes. A fatal error lists every goroutine, so
// it has to be long.
type tail struct {
	mu   sync.Mutex
	data []byte
}

const tailSize = 1 << 20

func (t *tail) Write(p []byte) (int, error) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.data = append(t.data, p...)
	if len(t.data) > 2*tailSize {
		t.data = append([]byte(nil), t.data[len(t.data)-tailSize:]...)
	}
	return len(p), nil
}

func (t *tail) String() string {
	t.mu.Lock()
	defer t.mu.Unlock()
	return string(t.data)
}

// deathTimeout is how long a process may take to end after its connection has.
const deathTimeout = 5 * time.Second

// explain turns the failure of a request into a crash, if the process has died of it.
func (p *process) explain(ctx context.Context, err error) error {
	if !lostConnection(err) {
		return err
	}
	select {
	case <-p.exited:
		return p.crash()
	case <-ctx.Done():
	case <-time.After(deathTimeout):
	}
	return err
}

var (
	// How Go reports a panic or a fatal error, up to the stack of the goroutine at fault.
	goCrash = regexp.MustCompile(`(?s)(?:^|\n)(?:panic|fatal error): (.*?)\n(?:\[signal [^\n]*\n)?\n(?:.*?\n)??goroutine \d+ [^\n]*:\n(.*?)(?:\n\n|$)`)
	// It repeats a panic that was recovered and raised again, and indents a value's further lines.
	repeated = regexp.MustCompile(`(?s) \[recovered.*`)
	// go-plugin logs its own doings as JSON.
	chatter = regexp.MustCompile(`(?m)^\{"@level":"(trace|debug|info)".*\n`)
)

func (p *process) crash() *client.Crash {
	found := goCrash.FindStringSubmatch(p.stderr.String())
	if found == nil {
		return &client.Crash{Died: true, Value: p.cmd.ProcessState.String(), Stack: strings.TrimPrefix(p.lastWords(), ". ")}
	}
	value := strings.ReplaceAll(repeated.ReplaceAllString(found[1], ""), "\n\t", "\n")
	return &client.Crash{Value: value, Stack: client.ProviderFrames(found[2])}
}

// lastWords returns a sentence to append to an error, or "" if the process said nothing.
func (p *process) lastWords() string {
	const most = 600
	words := strings.TrimSpace(chatter.ReplaceAllString(p.stderr.String(), ""))
	if found := goCrash.FindStringSubmatch(words); found != nil {
		words = "panic: " + found[1] + "\n" + client.Site(client.ProviderFrames(found[2]))
	}
	if words == "" {
		words = strings.TrimSpace(p.stdout.String())
	}
	if words == "" {
		return ""
	}
	if len(words) > most {
		words = "…" + strings.ToValidUTF8(words[len(words)-most:], "")
	}
	return ". Its last words: " + words
}
