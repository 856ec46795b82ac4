package tools

import (
	"context"
	"fmt"
	"time"
)

const (
	// DefaultTimeout limits a call to a tool that has no timeout of its own.
	DefaultTimeout = 60 * time.Second
	// MaxResult is the size of the largest result. It leaves room for the rest
	// of a request within the limit on a body.
	MaxResult = 16 << 20
)

// ErrTooLarge is the error of a tool whose result is over MaxResult.
var ErrTooLarge = fmt.Errorf("the tool was stopped because its output passed %d MiB; ask it for less", MaxResult>>20)

// WithTimeout returns a context that ends after timeout, or DefaultTimeout if
// that is zero, with a cause written for the model.
func WithTimeout(ctx context.Context, timeout time.Duration) (context.Context, context.CancelFunc) {
	if timeout == 0 {
		timeout = DefaultTimeout
	}
	return context.WithTimeoutCause(ctx, timeout, timedOut(timeout))
}

type timedOut time.Duration

func (t timedOut) Error() string {
	return fmt.Sprintf("the tool timed out after %v and was stopped", time.Duration(t))
}

func (timedOut) Unwrap() error { return context.DeadlineExceeded }

// Fixed returns a Runner that always gives the same result.
func Fixed(result string) Runner { return fixed(result) }

type fixed string

func (f fixed) Run(context.Context, string) (string, error) { return string(f), nil }

// WithWords adds to err whichever of a tool's own words are not empty.
func WithWords(err error, words ...string) error {
	separator := ": "
	for _, text := range words {
		if text != "" {
			err, separator = fmt.Errorf("%w%s%s", err, separator, text), "\n"
		}
	}
	return err
}
