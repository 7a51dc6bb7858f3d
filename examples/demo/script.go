package main

import _ "embed"

// The plan and the script are model-written.

//go:embed plan.json
var planArguments string

// A pastCall is a tool call that an agent made before the demo began.
type pastCall struct {
	minutesAgo             int
	agent, tool, arguments string
}

var agents = []string{"backend", "frontend", "reviewer"}

func listPastCalls() []pastCall {
	const create, update = "create_task", "update_task"
	return []pastCall{
		{96, "reviewer", create, planArguments},
		{95, "reviewer", create, `{"key":"rounding","title":"Fix tax rounding on orders with discounts","type":"bug","priority":"high"}`},
		{95, "reviewer", create, `{"key":"coupons","title":"Remove the unused coupon service","type":"refactor","priority":"low"}`},
		{95, "reviewer", create, `{"key":"runbook","title":"Write the on-call runbook for payments","type":"chore","due":"5h"}`},
		{95, "reviewer", create, `{"key":"keys","title":"Rotate the production API keys","type":"chore","assignee":"you"}`},
		{93, "backend", update, `{"id":"schema","status":"in_progress"}`},
		{92, "frontend", update, `{"id":"audit","status":"in_progress"}`},
		{88, "reviewer", update, `{"id":"sandbox","status":"in_progress"}`},
		{74, "frontend", update, `{"id":"audit","status":"done","history":"Most buyers leave at the account prompt."}`},
		{73, "frontend", update, `{"id":"mockups","status":"in_progress"}`},
		{69, "backend", update, `{"id":"schema","status":"done","history":"Amounts are integers, in minor units."}`},
		{68, "backend", update, `{"id":"orders","status":"in_progress"}`},
		{57, "reviewer", update, `{"id":"sandbox","status":"done","history":"CI now runs against the sandbox."}`},
		{55, "reviewer", update, `{"id":"rounding","status":"in_progress"}`},
		{48, "frontend", update, `{"id":"mockups","status":"done"}`},
		{47, "frontend", update, `{"id":"form","status":"in_progress"}`},
		{38, "backend", update, `{"id":"orders","status":"done","history":"Four endpoints, with 31 tests."}`},
		{37, "backend", update, `{"id":"refunds","status":"in_progress"}`},
		{26, "backend", update, `{"id":"refunds","question":"Should a partial refund also return part of the shipping fee? The old checkout never did, but the help page says that it does."}`},
		{25, "backend", update, `{"id":"cards","status":"in_progress"}`},
		{19, "reviewer", update, `{"id":"rounding","history":"Reproduced: tax is rounded on each line, before the discount."}`},
		{14, "reviewer", update, `{"id":"rounding","question":"The fix changes 212 past invoices by one cent. Do I correct them, or apply it to new orders only?"}`},
		{13, "reviewer", update, `{"id":"runbook","status":"in_progress"}`},
		{9, "frontend", update, `{"id":"form","history":"Address autocomplete works. Next is validation of the card fields."}`},
		{6, "backend", update, `{"id":"cards","history":"Charges are idempotent now. The 3-D Secure redirect fails in 2 of 14 tests."}`},
		{3, "reviewer", update, `{"id":"runbook","history":"Listed the alerts. Writing the steps for a provider outage."}`},
		{0, "backend", "start_timer", `{"time":"25m","reminder":"Check whether the staging deploy has finished."}`},
		{0, "reviewer", "start_timer", `{"time":"every weekday 09:00","reminder":"Summarize yesterday's failed payments."}`},
	}
}

// listNotes returns, by task key, what an agent reports before it finishes that task.
func listNotes() map[string][]string {
	return map[string][]string{
		"cards":    {"The redirect dropped the session cookie. Fixed.", "All 14 tests pass."},
		"form":     {"Card fields validate on blur.", "The form works by keyboard, and at 320 pixels.", "Added the wallet buttons."},
		"runbook":  {"Added the steps for a stuck webhook queue.", "Checked each command against staging."},
		"refunds":  {"Partial refunds are split across the order's lines."},
		"rounding": {"Tax is now rounded once, on the discounted total."},
		"receipts": {"The template renders in text and HTML.", "A failed email is retried three times."},
		"webhooks": {"Signatures are verified.", "A replayed event changes nothing."},
		"e2e":      {"A purchase by card passes.", "A declined card passes too."},
		"coupons":  {"No caller is left. Deleted 1,400 lines."},
		"rollout":  {"The flag is on for staff.", "The flag is on for 5% of buyers, with no errors."},
	}
}
