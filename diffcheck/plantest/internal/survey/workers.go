package survey

import (
	"context"

	"golang.org/x/sync/errgroup"
)

// A Worker has providers of its own, and takes one piece of work after another.
type Worker struct {
	// Do does the piece with this index.
	Do    func(ctx context.Context, index int) Result
	Close func()
}

// Work shares count pieces out among workers. The error is that of the first which could not start.
func Work(ctx context.Context, opts Options, title string, count int, start func(context.Context) (Worker, error)) error {
	queue := make(chan int, count)
	for index := range count {
		queue <- index
	}
	close(queue)
	progress := NewProgress(opts, title, count)

	var workers errgroup.Group
	for range min(opts.Parallelism, count) {
		workers.Go(func() error {
			worker, err := start(ctx)
			if err != nil {
				return err
			}
			defer worker.Close()
			for index := range queue {
				result := worker.Do(ctx, index)
				if ctx.Err() != nil {
					break
				}
				progress.Finished(result)
			}
			return nil
		})
	}
	return workers.Wait()
}
