package delivery

import (
	"context"
	"time"
)

type (
	maxWaitKey       struct{}
	noAttachmentsKey struct{}
)

// WithMaxWait overrides how long get_timer may block in the calls under ctx.
func WithMaxWait(ctx context.Context, maxWait time.Duration) context.Context {
	return context.WithValue(ctx, maxWaitKey{}, maxWait)
}

// GetMaxWait returns the value of [WithMaxWait], or else fallback.
func GetMaxWait(ctx context.Context, fallback time.Duration) time.Duration {
	if maxWait, ok := ctx.Value(maxWaitKey{}).(time.Duration); ok {
		return maxWait
	}
	return fallback
}

// WithoutAttachments marks the calls under ctx as ones to whose results the MCP server must attach no wake-ups.
func WithoutAttachments(ctx context.Context) context.Context {
	return context.WithValue(ctx, noAttachmentsKey{}, true)
}

// AllowsAttachments reports whether ctx is not from [WithoutAttachments].
func AllowsAttachments(ctx context.Context) bool { return ctx.Value(noAttachmentsKey{}) == nil }
