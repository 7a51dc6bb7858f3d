package storelocation

import (
	"errors"
	"fmt"
	"io/fs"
	"iter"
	"os"
	"path/filepath"
	"strings"
)

const (
	databaseName = "agenda.db"
	// localDirectoryName holds the store outside git repositories. Release 0.1 used it inside them too.
	localDirectoryName = ".agenda"
)

// findDefault returns the default store of the project that contains directory.
// It reads git's files (see gitrepository-layout(5)) instead of running git, so
// that the result depends on neither PATH nor the GIT_ variables.
func findDefault(directory string) (Location, error) {
	directory, err := filepath.Abs(directory)
	if err == nil {
		directory, err = filepath.EvalSymlinks(directory)
	}
	if err != nil {
		return Location{}, err
	}
	home, _ := os.UserHomeDir() // if there is none, no directory is the home directory
	for root := range walkAncestors(directory) {
		if isSameFile(root, home) {
			continue
		}
		commonDirectory, err := findGitCommonDirectory(root)
		if err != nil {
			return Location{}, err
		}
		if commonDirectory != "" {
			return Location{path: filepath.Join(commonDirectory, "agenda", databaseName), isDefault: true, worktree: root}, nil
		}
	}
	for root := range walkAncestors(directory) {
		if isDirectory(filepath.Join(root, localDirectoryName)) && (root == directory || !isSameFile(root, home)) {
			directory = root
			break
		}
	}
	return Location{path: filepath.Join(directory, localDirectoryName, databaseName), isDefault: true}, nil
}

// walkAncestors yields directory, and then each of its ancestors.
func walkAncestors(directory string) iter.Seq[string] {
	return func(yield func(string) bool) {
		for child := ""; directory != child && yield(directory); {
			child, directory = directory, filepath.Dir(directory)
		}
	}
}

// findGitCommonDirectory returns "" unless root is the root of a worktree or of a bare repository.
func findGitCommonDirectory(root string) (string, error) {
	gitDirectory := filepath.Join(root, ".git")
	switch {
	case isDirectory(gitDirectory):
	case isRegularFile(gitDirectory): // a linked worktree or a submodule
		var err error
		if gitDirectory, err = readDirectoryReference(gitDirectory, "gitdir: "); err != nil {
			return "", err
		}
	case isBareRepository(root):
		gitDirectory = root
	default:
		return "", nil
	}
	gitDirectory, err := filepath.EvalSymlinks(gitDirectory)
	if err != nil {
		return "", err
	}
	if reference := filepath.Join(gitDirectory, "commondir"); isRegularFile(reference) {
		return readDirectoryReference(reference, "")
	}
	return gitDirectory, nil
}

func isBareRepository(directory string) bool {
	return filepath.Base(directory) != ".git" && isRegularFile(filepath.Join(directory, "HEAD")) &&
		isDirectory(filepath.Join(directory, "objects")) && isDirectory(filepath.Join(directory, "refs"))
}

// readDirectoryReference reads a file that holds prefix and the path of a
// directory, which may be relative to the file.
func readDirectoryReference(file, prefix string) (string, error) {
	content, err := os.ReadFile(file)
	if err != nil {
		return "", err
	}
	path, hasPrefix := strings.CutPrefix(strings.TrimRight(string(content), "\r\n"), prefix)
	if !hasPrefix || path == "" {
		return "", fmt.Errorf("%s does not name a git directory", file)
	}
	if !filepath.IsAbs(path) {
		path = filepath.Join(filepath.Dir(file), path)
	}
	resolved, err := filepath.EvalSymlinks(path)
	if errors.Is(err, fs.ErrNotExist) {
		return "", fmt.Errorf("%s names the git directory %s, which does not exist", file, path)
	}
	return resolved, err
}
