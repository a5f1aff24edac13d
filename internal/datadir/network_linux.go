package datadir

import (
	"path/filepath"
	"slices"
	"strings"

	"github.com/shirou/gopsutil/v3/disk"
)

// networkSystems are the types of mount whose files are on another machine, or outside this virtual one.
var networkSystems = []string{
	"nfs", "nfs4", "cifs", "smb3", "smbfs", "afs", "ceph", "coda", "lustre", "gpfs", "beegfs", "glusterfs",
	"9p", "drvfs", "vboxsf", "vmhgfs-fuse", "sshfs", "rclone", "s3fs", "gcsfuse", "davfs", "gvfsd-fuse", "ceph-fuse",
}

// NetworkSystem names the network file system that holds dir, or returns "".
func NetworkSystem(dir string) string {
	if resolved, err := filepath.EvalSymlinks(dir); err == nil {
		dir = resolved
	}
	mounts, _ := disk.Partitions(true) // Without /proc there is no telling.
	return networkSystemAmong(mounts, dir)
}

// networkSystemAmong goes by the innermost mount around dir, and of several there by the last.
func networkSystemAmong(mounts []disk.PartitionStat, dir string) string {
	var inner disk.PartitionStat
	for _, mount := range mounts {
		around := strings.HasPrefix(dir+"/", strings.TrimSuffix(mount.Mountpoint, "/")+"/")
		if around && len(mount.Mountpoint) >= len(inner.Mountpoint) {
			inner = mount
		}
	}
	if name := strings.TrimPrefix(inner.Fstype, "fuse."); slices.Contains(networkSystems, name) {
		return name
	}
	return ""
}
