/* A disk that may fail. disk.c stands in for the C library's calls that change files. */
#ifndef CAIRN_TESTS_FAULTS_DISK_H
#define CAIRN_TESTS_FAULTS_DISK_H

#include <stdbool.h>

/* Whatever is linked with disk.c defines this. It is asked before each change to a file. */
bool disk_refuses(void);

#endif
