package compile

import (
	"cmp"
	"fmt"
	"log"
	"runtime"
	"runtime/debug"

	"golang.org/x/sync/errgroup"
)

// inParallel runs every task, and returns the error of the lowest that failed, whichever failed soonest.
func inParallel(count int, task func(int) error) error {
	errs := make([]error, count)
	var group errgroup.Group
	group.SetLimit(runtime.GOMAXPROCS(0))
	for i := range count {
		group.Go(func() error {
			// The worker outlives a fault in one request, but cannot catch it on this goroutine.
			defer func() {
				if cause := recover(); cause != nil {
					log.Printf("panic: %v\n%s", cause, debug.Stack())
					errs[i] = fmt.Errorf("internal error: %v", cause)
				}
			}()
			errs[i] = task(i)
			return nil
		})
	}
	return cmp.Or(group.Wait(), cmp.Or(errs...))
}
