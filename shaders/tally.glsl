shared uint groupTally;

// Every invocation of the group must call it, once.
uint sumOverGroup(uint count) {
    if (gl_LocalInvocationIndex == 0)
        groupTally = 0;
    barrier();
    atomicAdd(groupTally, count);
    barrier();
    return groupTally;
}
