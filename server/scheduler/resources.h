// What this process may use of the machine. A container, a systemd unit or a Slurm job limits that
// with control groups, of which libuv 1.44 reads little.
#pragma once

#include <stdint.h>

// Infinite where there is no limit.
typedef struct {
  double cores, memory_bytes;
} CgroupLimits;

// The tightest limits on the process's groups and those above them, in either version of cgroups.
// `membership` is a file like /proc/self/cgroup, and `mounts` a folder like /sys/fs/cgroup.
CgroupLimits cgroup_limits(const char *membership, const char *mounts);

// The machine's, or less if the process is limited.
unsigned usable_cores(void);
uint64_t usable_memory_bytes(void);
