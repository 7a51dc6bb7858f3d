package task

import (
	"strings"

	"github.com/agenda/agenda/internal/validation"
)

// answerQuestion ends the open question, if the request has an answer. The same request may then ask a new one.
func (tx *transaction) answerQuestion(e *edit) {
	if e.request.Answer == nil {
		return
	}
	r, answer := e.after, strings.TrimSpace(*e.request.Answer)
	if r.Question == "" {
		tx.errs.Add(validation.WithHint(validation.Invalid("answer", "the task has no open question"), "to add a note, send history"))
		return
	}
	tx.errs.Add(validateText("answer", answer, maxAnswerLength, nil))
	tx.appendEntry(r, questionPrefix+r.Question)
	tx.appendEntry(r, answerPrefix+answer)
	tx.addActivity(r, ActivityAnswered, "")
	tx.addWakeup(r, EventAnswered, r.AskedBy, questionPrefix+r.Question+"\n"+answerPrefix+answer)
	r.removeQuestion()
}

// removeQuestion removes the open question, if any, from r, a draft.
func (r *record) removeQuestion() {
	if r.AskedBy = ""; r.Question != "" {
		r.editFields().Question = ""
	}
}
