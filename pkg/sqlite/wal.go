package sqlite

import (
	"errors"
	"hash/crc32"
	"io"
	"io/fs"
	"os"
)

const (
	logSuffix, indexSuffix = "-wal", "-shm"
	// checksumBytes covers the header, the schema and the first pages of the tables.
	checksumBytes = 64 << 10
)

// A writeAheadLog distinguishes a checkpoint, which is SQLite's only write to the
// database file in WAL mode, from another program's write, such as that of cp.
// It misses a write that coincides with a checkpoint between two checks.
type writeAheadLog struct {
	database, frames, index *os.File
	framesInfo              fs.FileInfo

	// content was read after checkpoint. It is the zero value while a checkpoint is incomplete.
	checkpoint checkpointState
	content    fingerprint
}

// A checkpointState holds the fields of the WAL index that change with every
// checkpoint. See https://www.sqlite.org/walformat.html.
type checkpointState struct {
	salt                             [8]byte
	backfillCount, attemptedBackfill [4]byte
}

type fingerprint struct {
	size     int64
	checksum uint32
}

func openWriteAheadLog(path string) (*writeAheadLog, error) {
	log := new(writeAheadLog)
	var errs [4]error
	log.database, errs[0] = os.Open(path)
	log.frames, errs[1] = os.OpenFile(path+logSuffix, os.O_WRONLY, 0)
	log.index, errs[2] = os.Open(path + indexSuffix)
	log.framesInfo, errs[3] = os.Stat(path + logSuffix)
	if err := errors.Join(errs[:]...); err != nil {
		_ = log.close() // fails for the files that did not open
		return nil, err
	}
	return log, nil
}

// check returns errOverwritten, errLogDeleted or nil. isModified says that the database file's size or time has changed.
func (l *writeAheadLog) check(isModified bool) error {
	checkpoint, isComplete := l.readCheckpointState()
	hasBaseline := checkpoint == l.checkpoint && l.content != fingerprint{}
	switch {
	case !isComplete:
		l.content = fingerprint{}
	case !hasBaseline:
		l.checkpoint, l.content = checkpoint, l.readFingerprint()
	case isModified:
		content := l.readFingerprint()
		if after, _ := l.readCheckpointState(); after == checkpoint && content != l.content && content != (fingerprint{}) {
			return errOverwritten
		}
	}
	if isSame, err := isSameFile(l.frames.Name(), l.framesInfo); errors.Is(err, fs.ErrNotExist) || err == nil && !isSame {
		return errLogDeleted
	}
	return nil
}

// readCheckpointState reports false while a checkpoint is running, and after one was interrupted.
func (l *writeAheadLog) readCheckpointState() (state checkpointState, isComplete bool) {
	var header [136]byte
	_, err := l.index.ReadAt(header[:], 0)
	state = checkpointState{[8]byte(header[32:]), [4]byte(header[96:]), [4]byte(header[128:])}
	return state, err == nil && state.backfillCount == state.attemptedBackfill
}

// readFingerprint returns the zero value after an error, and never otherwise.
func (l *writeAheadLog) readFingerprint() fingerprint {
	hash := crc32.NewIEEE()
	_, readErr := io.Copy(hash, io.NewSectionReader(l.database, 0, checksumBytes))
	info, statErr := l.database.Stat()
	if readErr != nil || statErr != nil {
		return fingerprint{}
	}
	return fingerprint{info.Size(), ^hash.Sum32()} // the checksum of an empty file is 0
}

// remove deletes the log's files, unless other files have taken their names.
func (l *writeAheadLog) remove() (err error) {
	for _, file := range []*os.File{l.frames, l.index} {
		opened, openedErr := file.Stat()
		named, namedErr := os.Stat(file.Name())
		if openedErr == nil && namedErr == nil && os.SameFile(opened, named) {
			err = errors.Join(err, os.Remove(file.Name()))
		}
	}
	return err
}

func (l *writeAheadLog) close() error {
	return errors.Join(l.database.Close(), l.frames.Close(), l.index.Close())
}
