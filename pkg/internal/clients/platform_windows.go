package clients

import "os"

// executableSuffix excludes batch files, whose arguments cmd.exe would interpret.
const executableSuffix = ".exe"

// isReaderClosed reports whether the other end of a pipe is closed, in which case even an empty write fails.
func isReaderClosed(file *os.File) bool {
	_, err := file.Write(nil)
	return err != nil
}
