package clients

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"time"
)

// conversationKey is the argument in which a hook tells the server whose call it is.
const conversationKey = "agenda_conversation"

// stateRetention is how long the state of an unused conversation is kept.
const stateRetention = 30 * 24 * time.Hour

// A conversation is one session of a client. Its ID survives a resume and a compaction.
type conversation struct {
	Client string `json:"client"`
	ID     string `json:"id"`
	// IsSubagent marks a call by one of the conversation's subagents.
	IsSubagent bool `json:"subagent,omitzero"`
}

// getCallerName returns a name such as claude-3f9a1c2e. It hashes the ID, since some clients' IDs start with a timestamp.
func (c conversation) getCallerName() string {
	digest := sha256.Sum256([]byte(c.ID))
	return fmt.Sprintf("%s-%x", c.Client, digest[:4])
}

// A stateDirectory is what the processes of one conversation share. Each entry
// is a file of its own, so concurrent hooks need no lock.
type stateDirectory string

// A stateEntry is the name of a file in a stateDirectory.
type stateEntry string

const (
	turnEndEntry     stateEntry = "turn-end"     // modified when a turn ends
	busyEntry        stateEntry = "busy"         // exists during a turn of Codex
	waiterEntry      stateEntry = "waiter"       // the token of the one process that waits for wake-ups
	briefingDueEntry stateEntry = "briefing-due" // exists from a compaction until the next briefing
	historyEntry     stateEntry = "history"      // the length and digest of Gemini CLI's last request
	unconfirmedEntry stateEntry = "unconfirmed"  // a wake-up that Gemini CLI has not yet sent to the model
	foreignDueEntry  stateEntry = "foreign-due"  // describes due wake-ups that are all other callers'
)

func (c conversation) getStateDirectory() (stateDirectory, error) {
	cacheDirectory, err := os.UserCacheDir()
	return stateDirectory(filepath.Join(cacheDirectory, "agenda", "conversations", c.getCallerName())), err
}

func (d stateDirectory) getPath(entry stateEntry) string {
	return filepath.Join(string(d), string(entry))
}

// readEntry returns "" for an entry that does not exist.
func (d stateDirectory) readEntry(entry stateEntry) string {
	content, _ := os.ReadFile(d.getPath(entry))
	return string(content)
}

// getEntryAge returns the time since the entry was written.
func (d stateDirectory) getEntryAge(entry stateEntry) (age time.Duration, exists bool) {
	info, err := os.Stat(d.getPath(entry))
	if err != nil {
		return 0, false
	}
	return time.Since(info.ModTime()), true
}

func (d stateDirectory) hasEntry(entry stateEntry) bool {
	_, exists := d.getEntryAge(entry)
	return exists
}

func (d stateDirectory) writeEntry(entry stateEntry, content string) error {
	if err := os.MkdirAll(string(d), 0o700); err != nil {
		return err
	}
	return os.WriteFile(d.getPath(entry), []byte(content), 0o600)
}

func (d stateDirectory) removeEntry(entry stateEntry) error {
	if err := os.Remove(d.getPath(entry)); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

// removeExpiredSiblings deletes the other conversations' directories in which no entry was added or removed for stateRetention.
func (d stateDirectory) removeExpiredSiblings() (err error) {
	parent := filepath.Dir(string(d))
	siblings, _ := os.ReadDir(parent) // it does not exist before the first conversation
	for _, sibling := range siblings {
		path := filepath.Join(parent, sibling.Name())
		if info, statErr := sibling.Info(); statErr == nil && path != string(d) && time.Since(info.ModTime()) > stateRetention {
			err = errors.Join(err, os.RemoveAll(path))
		}
	}
	return err
}
