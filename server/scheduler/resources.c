#include "scheduler/resources.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <uv.h>

// The number at `position` in a file of one line. "max", -1 and a missing file all mean no limit.
static double read_limit(const char *folder, const char *name, int position) {
  char path[PATH_MAX + 32];
  snprintf(path, sizeof path, "%s/%s", folder, name);
  FILE *file = fopen(path, "re");
  if (!file) {
    return INFINITY;
  }
  char words[2][32] = {"", ""};
  (void)!fscanf(file, "%31s %31s", words[0], words[1]);
  fclose(file);
  double limit = strtod(words[position], NULL);
  return limit > 0 ? limit : (double)INFINITY;
}

// With no limit, the quotient is infinite or not a number, and fmin passes over both.
static void apply_group(CgroupLimits *limits, const char *folder) {
  limits->cores =
      fmin(limits->cores, read_limit(folder, "cpu.max", 0) / read_limit(folder, "cpu.max", 1));
  limits->cores = fmin(limits->cores, read_limit(folder, "cpu.cfs_quota_us", 0) /
                                          read_limit(folder, "cpu.cfs_period_us", 0));
  static const char *const memory_files[] = {"memory.max", "memory.high", "memory.limit_in_bytes"};
  for (size_t i = 0; i < sizeof memory_files / sizeof *memory_files; i++) {
    limits->memory_bytes = fmin(limits->memory_bytes, read_limit(folder, memory_files[i], 0));
  }
}

// A container may be told its group's full path while it sees that group at the mount's root. The
// walk upwards ends there in any case.
static void apply_hierarchy(CgroupLimits *limits, const char *mounts, const char *controllers,
                            const char *group) {
  char folder[PATH_MAX];
  snprintf(folder, sizeof folder, "%s/%s%s", mounts, controllers, group);
  size_t root_length = strlen(mounts) + 1 + strlen(controllers);
  for (char *end = folder + strlen(folder); end && end >= folder + root_length;
       end = strrchr(folder, '/')) {
    *end = '\0';
    apply_group(limits, folder);
  }
}

CgroupLimits cgroup_limits(const char *membership, const char *mounts) {
  CgroupLimits limits = {INFINITY, INFINITY};
  FILE *file = fopen(membership, "re");
  if (!file) {
    return limits;
  }
  // Each line is "4:cpu,cpuacct:/group" in version 1, and "0::/group" in version 2.
  char line[PATH_MAX / 2];
  while (fgets(line, sizeof line, file)) {
    char *rest = line;
    strsep(&rest, ":");
    const char *controllers = strsep(&rest, ":");
    const char *group = strsep(&rest, "\n");
    if (group && (!*controllers || strstr(controllers, "cpu") || strstr(controllers, "memory"))) {
      apply_hierarchy(&limits, mounts, controllers, group);
    }
  }
  fclose(file);
  return limits;
}

static CgroupLimits own_limits(void) {
  return cgroup_limits("/proc/self/cgroup", "/sys/fs/cgroup");
}

unsigned usable_cores(void) {
  return (unsigned)fmin(uv_available_parallelism(), fmax(1, ceil(own_limits().cores)));
}

uint64_t usable_memory_bytes(void) {
  uint64_t machine = uv_get_total_memory(); // 0 if it cannot tell
  return (uint64_t)fmin(machine ? (double)machine : 0x1p62, own_limits().memory_bytes);
}
