#include "scheduler/resources.h"

#include "suite.h"

#include <ftw.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void write_file(const char *name, const char *text) {
  char folder[256];
  for (const char *slash = name; (slash = strchr(slash + 1, '/'));) {
    snprintf(folder, sizeof folder, "%.*s", (int)(slash - name), name);
    mkdir(folder, 0700);
  }
  FILE *file = fopen(name, "we");
  ck_assert(file);
  fputs(text, file);
  fclose(file);
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *walk) {
  (void)status, (void)type, (void)walk;
  return remove(path);
}

// `files` holds names and contents in turn.
static CgroupLimits limits_of(const char *membership, const char *const *files) {
  char folder[] = "/tmp/hebbd-cgroups-XXXXXX";
  ck_assert(mkdtemp(folder) && chdir(folder) == 0);
  write_file("cgroup", membership);
  for (; *files; files += 2) {
    write_file(files[0], files[1]);
  }
  CgroupLimits limits = cgroup_limits("cgroup", ".");
  nftw(folder, remove_entry, 8, FTW_DEPTH);
  return limits;
}

#define LIMITS(membership, ...) limits_of(membership, (const char *const[]){__VA_ARGS__, NULL})

TEST(a_container_sees_its_limits_at_the_root) {
  CgroupLimits limits = LIMITS("0::/\n", "cpu.max", "150000 100000\n", "memory.max", "536870912\n");
  ck_assert_double_eq(limits.cores, 1.5);
  ck_assert_double_eq(limits.memory_bytes, 1 << 29);
}
END_TEST

TEST(the_tightest_limit_on_the_way_up_counts) {
  CgroupLimits limits =
      LIMITS("0::/lab/job\n", "lab/job/cpu.max", "max 100000\n", "lab/cpu.max", "100000 50000\n",
             "lab/job/memory.max", "1000\n", "lab/memory.max", "2000\n", "other/memory.max", "1\n");
  ck_assert_double_eq(limits.cores, 2);
  ck_assert_double_eq(limits.memory_bytes, 1000);
}
END_TEST

TEST(version_1_under_docker_names_a_group_that_is_not_mounted) {
  CgroupLimits limits =
      LIMITS("5:memory:/docker/a\n3:cpu,cpuacct:/docker/a\n0::/\n", "cpu,cpuacct/cpu.cfs_quota_us",
             "300000\n", "cpu,cpuacct/cpu.cfs_period_us", "100000\n",
             "memory/memory.limit_in_bytes", "4096\n");
  ck_assert_double_eq(limits.cores, 3);
  ck_assert_double_eq(limits.memory_bytes, 4096);
}
END_TEST

TEST(there_may_be_no_limit) {
  CgroupLimits limits = LIMITS("1:cpu:/\n0::/\n", "cpu/cpu.cfs_quota_us", "-1\n",
                               "cpu/cpu.cfs_period_us", "100000\n", "memory.max", "max\n");
  ck_assert(isinf(limits.cores) && isinf(limits.memory_bytes));
}
END_TEST
