//go:build unix

package pgtest

import (
	"os"
	"os/exec"
	"syscall"
)

// nobodyID is the user who runs the servers instead of root, whom they refuse.
const nobodyID = 65534

func chownToServerUser(path string) error {
	if os.Geteuid() != 0 {
		return nil
	}
	return os.Chown(path, nobodyID, nobodyID)
}

func dropRootPrivileges(cmd *exec.Cmd) {
	if os.Geteuid() == 0 {
		cmd.SysProcAttr = &syscall.SysProcAttr{Credential: &syscall.Credential{Uid: nobodyID, Gid: nobodyID}}
	}
}
