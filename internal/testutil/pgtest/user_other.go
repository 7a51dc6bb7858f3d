//go:build !unix

package pgtest

import "os/exec"

// On Windows, PostgreSQL drops its own privileges.

func chownToServerUser(string) error { return nil }

func dropRootPrivileges(*exec.Cmd) {}
