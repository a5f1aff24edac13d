package datadir

import (
	"testing"

	"github.com/shirou/gopsutil/v3/disk"
	"github.com/stretchr/testify/require"
)

func TestTheInnermostMountDecides(t *testing.T) {
	mounts := []disk.PartitionStat{
		{Mountpoint: "/home", Fstype: "autofs"},
		{Mountpoint: "/home", Fstype: "nfs4"},
		{Mountpoint: "/", Fstype: "ext4"},
		{Mountpoint: "/home/me/local", Fstype: "xfs"},
		{Mountpoint: "/mnt/far", Fstype: "fuse.sshfs"},
		{Mountpoint: "/mnt/secret", Fstype: "fuse.gocryptfs"},
	}
	for dir, want := range map[string]string{
		"/home": "nfs4", "/home/me/data": "nfs4", "/home/me/local/data": "", "/homework": "",
		"/mnt/far/data": "sshfs", "/mnt/secret/data": "",
	} {
		require.Equal(t, want, networkSystemAmong(mounts, dir), dir)
	}
}
