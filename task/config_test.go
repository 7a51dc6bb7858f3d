package task_test

import (
	"strings"
	"testing"
	"time"

	"github.com/stretchr/testify/require"

	"github.com/agenda/agenda/task"
	"github.com/agenda/agenda/tool"
)

func TestDefaults(t *testing.T) {
	require.Equal(t, task.Config{
		MaxTitleLength: 100, MaxDescriptionLength: 500, MaxAcceptanceCriteriaCount: 10, MaxAcceptanceCriteriaLength: 200,
		MaxLinksPerTask: 20, MaxPlanFieldCount: 20, MaxPlanFieldLength: 300, MaxHistoryLength: 10_000, HistoryPreviewLength: 200,
		MaxMilestoneLength: 64, MaxListLength: 40_000, ClaimTimeout: 2 * time.Hour,
	}, newFixture(t, task.Config{}).Config())
}

func TestEveryVariable(t *testing.T) {
	for name, value := range map[string]string{
		"MAX_TITLE_LENGTH": "11", "MAX_DESCRIPTION_LENGTH": "12", "MAX_ACCEPTANCE_CRITERIA_COUNT": "13",
		"MAX_ACCEPTANCE_CRITERIA_LENGTH": "14", "MAX_LINKS_PER_TASK": "15", "MAX_PLAN_FIELD_COUNT": "16", "MAX_PLAN_FIELD_LENGTH": "17",
		"MAX_HISTORY_LENGTH": "18", "HISTORY_PREVIEW_LENGTH": "19", "MAX_MILESTONE_LENGTH": "21", "MAX_LIST_LENGTH": " 22 ",
	} {
		t.Setenv("LLM_CHAT_TASK_"+name, value)
	}
	f := newFixture(t, task.Config{})
	t.Setenv("LLM_CHAT_TASK_MAX_TITLE_LENGTH", "99") // too late for f
	require.Equal(t, task.Config{
		MaxTitleLength: 11, MaxDescriptionLength: 12, MaxAcceptanceCriteriaCount: 13, MaxAcceptanceCriteriaLength: 14,
		MaxLinksPerTask: 15, MaxPlanFieldCount: 16, MaxPlanFieldLength: 17, MaxHistoryLength: 18, HistoryPreviewLength: 19,
		MaxMilestoneLength: 21, MaxListLength: 22, ClaimTimeout: 2 * time.Hour,
	}, f.Config())
	f.requireRejected(tool.ErrInvalid, "create_task", `{"title":%s}`, strings.Repeat("a", 12))
	for _, limit := range []string{"Max 11 chars", "Max 12 chars", "Max 13 x 14 chars", "Max 15 x 2048", "Max 16 x 17 chars", "Max 21 chars"} {
		require.Contains(t, string(f.Tools.Tools()[0].Definition().Parameters), limit)
	}
}

func TestPrecedenceAndClamping(t *testing.T) {
	for _, c := range []struct {
		variable           string
		explicit, expected int
	}{{"50", 80, 80}, {"50", 0, 50}, {"", 0, 100}, {"0", 0, 1}, {"-3", 0, 1}, {"50", -3, 1}, {"unused", 80, 80}} {
		t.Setenv("LLM_CHAT_TASK_MAX_TITLE_LENGTH", c.variable)
		require.Equal(t, c.expected, newFixture(t, task.Config{MaxTitleLength: c.explicit}).Config().MaxTitleLength, c)
	}
}

func TestBadConfiguration(t *testing.T) {
	_, err := task.NewPool(task.Config{ClaimTimeout: -1})
	require.ErrorContains(t, err, "ClaimTimeout")
	for _, value := range []string{"10,000", "1.5", "ten", "99999999999999999999"} {
		t.Setenv("LLM_CHAT_TASK_MAX_HISTORY_LENGTH", value)
		_, err = task.NewPool(task.Config{})
		require.ErrorIs(t, err, tool.ErrInvalid)
		require.ErrorContains(t, err, "LLM_CHAT_TASK_MAX_HISTORY_LENGTH")
	}
}
