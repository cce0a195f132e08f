// Compiles only if the server's layouts of the system's structs are right.
#include <infiniband/verbs.h>
#include <rdma/rdma_user_cm.h>

#include "mirrors.h"
