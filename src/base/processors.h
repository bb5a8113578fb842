/* By default a job takes OpenMP's count of threads, held to the container's quota unless
 * OMP_NUM_THREADS is set. */
#ifndef PLANTED_BASE_PROCESSORS_H
#define PLANTED_BASE_PROCESSORS_H

/* The processors' worth of time that the process's control groups allow, or infinity. `membership`
 * is the file that names its groups, and `root` the folder that holds them all. */
double cpu_quota(const char *membership, const char *root);

#endif
