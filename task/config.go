package task

import (
	"cmp"
	"errors"
	"fmt"
	"os"
	"reflect"
	"strings"
	"sync"
	"time"

	"github.com/caarlos0/env/v11"

	"github.com/agenda/agenda/internal/validation"
)

// The limits that cannot be configured.
const (
	maxTasks           = 1_000_000
	maxDependencies    = 200
	maxSubtasksPerCall = 200
	maxDepth           = 8
	maxKeyLength       = 40
	maxIDLength        = 64
	maxLinkLength      = 2048
	maxQuestionLength  = 1000
	maxAnswerLength    = 4000
	maxCallerLength    = 256
)

// Config holds a pool's limits. Lengths are in code points. A zero field is
// unset: it takes its environment variable, or else its default. A negative
// limit, or a variable below 1, becomes 1.
//
// Limits bind new writes only, so lowering one never makes a stored task unusable.
type Config struct {
	MaxTitleLength              int `env:"LLM_CHAT_TASK_MAX_TITLE_LENGTH" envDefault:"100"`
	MaxDescriptionLength        int `env:"LLM_CHAT_TASK_MAX_DESCRIPTION_LENGTH" envDefault:"500"`
	MaxAcceptanceCriteriaCount  int `env:"LLM_CHAT_TASK_MAX_ACCEPTANCE_CRITERIA_COUNT" envDefault:"10"`
	MaxAcceptanceCriteriaLength int `env:"LLM_CHAT_TASK_MAX_ACCEPTANCE_CRITERIA_LENGTH" envDefault:"200"`
	MaxLinksPerTask             int `env:"LLM_CHAT_TASK_MAX_LINKS_PER_TASK" envDefault:"20"`
	MaxPlanFieldCount           int `env:"LLM_CHAT_TASK_MAX_PLAN_FIELD_COUNT" envDefault:"20"`
	MaxPlanFieldLength          int `env:"LLM_CHAT_TASK_MAX_PLAN_FIELD_LENGTH" envDefault:"300"`
	MaxHistoryLength            int `env:"LLM_CHAT_TASK_MAX_HISTORY_LENGTH" envDefault:"10000"`
	HistoryPreviewLength        int `env:"LLM_CHAT_TASK_HISTORY_PREVIEW_LENGTH" envDefault:"200"`
	MaxMilestoneLength          int `env:"LLM_CHAT_TASK_MAX_MILESTONE_LENGTH" envDefault:"64"`
	MaxListLength               int `env:"LLM_CHAT_TASK_MAX_LIST_LENGTH" envDefault:"40000"`

	// ClaimTimeout is how long a claim lasts after its owner's last write to
	// the task. It is two hours by default, and must not be negative.
	ClaimTimeout time.Duration
}

// limitCount is how many of Config's leading fields are limits.
const limitCount = 11

var getVariableNames = sync.OnceValue(func() (names [limitCount]string) {
	for i := range names {
		names[i] = reflect.TypeFor[Config]().Field(i).Tag.Get("env")
	}
	return names
})

var getDefaultLimits = sync.OnceValues(func() (Config, error) { return parseLimits(map[string]string{}) })

// resolve returns c with no field unset.
func (c Config) resolve() (Config, error) {
	if c.ClaimTimeout < 0 {
		return c, validation.Invalid("ClaimTimeout", "must not be negative")
	}
	c.ClaimTimeout = cmp.Or(c.ClaimTimeout, 2*time.Hour)
	limits, variables := reflect.ValueOf(&c).Elem(), map[string]string{}
	for i, name := range getVariableNames() {
		if limits.Field(i).IsZero() {
			if value := strings.TrimSpace(os.Getenv(name)); value != "" {
				variables[name] = value
			}
		}
	}
	fallback, err := getDefaultLimits()
	if len(variables) > 0 {
		fallback, err = parseLimits(variables)
	}
	for i := range limitCount {
		limit := limits.Field(i)
		limit.SetInt(max(1, cmp.Or(limit.Int(), reflect.ValueOf(&fallback).Elem().Field(i).Int())))
	}
	return c, err
}

func parseLimits(variables map[string]string) (Config, error) {
	c, err := env.ParseAsWithOptions[Config](env.Options{Environment: variables})
	if parseErr, ok := errors.AsType[env.ParseError](err); ok {
		field, _ := reflect.TypeFor[Config]().FieldByName(parseErr.Name)
		name := field.Tag.Get("env")
		return c, validation.Invalid(name, "%q is not an integer of at most 2147483647", variables[name])
	} else if err != nil {
		return c, fmt.Errorf("reading the environment: %w", err)
	}
	return c, nil
}
