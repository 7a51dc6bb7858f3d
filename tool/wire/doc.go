// Package wire connects a [tool.Registry] to a model provider's API.
//
// It writes the provider's own JSON, and decodes that into the type that you
// name. So you get values of your SDK, at whatever version you use, and this
// package imports none. Without an SDK, name [encoding/json.RawMessage].
//
// A host needs three calls. With Anthropic's SDK they are:
//
//	// Once: what to send as the request's tools.
//	definitions, err := wire.Tools[anthropic.ToolUnionParam](wire.Anthropic, registry)
//
//	// After each reply: run its calls. Send another request while there are results.
//	results, err := wire.Run[anthropic.MessageParam](ctx, wire.Anthropic, registry, reply)
//	history = append(append(history, reply.ToParam()), results...)
//
//	// Between requests, for each timer that expired. Every endpoint accepts a user message.
//	notice, err := wire.Notice[anthropic.MessageParam](wire.Anthropic.WithUserNotices(), expiry.Notice)
//	history = append(history, notice...)
//
// Each [Format] lists the types to name with its official Go SDK.
//
// # The model's own message
//
// [Run] returns the results alone, and you append the reply before them.
// Replies carry thinking blocks, signatures and reasoning items that must go
// back unchanged, and an SDK's request types drop the fields that they don't
// know, so a reply never passes through them here.
//
// # Other tools
//
// Run answers every function call, and one that the registry doesn't know gets
// an error. So put your own functions in the registry too: see [tool.Set].
// Run skips other kinds of call, such as a provider's web search or
// OpenAI's free-form custom tools.
package wire
