// Package instructions holds the tools' advice for a system prompt.
package instructions

// Some clients show only the first 250 characters, so the start of Tasks also names the time tools.
const (
	Tasks = "Track multi-step work as tasks, and use timers to be woken later. " +
		"Enter a whole plan in one create_task call: list its subtasks, each with a short key and depends_on. " +
		"Then repeat: update_task with id \"next\" and status in_progress gives you a task; do it; set it done with a summary in history. " +
		"To find your place again, call read_task with brief. " +
		"Split a big task with subtasks, and put one off with not_before. " +
		"If you need a person's decision, set question and go on with other work; send answer only with that person's words."
	Clock       = "Use the time tool for the current time and all date arithmetic; never guess."
	Stopwatches = "Measure how long something takes with a stopwatch."
	Timers      = "To come back to something, once or on a schedule, start a timer with a reminder and carry on. You are told when it expires, " +
		"so don't poll. If you have nothing else to do and cannot be woken, call get_timer with wait."
	Time = Clock + " " + Stopwatches + " " + Timers
)
